#define TRANSLUCENT

// Clear, but for a film of dust, and for its edges, where it is seen at its full depth and gives
// out the light that it has caught. Small shards are all edge.
Surface material() {
  vec4 film = texture(noise_map, planar() * 0.4);
  float edge = max(marks.x, 0.3 * saturate(1.0 - size * 4.0));
  opacity = mix(0.1 + 0.14 * film.r * film.b + 0.2 * paint.a, 0.8, edge);
  slope = 0.012 * (film.ra - 0.5);
  vec3 albedo = mix(paint.rgb * 0.6, vec3(0.45, 0.8, 0.7), edge * 0.7);
  emission = albedo * (0.7 * sky_light + 0.08 * sun_color) * edge;
  return Surface(albedo, 0.95 - 0.2 * edge, 0.0);
}
