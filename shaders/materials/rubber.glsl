Surface material() {
  float grit = texture(noise_map, planar() * 2.0).g;
  float marked = (octants() * 0.5 + 0.5) * step(size, 3.0);
  return Surface(paint.rgb * (0.8 + 0.3 * grit) + (0.15 * paint.rgb + 0.035) * marked, 0.3, 0.0);
}
