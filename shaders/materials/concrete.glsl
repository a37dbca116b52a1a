#define MATT

Surface material() {
  vec2 uv = planar();
  vec4 stains = texture(noise_map, uv * 0.11);
#if PLAIN
  stains.rb = mix(stains.rb, vec2(0.5), 0.65);
#endif
  float tone = 0.46 + 0.5 * stains.r + 0.3 * stains.b + 0.24 * stains.g;

  // Large pieces are cast in slabs, each of a slightly different mix.
  float large = step(4.0, size) * (1.0 - marks.x);
  vec2 slab = faces_up() ? vec2(2.0) : vec2(2.4, 1.2);
  vec2 cell = uv / slab + vec2(0.5, 0.002);
  vec2 span = pixel_span(cell);
  vec2 seams = lines(cell, 0.016 / slab, span);
  float pick = cell_hash(floor(cell));
  float mixed = (pick - 0.5) * saturate(1.0 - 2.0 * max(span.x, span.y));
#if DETAIL
  vec4 grit = texture(noise_map, uv * 0.93);
  tone *= 0.74 + 0.36 * grit.g + 0.16 * grit.r - 0.4 * smoothstep(0.72, 0.86, grit.g * 0.5 + grit.b * 0.5);
  vec4 bumps = relief(uv * 0.93);
  slope = (0.16 + 0.3 * marks.x) * bumps.rg + (0.04 + 0.6 * marks.x) * bumps.ba;
#if !PLAIN
  // A hairline crack wanders across some slabs of a floor.
  vec2 across = fract(pick * vec2(17.3, 41.9)) - 0.5;
  float away = dot(fract(cell) - 0.5 - 0.4 * across.yx, normalize(across)) + 0.07 * stains.r + 0.02 * grit.r;
  float width = span.x + span.y;
  tone *= 1.0 - large * step(0.68, pick) * float(faces_up()) * min(0.004 / width, 0.6) *
                    saturate(1.0 - abs(away) / (0.5 * width + 0.002 * stains.b));
#endif
#endif
  tone *= 1.0 + (0.2 * mixed - 0.62 * max(seams.x, seams.y)) * large;

  tone *= 1.0 + marks.x * (stains.g - 0.25);
  return Surface(paint.rgb * tone, 0.3 - 0.2 * stains.r, 0.0);
}
