#include "globals.glsl"

// Laid out as Puff in src/impactlab/render/blast.hpp.
uniform samplerBuffer records;

out vec2 corner;
out vec2 billow_uv;
flat out vec4 look;     // opacity, heat, shade, glare
flat out vec2 extent;  // the distance in front of the eye, and the radius

void main() {
  int first = gl_VertexID / 6 * 3;
  vec4 ball = texelFetch(records, first);
  vec4 pattern = texelFetch(records, first + 2);
  look = texelFetch(records, first + 1);
  corner = quad_corner(gl_VertexID);
  vec2 turn = vec2(cos(pattern.z), sin(pattern.z));
  billow_uv = pattern.xy + mat2(turn.x, turn.y, -turn.y, turn.x) * corner * 0.17;
  extent = vec2(dot(ball.xyz - eye, forward), ball.w);
  // Smoke thins out as the camera enters it.
  look.x *= saturate(extent.x / ball.w - 0.5);
  gl_Position = view_projection * vec4(ball.xyz + (corner.x * right + corner.y * up) * ball.w, 1.0);
}
