#define MATT

// Setts of granite.
Surface material() {
  vec2 uv = planar();
  vec4 stains = texture(noise_map, uv * 0.09);
  vec2 cell = uv / vec2(0.3, 0.19) + 0.1 * stains.ra;
  vec2 span = pixel_span(cell);
  cell.x += 0.41 * floor(cell.y);
  float pick = cell_hash(floor(cell));
  vec2 stone = (vec2(pick, fract(pick * 9.3)) - 0.5) * saturate(1.3 - 1.3 * max(span.x, span.y));
  vec2 joint = vec2(0.06, 0.09);
  float tone = (0.45 + 0.8 * stains.r + 0.3 * stains.g) * (1.0 + 0.5 * stone.x);
#if DETAIL
  vec4 grit = texture(noise_map, uv * 0.8);
  joint *= 0.3 + 1.4 * grit.b;
  tone *= 0.8 + 0.4 * grit.g;
  slope = 0.45 * shoulders(cell, joint * 2.0, span) + 0.14 * stone + 0.12 * relief(uv * 0.8).rg;
#endif
  vec2 joints = lines(cell, joint, span);
  float gap = max(joints.x, joints.y);
  return Surface(paint.rgb * tone * (1.0 + stone.y * vec3(0.16, 0.0, -0.16)) * (1.0 - 0.66 * gap),
                 (0.8 - 0.7 * stains.r) * (1.0 - gap), 0.0);
}
