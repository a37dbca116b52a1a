#include "globals.glsl"
#include "daylight.glsl"
#include "shadow.glsl"
#include "surface.glsl"
#include MATERIAL
#include "lighting.glsl"

out vec4 color;

const vec3 highlight_color = vec3(1.0, 0.55, 0.12);

void main() {
  Surface surface = material();
  vec3 facing = normalize(normal);
#ifdef ART
  facing = gl_FrontFacing ? facing : -facing;
  vec3 n = tilted(facing, art_uv, slope);
#elif DETAIL
  vec3 n = tilted(facing, planar(), slope);
#else
  vec3 n = facing;
#endif
  vec3 to_eye = eye - position;
  float range = length(to_eye);
  to_eye /= range;

  vec3 light = response(surface, n, to_eye, sun) * sun_color *
               (sunlight() * saturate(dot(facing, sun) * 12.0));
  // The foot of a wall sees less of the sky. That is brighter on the sun's side, which gives form
  // to what lies in shade.
  openness *= 1.0 - 0.4 * saturate(1.0 - facing.y) * saturate(1.0 - (position.y - floor_level) * 1.4);
  vec3 ambient = mix(ground_light, sky_light, n.y * 0.5 + 0.5) * ((1.0 + 0.25 * dot(n, sun)) * openness);
  light += surface.albedo * ambient * (1.0 - 0.85 * surface.metal) * opacity + emission;
  if (flash_size > 0.0) light += flash_light(surface, n, facing) * opacity;
#if LAMPS
  light += lamp_light(surface, n, to_eye);
#endif

  float grazing = 1.0 - saturate(dot(n, to_eye));
  grazing *= grazing;
#if !defined(MATT) || DETAIL
  float mirror = 0.04 + 0.8 * grazing * grazing * surface.gloss * surface.gloss;
#ifdef TRANSLUCENT
  mirror *= 2.0 - mirror;  // a pane has two surfaces
  opacity += mirror * (1.0 - opacity);
#endif
  light += mix(vec3(mirror), surface.albedo, surface.metal) * openness *
           surroundings(reflect(-to_eye, n), surface.gloss);
#endif

#ifndef SCENERY
  light += highlight_color * paint.a * (0.1 + 0.5 * grazing);
#endif
#ifdef DISTANT
  range += min(2.2 * range, 70.0);  // more haze sets the scenery back from the subject
#endif
#ifdef TRANSLUCENT
  color = vec4(tone_map(light / max(opacity, 1e-3)), 1.0) * opacity * (1.0 - haze_over(range));
#elif PLAIN
  color = vec4(tone_map(mix(light, horizon_color, haze_over(range))), 1.0);
#else
  color = vec4(tone_map(mix(light, haze_color(-to_eye), haze_over(range))), 1.0);
#endif
}
