#include "globals.glsl"

// Laid out as BodyRecord in src/impactlab/render/body_buffers.hpp.
uniform samplerBuffer records;

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_marks;
layout(location = 3) in int vertex_body;
layout(location = 4) in vec2 vertex_uv;
layout(location = 5) in vec4 vertex_color;

#ifdef SHADOW_PASS
uniform mat4 to_map;
#else
out vec3 position;
out vec3 normal;
out vec3 in_shadow_map;
out vec3 normal_in_map;  // a texel long
out vec3 pattern;
out vec3 pattern_normal;
out vec2 marks;
flat out vec4 paint;
flat out float size;
flat out vec2 brick_size;
#endif
#ifdef ART
out vec2 art_uv;
out vec4 art_color;
#endif

void main() {
  int first = vertex_body * 6;
  vec4 place = texelFetch(records, first);
  vec4 orientation = texelFetch(records, first + 1);
  vec3 world = place.xyz + rotate(orientation, vertex_position);
#ifdef ART
  art_uv = vertex_uv;
  art_color = vertex_color;
#endif
#ifdef SHADOW_PASS
  gl_Position = to_map * vec4(world, 1.0);
#else
  vec4 pattern_turn = texelFetch(records, first + 3);
  vec4 extras = texelFetch(records, first + 5);
  position = world;
  normal = rotate(orientation, vertex_normal);
  pattern = texelFetch(records, first + 2).xyz + rotate(pattern_turn, vertex_position);
  pattern_normal = rotate(pattern_turn, vertex_normal);
  marks = vertex_marks;
  paint = texelFetch(records, first + 4);
  size = place.w;
  brick_size = extras.xy;
#ifdef ART
  art_color.rgb *= mix(vec3(1.0), paint.rgb, extras.z);
#endif
  in_shadow_map = (to_shadow * vec4(world, 1.0)).xyz;
  normal_in_map = mat3(to_shadow) * normal * shadow_texel;
  gl_Position = view_projection * vec4(world, 1.0);
#endif
}
