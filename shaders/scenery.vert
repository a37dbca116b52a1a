#include "globals.glsl"

// Laid out as SceneryVertex in src/impactlab/render/place.hpp.
layout(location = 0) in vec4 vertex_position;
layout(location = 1) in vec4 vertex_normal;
layout(location = 2) in vec4 vertex_pattern;
layout(location = 3) in vec3 vertex_pattern_normal;
layout(location = 4) in vec3 vertex_color;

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

void main() {
  vec3 world = vertex_position.xyz;
#ifdef SHADOW_PASS
  gl_Position = to_map * vec4(world, 1.0);
#else
  world.y += vertex_position.w * layer_height();
  position = world;
  normal = vertex_normal.xyz;
  pattern = vertex_pattern.xyz;
  pattern_normal = vertex_pattern_normal;
  marks = vec2(0.0, vertex_normal.w);
  paint = vec4(vertex_color, 0.0);
  size = vertex_pattern.w;
  brick_size = vec2(0.235, 0.08);
  in_shadow_map = (to_shadow * vec4(world, 1.0)).xyz;
  normal_in_map = mat3(to_shadow) * normal * shadow_texel;
  gl_Position = view_projection * vec4(world, 1.0);
#endif
}
