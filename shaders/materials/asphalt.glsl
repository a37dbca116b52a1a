#define MATT

// Worn, patched and cracked, with puddles in its hollows.
Surface material() {
  vec2 uv = planar();
  vec4 stains = texture(noise_map, uv * 0.045);
  float tone = 0.3 + 0.75 * stains.r + 0.35 * stains.b + 0.3 * stains.g;
  float hollow = 0.5 - stains.r + 0.25 * (0.5 - stains.b);
  float water = 0.0;
#if DETAIL
  vec4 grit = texture(noise_map, uv * 0.6);
  tone *= 0.5 + 0.7 * grit.g + 0.3 * grit.b;
  water = smoothstep(0.16, 0.19, hollow + 0.04 * (grit.g - 0.5));
  slope = 0.3 * relief(uv * 0.6).rg * (1.0 - water);
#endif
  float damp = smoothstep(0.08, 0.17, hollow);
  return Surface(paint.rgb * tone * (1.0 - 0.4 * damp), 0.22 + 0.2 * damp + 0.54 * water, 0.0);
}
