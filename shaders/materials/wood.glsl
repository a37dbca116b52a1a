// Solid timber, so that a cut anywhere shows the rings that the faces do: boards glued side by
// side, each sawn from its own place in a trunk that runs along Y.
const float board_width = 0.15;
const float rings_per_metre = 95.0;

Surface material() {
  vec2 board = floor(pattern.xz / board_width + 0.5003);
  vec2 within = pattern.xz - board * board_width;
  float pick = cell_hash(board);
  float other = fract(pick * 13.7);

  vec2 along = vec2((pattern.x + pattern.z) * 1.3, pattern.y * 0.085);
  vec4 fibre = textureGrad(noise_map, along + pick * 7.0, dFdx(along), dFdy(along));
  vec2 pith = (vec2(pick, other) - 0.5) * 0.17 + pattern.y * (vec2(other, pick) - 0.45) * 0.045;
  float age = (length(within - pith) + 0.022 * fibre.r) * rings_per_metre;
  float ring = fract(age);
  float late = smoothstep(0.2, 0.85, ring) * smoothstep(0.0, 0.15, 1.0 - ring);
  late = mix(late, 0.4, saturate(fwidth(age) * 1.6 - 0.25));

  vec3 albedo = paint.rgb * (0.78 + 0.36 * other) * (0.62 + 0.42 * fibre.g + 0.4 * fibre.b);
  albedo *= mix(vec3(1.14), vec3(0.66, 0.56, 0.48), late);

  vec2 uv = planar() / board_width + 0.5;
  float seam = lines(uv, vec2(0.03), pixel_span(uv)).x;
  vec3 fresh = mix(paint.rgb, vec3(0.80, 0.60, 0.34), 0.75) * (0.62 + 0.7 * fibre.g - 0.2 * late);
#if DETAIL
  slope = shoulders(uv, vec2(0.05), pixel_span(uv)) * vec2(0.6 - 0.6 * marks.x, 0.0);
  slope.x += (0.3 + 1.2 * marks.x) * (fibre.g - 0.5) + 0.1 * (late - 0.4);
#endif
  return Surface(mix(albedo * (1.0 - 0.75 * seam), fresh, marks.x), 0.4 - 0.35 * marks.x, 0.0);
}
