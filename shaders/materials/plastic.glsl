Surface material() {
  // Floors and walls are left plain: they do not spin.
  float marked = (octants() * 0.5 + 0.5) * (1.0 - marks.x) * step(size, 3.0);
  return Surface(mix(paint.rgb, paint.rgb * 1.15 + 0.09, max(marked, marks.x)), 0.6, 0.0);
}
