#include "globals.glsl"

// Laid out as Sketch::Stroke.
uniform samplerBuffer records;
uniform float pen_scale;
uniform vec2 target_size;

out vec2 offset;  // from the middle of the stroke, along and across it, in pixels
out vec3 place;   // in the picture from 0 to 1, and the reciprocal of the depth
flat out vec3 shape;  // half the length, half the width, and the manner
flat out vec4 ink;

void main() {
  int first = gl_VertexID / 6 * 3;
  vec4 from = texelFetch(records, first);
  vec4 to = texelFetch(records, first + 1);
  vec4 a = view_projection * vec4(from.xyz, 1.0);
  vec4 b = view_projection * vec4(to.xyz, 1.0);
  bool behind = max(a.w, b.w) <= near_plane;
  if (!behind && a.w < near_plane) a = mix(a, b, (near_plane - a.w) / (b.w - a.w));
  if (!behind && b.w < near_plane) b = mix(b, a, (near_plane - b.w) / (a.w - b.w));

  vec2 start = a.xy / a.w * 0.5 * target_size;
  vec2 stop = b.xy / b.w * 0.5 * target_size;
  float span = distance(start, stop);
  vec2 along = span > 1e-3 ? (stop - start) / span : vec2(1.0, 0.0);
  shape = vec3(0.5 * span, 0.5 * from.w * pen_scale, to.w);
  ink = texelFetch(records, first + 2);

  vec2 corner = quad_corner(gl_VertexID);
  vec2 rim = corner * (shape.y + 1.0);
  offset = rim + vec2(corner.x * shape.x, 0.0);
  vec2 pixel = (corner.x < 0.0 ? start : stop) + rim.x * along + rim.y * vec2(-along.y, along.x);
  place = vec3(pixel / target_size + 0.5, 1.0 / (corner.x < 0.0 ? a.w : b.w));
  gl_Position = behind ? vec4(2.0, 2.0, 2.0, 1.0) : vec4(pixel / target_size * 2.0, 0.0, 1.0);
}
