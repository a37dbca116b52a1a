#include "globals.glsl"

// Laid out as MarkVertex in src/impactlab/render/marks.hpp.
uniform samplerBuffer records;

out vec3 within;
flat out vec4 look;

void main() {
  vec4 place = texelFetch(records, gl_VertexID * 3);
  within = texelFetch(records, gl_VertexID * 3 + 1).xyz;
  look = texelFetch(records, gl_VertexID * 3 + 2);
  // On the ground, a mark lies over the layers of the place.
  gl_Position = view_projection * vec4(place.xyz + vec3(0.0, place.w * 4.0 * layer_height(), 0.0), 1.0);
}
