#define MATT

// Clumps of leaves, which fray the outline of the ball or cone that they are drawn on.
Surface material() {
  vec2 uv = (pattern.xy + pattern.z * vec2(0.8, 0.45)) * 0.09 + marks.y;
  vec4 leaves = texture(noise_map, uv);
  float clump = leaves.a * 0.45 + leaves.b * 0.25 + leaves.g * 0.3;
#if DETAIL
  slope = 0.7 * relief(uv).ba;
  float facing = dot(normalize(normal), normalize(eye - position));
  if (clump + 0.5 * facing < 0.69) discard;
#endif
  openness = 0.75 + 0.25 * normal.y;
  return Surface(paint.rgb * mix(vec3(0.1, 0.16, 0.2), vec3(1.7, 1.55, 1.0), smoothstep(0.3, 0.7, clump)), 0.0, 0.0);
}
