#include "globals.glsl"

uniform sampler2D depths;
uniform vec2 target_size;

in vec2 offset;
in vec3 place;
flat in vec3 shape;
flat in vec4 ink;
out vec4 color;

void main() {
  float away = length(vec2(max(abs(offset.x) - shape.x, 0.0), offset.y));
  float cover = saturate(shape.y + 0.5 - away);

  // A line that lies on a surface must not sink into it, so it gets some pixels' worth of grace.
  // A spark gets none, or it would show through a thin wall.
  float grace = shape.z < 0.0 ? 0.0 : (8.0 + 4.0 * shape.y) * half_height / picture_size.y;
  float surface = linear_depth(textureLod(depths, place.xy, 0.0).r);
  float shown = surface * place.z > 1.0 - grace ? 1.0 : 0.8 * max(shape.z, 0.0);
  color = vec4(ink.rgb, shape.z < 0.0 ? 0.25 : 1.0) * ink.a * cover * shown;
}
