// Panes in a frame of the part's colour. After dark, some of the rooms behind are lit.
Surface material() {
  vec2 cell = planar() / vec2(0.45, 0.55);
  vec2 bars = lines(cell, vec2(0.1, 0.08), pixel_span(cell));
  float bar = max(bars.x, bars.y);
  float pane = cell_hash(floor(cell) + floor(marks.y * 90.0));
  slope = (vec2(pane, fract(pane * 7.7)) - 0.5) * 0.12;
  emission = vec3(1.0, 0.55, 0.2) * lamps_on * step(0.55, marks.y) * (0.3 + 0.7 * pane) * (1.0 - bar);
  return Surface(mix(vec3(0.07, 0.09, 0.11) * (0.4 + 1.6 * pane * pane), paint.rgb, bar), 0.9 - 0.7 * bar, 0.9 - 0.9 * bar);
}
