#define MATT

// Render or stone, streaked by rain.
Surface material() {
  vec2 uv = planar() + marks.y * 40.0;
  vec4 streaks = texture(noise_map, uv * vec2(0.17, 0.06));
  float tone = 0.52 + 0.56 * streaks.r + 0.28 * streaks.b + 0.12 * streaks.g;
#if DETAIL
  vec4 bumps = relief(uv * 0.35);
  slope = 0.15 * bumps.rg + 0.06 * bumps.ba;
#endif
  return Surface(paint.rgb * tone, 0.1, 0.0);
}
