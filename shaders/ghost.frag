#include "globals.glsl"

uniform vec3 tint;

in vec3 position;
in vec3 normal;
out vec4 color;

void main() {
  vec3 n = normalize(normal);
  float grazing = 1.0 - saturate(dot(n, normalize(eye - position)));
  color = vec4(tint * (0.8 + 0.2 * dot(n, sun)), 1.0) * (0.42 + 0.35 * grazing * grazing);
}
