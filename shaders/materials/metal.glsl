Surface material() {
  vec2 uv = planar();
  vec4 brushed = texture(noise_map, uv * vec2(2.5, 0.12));
  float tone = 0.8 + 0.2 * brushed.g + 0.15 * brushed.r + 0.06 * octants() * step(size, 1.0);
  float tarnish = 0.0;
#if DETAIL
  vec4 wear = texture(noise_map, uv * 0.35);
  tarnish = smoothstep(0.45, 0.8, wear.r * 0.7 + wear.b * 0.3);
  slope = 0.025 * relief(uv * 0.2).ba + vec2(0.08 * (brushed.g - 0.5), 0.0);
#endif
  return Surface(paint.rgb * tone * (1.0 - 0.3 * tarnish),
                 0.54 + 0.14 * brushed.b - 0.2 * tarnish - 0.3 * marks.x, 0.85 - 0.3 * tarnish);
}
