// marks.y runs from -1 in the grooves through 0 on the paint to 1 on steel and 2 on the band.
Surface material() {
  float wear = texture(noise_map, planar() / size * 0.4).b;
  float band = saturate(marks.y - 1.0);
  float steel = saturate(marks.y) - band;
  vec3 albedo = paint.rgb * (0.75 + 0.5 * wear) * (1.0 + 0.75 * min(marks.y, 0.0));
  albedo = mix(mix(albedo, vec3(0.5, 0.5, 0.48), steel), vec3(0.85, 0.58, 0.04), band);
  return Surface(albedo, 0.5 + 0.1 * steel, 0.8 * steel);
}
