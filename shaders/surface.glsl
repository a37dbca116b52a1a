// What a material is given, and what it answers with.
in vec3 position;
in vec3 normal;
in vec3 pattern;  // the point in the frame of the pattern, with the grain along Y
in vec3 pattern_normal;
in vec2 marks;       // x: 1 on a fracture; y: the part of a grenade, or for scenery a random number
flat in vec4 paint;  // the linear colour, and how strongly the body is highlighted
flat in float size;  // the body's longest side, m
flat in vec2 brick_size;  // with a joint, m

// Tiles. Red: broad clouds; green: fine grit; blue: between the two; alpha: billows.
uniform sampler2D noise_map;
// Its normal maps. Red and green: the slopes of the grit; blue and alpha: those of the billows.
uniform sampler2D relief_map;

struct Surface {
  vec3 albedo;
  float gloss;  // 0 for matt, 1 for polished
  float metal;
};

// What a material may set as well.
vec2 slope = vec2(0.0);  // of its relief, along the two axes of `planar`
vec3 emission = vec3(0.0);
float openness = 1.0;  // the share of the sky that its crevices see
float opacity = 1.0;

vec4 relief(vec2 uv) { return texture(relief_map, uv) * 2.0 - 1.0; }

// Tilts a normal by slopes along the directions in which the two parts of `uv` grow.
vec3 tilted(vec3 n, vec2 uv, vec2 slopes) {
  vec3 across_y = cross(dFdy(position), n);
  vec3 across_x = cross(n, dFdx(position));
  vec3 u = across_y * dFdx(uv.x) + across_x * dFdy(uv.x);
  vec3 v = across_y * dFdx(uv.y) + across_x * dFdy(uv.y);
  slopes *= inversesqrt(vec2(dot(u, u), dot(v, v)) + 1e-36) * sign(dot(dFdx(position), across_y));
  return normalize(n - slopes.x * u - slopes.y * v);
}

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

// The slopes of the rounded shoulders beside such lines, were they grooves.
vec2 shoulders(vec2 x, vec2 width, vec2 span) {
  vec2 away = fract(x + 0.5) - 0.5;
  return sign(away) * clamp(1.0 - abs(abs(away) / width - 0.6) * 1.6, 0.0, 1.0) *
         clamp(1.5 - span / width, 0.0, 1.0);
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
