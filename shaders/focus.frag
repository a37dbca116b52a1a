// Gives glass its own circle of confusion, in the halved picture of lens.frag.
#include "globals.glsl"

uniform sampler2D depths;

out vec4 color;

void main() {
  ivec2 pixel = min(ivec2(gl_FragCoord.xy * 2.0), ivec2(picture_size) - 1);
  if (gl_FragCoord.z > texelFetch(depths, pixel, 0).r) discard;
  color = vec4(1.0, 1.0, 1.0, confusion(gl_FragCoord.z));
}
