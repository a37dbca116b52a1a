#ifdef ART
uniform sampler2D base_color_map;
uniform vec4 base_color;
uniform float cutoff;

in vec2 art_uv;
in vec4 art_color;
#endif

void main() {
#ifdef ART
  if (texture(base_color_map, art_uv).a * base_color.a * art_color.a < cutoff) discard;
#endif
}
