#define MATT

Surface material() {
  vec2 uv = planar();
  vec4 stains = texture(noise_map, uv * 0.21);
  float tone = 0.62 + 0.36 * stains.r + 0.16 * stains.b + 0.24 * stains.g;
#if DETAIL
  vec4 grit = texture(noise_map, uv * 1.37);
  tone *= 0.86 + 0.28 * grit.g - 0.3 * smoothstep(0.76, 0.9, grit.g * 0.5 + grit.b * 0.5);
#endif

  // Large pieces are cast in slabs, each of a slightly different mix.
  vec2 slab = faces_up() ? vec2(2.0) : vec2(2.4, 1.2);
  vec2 cell = uv / slab + vec2(0.5, 0.002);
  vec2 span = pixel_span(cell);
  vec2 seams = lines(cell, 0.014 / slab, span);
  float mixed = (cell_hash(floor(cell)) - 0.5) * saturate(1.0 - 2.0 * max(span.x, span.y));
  tone *= 1.0 + (0.13 * mixed - 0.5 * max(seams.x, seams.y)) * step(4.0, size) * (1.0 - marks.x);

  tone *= 1.0 + marks.x * (stains.g - 0.25);
  return Surface(paint.rgb * tone, 0.0, 0.0);
}
