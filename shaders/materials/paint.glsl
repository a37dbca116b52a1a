#define MATT

// Painted steel that has begun to rust.
Surface material() {
  vec2 uv = planar();
  vec4 wear = texture(noise_map, (uv + marks.y * 40.0) * vec2(0.3, 0.11));
  float rust = smoothstep(0.56, 0.7, wear.r * 0.5 + wear.b * 0.35 + wear.g * 0.15);
  vec3 albedo = mix(paint.rgb * (0.65 + 0.7 * wear.r), vec3(0.15, 0.06, 0.028), 0.8 * rust);
#ifdef RIBBED
  float rib = uv.x / 0.28;
  float wave = clamp(abs(fract(rib) - 0.5) * 8.0 - 2.0, -1.0, 1.0) * saturate(1.5 - 3.0 * fwidth(rib));
  slope.x = 0.6 * wave;
  albedo *= 0.9 + 0.22 * wave;
#endif
  return Surface(albedo, 0.48 - 0.35 * rust, 0.0);
}
