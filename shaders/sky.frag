#include "globals.glsl"
#include "daylight.glsl"

uniform sampler2D noise_map;

in vec2 uv;
out vec4 color;

void main() {
  vec2 slope = (uv * 2.0 - 1.0) * vec2(half_width, half_height);
  vec3 direction = normalize(forward + slope.x * right + slope.y * up);
  vec3 light = sky_gradient(direction.y);

  vec4 vapour = textureLod(noise_map, direction.xz / (abs(direction.y) + 0.16) * 0.13 + 0.3, 0.0);
  float cloud = smoothstep(0.46, 0.8, vapour.r * 0.88 + vapour.b * 0.12);
  light = mix(light, vec3(1.25, 1.22, 1.2), 0.8 * cloud * saturate(direction.y * 7.0));

  float away = 1.0 - dot(direction, sun);
  light += sun_color * (0.012 / (away + 0.02) + 20.0 * saturate(2.0 - away * 8000.0));
  color = vec4(tone_map(light) + (pixel_noise(gl_FragCoord.xy) - 0.5) / 255.0, 1.0);
}
