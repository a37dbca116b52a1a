#include "globals.glsl"
#include "daylight.glsl"

uniform sampler2D noise_map;
uniform sampler2D depths;

in vec2 corner;
in vec2 billow_uv;
flat in vec4 look;
flat in vec2 extent;
out vec4 color;

void main() {
  float inside = saturate(1.0 - dot(corner, corner));
  vec4 billow = textureLod(noise_map, billow_uv, 0.0);
  float thickness = inside * (0.25 + 1.1 * billow.a + 0.3 * billow.b);
  float density = smoothstep(0.1, 0.75, thickness);

  // The share of the ball that lies in front of whatever was drawn here.
  float behind = linear_depth(texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r);
  float shown = smoothstep(-0.7, 0.5, (behind - extent.x) / extent.y);

  float sunny = saturate(0.25 * dot(corner, vec2(dot(sun, right), dot(sun, up))) + 0.8 * billow.a);
  vec3 smoke = look.z * (sky_light + sun_color * sunny * 0.75);
  // Flame lives in the creases between the billows, and soot forms on their crests first.
  float core = smoothstep(0.0, 0.9, inside * (1.25 - 0.9 * billow.a) + 0.8 * (billow.b - 0.5));
  float heat = max(look.y * (0.55 + 0.75 * core) - 0.28, 0.0);
  float glow = heat * heat;
  vec3 fire = vec3(9.0 * glow, 2.3 * glow * (0.3 + heat), 0.7 * glow * glow);
  color = vec4(tone_map(smoke + fire), 1.0) * density * look.x;

  float halo = inside * inside * inside;
  color.rgb += look.w * halo * mix(vec3(1.0, 0.55, 0.2), vec3(1.0, 0.95, 0.8), halo);
  color *= shown;
}
