#include "globals.glsl"
#include "daylight.glsl"

uniform sampler2D noise_map;
uniform sampler2D relief_map;
uniform sampler2D depths;
uniform vec2 coarseness;  // pixels of the picture to one of those drawn

in vec2 corner;
in vec2 billow_uv;
in vec3 ambient;
in vec3 sunshine;
in float wall_nearness;
flat in vec4 look;
flat in vec3 tint;
flat in vec2 extent;
flat in vec2 sun_in_billows;
out vec4 color;

void main() {
  float inside = saturate(1.0 - dot(corner, corner));
  // The share of the ball that lies in front of whatever was drawn here. Nothing of it is nearer
  // than a wall that it lies behind.
  ivec2 pixel = min(ivec2(gl_FragCoord.xy * coarseness), ivec2(picture_size) - 1);
  float behind = linear_depth(texelFetch(depths, pixel, 0).r);
  float front = clamp(1.0 / max(wall_nearness, 1e-6), extent.x - 0.7 * extent.y, extent.x + extent.y);
  float shown = smoothstep(0.0, 0.9 * extent.y, behind - front);
#ifdef GLARE
  float halo = inside * inside;
  color = vec4(look.z * halo * halo * shown * mix(tint, vec3(1.0), halo * halo), 0.0);
#else
  vec4 billow = textureLod(noise_map, billow_uv, 0.0);
  float thickness = inside * (0.1 + 1.0 * billow.a + 0.55 * billow.b);
  // Thick smoke has a crisp edge; as it thins it frays.
  float density = smoothstep(0.1, 1.15 - 0.65 * look.x, thickness);

  float sunny = 0.25 + 1.1 * billow.a;
#if DETAIL
  sunny -= 1.1 * dot(textureLod(relief_map, billow_uv, 0.0).ba * 2.0 - 1.0, sun_in_billows);
#endif
  vec3 smoke = tint * (ambient * (0.6 + 0.7 * billow.a) + sunshine * max(sunny, 0.0));
  // Flame lives in the creases between the billows, and soot forms on their crests first.
  float core = smoothstep(0.0, 0.9, inside * (1.25 - 0.9 * billow.a) + 0.9 * (billow.b - 0.5));
  float heat = max(look.y * (0.5 + 0.8 * core) - 0.28, 0.0);
  float glow = heat * heat;
  vec3 fire = vec3(9.0 * glow, 2.3 * glow * (0.25 + heat), 0.7 * glow * glow);
  color = vec4(tone_map(mix(smoke + fire, horizon_color, look.w)), 1.0) * (density * look.x * shown);
#endif
}
