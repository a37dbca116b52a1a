// What a material is given, and what it answers with.
in vec3 position;
in vec3 normal;
in vec3 pattern;  // the point in the frame of the pattern, with the grain along Y
in vec3 pattern_normal;
in vec2 marks;       // x: 1 on a fracture; y: the part of a grenade
flat in vec4 paint;  // the linear colour, and how strongly the body is highlighted
flat in float size;  // the body's longest side, m

// Tiles. Red: broad clouds; green: fine grit; blue: between the two; alpha: billows.
uniform sampler2D noise_map;

struct Surface {
  vec3 albedo;
  float gloss;  // 0 for matt, 1 for polished
  float metal;
};

bool faces_up() {
  vec3 n = abs(pattern_normal);
  return n.y > max(n.x, n.z);
}

// The point on whichever plane of the pattern's frame the surface faces most.
vec2 planar() {
  vec3 n = abs(pattern_normal);
  return faces_up() ? pattern.xz : vec2(n.x > n.z ? pattern.z : pattern.x, pattern.y);
}

float cell_hash(vec2 cell) {
  vec2 p = fract(cell * vec2(0.3719, 0.6133) + 0.17) * 37.0;
  return fract((p.x + 3.1) * (p.y + 7.7) * 0.731 + p.x);
}

// How much of a pixel `span` wide is covered by lines of `width` on the whole numbers of x.
// Lines that crowd closer than a pixel fade to their mean rather than shimmer.
vec2 lines(vec2 x, vec2 width, vec2 span) {
  vec2 away = abs(fract(x + 0.5) - 0.5);
  vec2 cover = clamp((0.5 * (width + span) - away) / span, vec2(0.0), min(width / span, 1.0));
  return mix(cover, width, clamp(span * 2.5 - 0.75, 0.0, 1.0));
}

vec2 pixel_span(vec2 x) { return fwidth(x) + 1e-6; }

// 1 or -1 on the squares of a chequerboard, softened over a pixel.
float chequer(vec2 x, vec2 span) {
  vec2 wave = clamp((abs(fract(x * 0.5 + 0.25) - 0.5) - 0.25) * 4.0 / span, -1.0, 1.0);
  return wave.x * wave.y * saturate(1.5 - 2.0 * max(span.x, span.y));
}

// 1 or -1 on the eight corners about the origin, which makes a ball's spin visible.
float octants() {
  vec3 side = clamp(pattern * 2.0 / (fwidth(pattern) + 1e-7), -1.0, 1.0);
  return side.x * side.y * side.z;
}
