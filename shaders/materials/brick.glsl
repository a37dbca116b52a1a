#define MATT

const vec3 mortar_color = vec3(0.3, 0.28, 0.25);

Surface material() {
  vec2 uv = planar();
  vec4 stains = texture(noise_map, uv * 0.23);
  vec2 cell = uv / brick_size + 0.013;
  vec2 span = pixel_span(cell);
  cell.x += 0.5 * floor(cell.y);

  float sharp = saturate(1.4 - 1.2 * max(span.x, span.y));
  float pick = cell_hash(floor(cell));
  vec2 firing = (vec2(pick, fract(pick * 9.3)) - 0.5) * sharp;
  vec3 clay = paint.rgb * (1.0 + 0.75 * firing.x) * (1.0 + firing.y * vec3(0.0, 0.3, 0.22));

  vec2 joint = 0.011 / brick_size;
#if DETAIL
  vec4 grit = texture(noise_map, uv * 1.1 + pick);
  joint *= 0.45 + 1.1 * grit.b;  // chipped edges
  clay *= 0.7 + 0.3 * grit.g + 0.3 * grit.b;
  vec4 bumps = relief(uv * 0.9);
  slope = 0.3 * bumps.rg + (0.12 + 0.5 * marks.x) * bumps.ba +
          (0.7 * shoulders(cell, joint * 1.3, span) + 0.12 * firing) * (1.0 - marks.x);
#endif
  vec2 joints = lines(cell, joint, span) * (1.0 - marks.x);
  vec3 albedo = mix(clay, mortar_color, max(max(joints.x, joints.y), marks.x * smoothstep(0.35, 0.7, stains.b)));
  // The mortar is recessed, so each course shades the top of the joint below it.
  albedo *= 1.0 - 0.55 * lines(cell - 0.05, vec2(0.06), span).y * (1.0 - marks.x);
  albedo *= 0.42 + 0.8 * stains.r + 0.34 * stains.g + 0.2 * marks.x;
  // Salts bloom on old brickwork.
  albedo = mix(albedo, mortar_color * 1.2, 0.4 * smoothstep(0.55, 0.8, stains.r * 0.5 + stains.b * 0.5));
  return Surface(albedo, 0.15, 0.0);
}
