Surface material() {
  vec4 brushed = texture(noise_map, planar() * vec2(2.5, 0.12));
  float tone = 0.8 + 0.2 * brushed.g + 0.15 * brushed.r + 0.06 * octants() * step(size, 1.0);
  return Surface(paint.rgb * tone, 0.52 + 0.16 * brushed.b - 0.3 * marks.x, 0.9);
}
