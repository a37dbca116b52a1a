#define MATT

// For measuring: squares of a metre, with lines every 0.1 m, 1 m and 10 m.
Surface material() {
  vec2 uv = planar();
  vec2 span = pixel_span(uv);
  vec2 fine = lines(uv * 10.0, min(span * 10.0, 0.03), span * 10.0);
  vec2 metre = lines(uv, min(span * 2.0, 0.014), span);
  vec2 ten = lines(uv * 0.1, clamp(span * 0.12, 0.002, 0.012), span * 0.1);
  float tone = 1.0 + 0.05 * chequer(uv, span);
#if DETAIL
  tone += 0.035 * chequer(uv * 0.1, span * 0.1) + 0.1 * (texture(noise_map, uv * 0.17).r - 0.5);
#endif
  float ink = max(0.2 * max(fine.x, fine.y), max(0.45 * max(metre.x, metre.y), 0.55 * max(ten.x, ten.y)));
  return Surface(paint.rgb * tone * (1.0 - ink), 0.0, 0.0);
}
