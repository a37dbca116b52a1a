#define MATT

const vec2 brick_size = vec2(0.235, 0.08);
const vec3 mortar_color = vec3(0.33, 0.31, 0.28);

Surface material() {
  vec2 uv = planar();
  vec4 stains = texture(noise_map, uv * 0.37);
  vec2 cell = uv / brick_size + 0.013;
  vec2 span = pixel_span(cell);
  cell.x += 0.5 * floor(cell.y);

  float sharp = saturate(1.4 - 1.6 * max(span.x, span.y));
  float pick = cell_hash(floor(cell));
  vec2 firing = (vec2(pick, fract(pick * 9.3)) - 0.5) * sharp;
  vec3 clay = paint.rgb * (1.0 + 0.55 * firing.x) * (1.0 + firing.y * vec3(0.0, 0.25, 0.2));

  vec2 joints = lines(cell, 0.011 / brick_size, span);
  vec3 albedo = mix(clay, mortar_color, max(joints.x, joints.y) * (1.0 - marks.x));
  // The mortar is recessed, so each course shades the top of the joint below it.
  albedo *= 1.0 - 0.5 * lines(cell - 0.05, vec2(0.06), span).y * (1.0 - marks.x);
  albedo *= 0.58 + 0.42 * stains.r + 0.42 * stains.g + 0.25 * marks.x;
  return Surface(albedo, 0.0, 0.0);
}
