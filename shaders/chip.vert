// Chips are tumbling tetrahedra, lit a face at a time.
#include "globals.glsl"
#include "daylight.glsl"
#include "shadow.glsl"

// Laid out as Chip in src/impactlab/render/particles.hpp.
uniform samplerBuffer records;

flat out vec3 shade;

const vec3 corners[4] = vec3[](vec3(1.0, 1.0, 0.7), vec3(0.6, -1.0, -1.0), vec3(-1.0, 0.8, -1.0), vec3(-0.8, -1.0, 1.0));
const int faces[12] = int[](0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2);

void main() {
  int first = gl_VertexID / 12 * 4;
  vec4 place = texelFetch(records, first);
  vec4 orientation = texelFetch(records, first + 1);
  vec3 extent = texelFetch(records, first + 2).xyz;
  vec3 albedo = texelFetch(records, first + 3).rgb;
  int face = gl_VertexID % 12 / 3 * 3;
  vec3 a = corners[faces[face]] * extent;
  vec3 n = rotate(orientation, normalize(cross(corners[faces[face + 1]] * extent - a, corners[faces[face + 2]] * extent - a)));

  vec3 to_flash = flash_position - place.xyz;
  vec3 sunshine = sun_color * sunlight_at(place.xyz + vec3(0.0, 2.0 * shadow_texel, 0.0));
  vec3 light = albedo * (mix(ground_light, sky_light, n.y * 0.5 + 0.5) + sunshine * saturate(dot(n, sun)));
  if (flash_size > 0.0) light += albedo * flash_color / (2.0 + 2.0 * dot(to_flash, to_flash) / (flash_size * flash_size));
  light += place.w * (sky_light + 4.0 * sunshine * pow(saturate(dot(n, normalize(sun - forward))), 20.0));
  shade = tone_map(light);
  gl_Position = view_projection * vec4(place.xyz + rotate(orientation, corners[faces[gl_VertexID % 12]] * extent), 1.0);
}
