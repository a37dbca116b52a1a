#include "globals.glsl"
#include "daylight.glsl"
#include "shadow.glsl"
#include "surface.glsl"
#include MATERIAL

out vec4 color;

const vec3 highlight_color = vec3(1.0, 0.55, 0.12);

void main() {
  Surface surface = material();
  vec3 n = normalize(normal);
  vec3 to_eye = eye - position;
  float range = length(to_eye);
  to_eye /= range;

  float direct = saturate(dot(n, sun)) * sunlight(position, n);
  // The sky is brighter on the sun's side, which gives form to what lies in shade.
  vec3 ambient = mix(ground_light, sky_light, n.y * 0.5 + 0.5) * (1.0 + 0.22 * dot(n, sun));
  vec3 to_flash = flash_position - position;
  float squared = dot(to_flash, to_flash) + flash_size * flash_size * 0.1;
  float flash = saturate(dot(n, to_flash) * inversesqrt(squared) * 0.85 + 0.15) /
                (1.0 + squared / (flash_size * flash_size));
  vec3 light = surface.albedo * (sun_color * direct + ambient + flash_color * flash);

  float grazing = 1.0 - saturate(dot(n, to_eye));
  float fresnel = grazing * grazing * grazing * grazing;
#ifndef MATT
  vec3 mirrored = reflect(-to_eye, n);
  float blur = 1.1 - surface.gloss;
  vec3 surroundings = mix(ground_light, mix(horizon_color, sky_light, saturate(mirrored.y)),
                          smoothstep(-blur, blur, mirrored.y));
  // The GGX distribution, with a constant in place of its visibility term.
  float roughness = blur * blur * blur * blur;
  float aligned = saturate(dot(n, normalize(sun + to_eye)));
  float spread = aligned * aligned * (roughness - 1.0) + 1.0;
  vec3 glint = sun_color * direct * 0.25 * roughness / (spread * spread);
  vec3 reflectance = mix(vec3(0.04 + 0.4 * fresnel * surface.gloss), surface.albedo, surface.metal);
  light = light * (1.0 - 0.75 * surface.metal) + reflectance * (surroundings + glint);
#endif

  light += highlight_color * paint.a * (0.1 + 0.5 * grazing * grazing);
  float haze = range / (range + haze_distance);
  color = vec4(tone_map(mix(light, horizon_color, haze * haze)), 1.0);
#ifdef TRANSLUCENT
  color *= saturate(0.26 + 0.6 * fresnel + 0.3 * marks.x + 0.02 * glint.g + 0.2 * paint.a);
#endif
}
