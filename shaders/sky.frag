#include "globals.glsl"
#include "daylight.glsl"

uniform sampler2D noise_map;

in vec2 uv;
out vec4 color;

float vapour(vec2 at) {
  vec4 noise = textureLod(noise_map, at, 0.0);
  return noise.r * 0.82 + noise.a * 0.1 + noise.b * 0.08;
}

void main() {
  vec2 slope = (uv * 2.0 - 1.0) * vec2(half_width, half_height);
  vec3 direction = normalize(forward + slope.x * right + slope.y * up);
  vec3 light = sky_color(direction);
#if !PLAIN
  float away = 1.0 - dot(direction, sun);
  float halo = 0.014 / (away + 0.025);
  light += sun_color * (0.6 * halo + 14.0 * saturate(2.0 - away * 8000.0));

  vec2 at = direction.xz / (abs(direction.y) + 0.2) * 0.15 + vec2(0.3 + 0.0006 * time, 0.37);
  float depth = vapour(at) - 0.76 + 0.56 * clouds;
  // A cloud is bright where it is thin, and where there is less of it towards the sun.
  float lit = 0.75 - 2.2 * depth;
#if DETAIL
  lit += 4.5 * (vapour(at) - vapour(at + (sun.xz + direction.xz * -0.5) * 0.011));
#endif
  vec3 cloud = 0.55 * (sky_light + haze_color(direction)) + sun_color * saturate(lit) * (0.36 + halo);
  light = mix(light, cloud, smoothstep(0.0, 0.17, depth) * saturate(direction.y * 8.0) * 0.93);
#endif
  color = vec4(tone_map(light) + (pixel_noise(gl_FragCoord.xy) - 0.5) / 255.0, 1.0);
}
