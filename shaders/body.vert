#include "globals.glsl"

// Laid out as BodyRecord in src/impactlab/render/body_buffers.hpp.
uniform samplerBuffer records;

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_marks;
layout(location = 3) in int vertex_body;

#ifdef SHADOW_PASS
uniform float map_scale;
#else
out vec3 position;
out vec3 normal;
out vec3 pattern;
out vec3 pattern_normal;
out vec2 marks;
flat out vec4 paint;
flat out float size;
#endif

void main() {
  int first = vertex_body * 5;
  vec4 place = texelFetch(records, first);
  vec4 orientation = texelFetch(records, first + 1);
  vec3 world = place.xyz + rotate(orientation, vertex_position);
#ifdef SHADOW_PASS
  gl_Position = to_shadow * vec4(world, 1.0) * vec4(map_scale, map_scale, 1.0, 1.0);
#else
  vec4 pattern_turn = texelFetch(records, first + 3);
  position = world;
  normal = rotate(orientation, vertex_normal);
  pattern = texelFetch(records, first + 2).xyz + rotate(pattern_turn, vertex_position);
  pattern_normal = rotate(pattern_turn, vertex_normal);
  marks = vertex_marks;
  paint = texelFetch(records, first + 4);
  size = place.w;
  gl_Position = view_projection * vec4(world, 1.0);
#endif
}
