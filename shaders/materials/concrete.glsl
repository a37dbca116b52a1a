#define MATT

Surface material() {
  vec2 uv = planar();
  vec4 stains = texture(noise_map, uv * 0.13);
  float tone = 0.42 + 0.62 * stains.r + 0.26 * stains.b + 0.24 * stains.g;
  float large = step(4.0, size) * (1.0 - marks.x);
#if DETAIL
  vec4 grit = texture(noise_map, uv * 0.93);
  tone *= 0.8 + 0.4 * grit.g - 0.4 * smoothstep(0.72, 0.86, grit.g * 0.5 + grit.b * 0.5);
  // Hairline cracks follow a contour of the noise.
  float contour = stains.r + 0.035 * grit.b;
  tone *= 1.0 - 0.5 * large * smoothstep(0.5, 0.62, stains.a) *
                    saturate(1.0 - abs(contour - 0.47) / (fwidth(contour) + 0.0012));
  vec4 bumps = relief(uv * 0.93);
  slope = (0.16 + 0.3 * marks.x) * bumps.rg + (0.04 + 0.6 * marks.x) * bumps.ba;
#endif

  // Large pieces are cast in slabs, each of a slightly different mix.
  vec2 slab = faces_up() ? vec2(2.0) : vec2(2.4, 1.2);
  vec2 cell = uv / slab + vec2(0.5, 0.002);
  vec2 span = pixel_span(cell);
  vec2 seams = lines(cell, 0.016 / slab, span);
  float mixed = (cell_hash(floor(cell)) - 0.5) * saturate(1.0 - 2.0 * max(span.x, span.y));
  tone *= 1.0 + (0.2 * mixed - 0.62 * max(seams.x, seams.y)) * large;

  tone *= 1.0 + marks.x * (stains.g - 0.25);
  return Surface(paint.rgb * tone, 0.3 - 0.2 * stains.r, 0.0);
}
