#define TRANSLUCENT

// Clear, but for a film of dust, and for its edges, where it is seen at its full depth.
Surface material() {
  vec4 film = texture(noise_map, planar() * 0.4);
  opacity = mix(0.1 + 0.14 * film.r * film.b + 0.2 * paint.a, 0.75, marks.x);
  slope = 0.012 * (film.ra - 0.5);
  return Surface(mix(paint.rgb * 0.6, vec3(0.35, 0.75, 0.6), marks.x * 0.7), 0.95 - 0.2 * marks.x, 0.0);
}
