// Scorch marks and bullet holes. The picture is multiplied by twice the colour.
#include "globals.glsl"

uniform sampler2D noise_map;

in vec3 within;     // the point in the mark's own frame, within a unit ball
flat in vec4 look;  // the kind as in Mark::Kind, the strength, and two random numbers
out vec4 color;

void main() {
  float away = length(within);
  vec3 way = within / max(away, 1e-4);
  vec4 rays = textureLod(noise_map, (way.xy + way.z * vec2(0.6, -0.4)) * 0.17 + within.xy * 0.012 + look.zw, 0.0);
  vec4 grit = textureLod(noise_map, (within.xy + within.z * 0.7) * (look.x < 0.5 ? 0.45 : 0.07) + look.wz, 0.0);
  float tone;
  if (look.x < 0.5) {
    float soot = smoothstep(1.0, 0.25, away * (0.75 + 1.1 * rays.b) + 0.35 * (grit.b - 0.5) + 0.2 * (grit.g - 0.5));
    tone = 1.0 - 0.8 * soot * saturate(4.0 - 4.0 * away);
  } else if (look.x < 1.5) {
    // A dark pit in a ragged crater of fresh, pale material.
    float crater = smoothstep(0.62, 0.5, away * (0.45 + 1.2 * rays.r));
    float pit = smoothstep(0.3, 0.17, away * (0.8 + 0.4 * rays.b));
    tone = mix(mix(1.0 - 0.3 * saturate(1.0 - away), 0.95 + 0.7 * grit.b - within.y * 0.9, crater), 0.12, pit);
  } else {
    // In glass, white cracks run out from the hole and round it.
    float spokes = smoothstep(0.04, 0.0, abs(rays.r - 0.5) * (0.2 + 3.0 * away));
    float rings = smoothstep(0.09, 0.0, abs(fract(away * 4.0 + rays.r) - 0.5)) * step(0.5, rays.b);
    tone = 1.0 + max(max(spokes, rings) * saturate(2.0 - 2.0 * away), smoothstep(0.22, 0.1, away)) -
           1.4 * smoothstep(0.08, 0.06, away);
  }
  color = vec4(vec3(0.5 * mix(1.0, tone, look.y)), 1.0);
}
