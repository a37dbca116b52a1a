#define MATT

// Grass, worn down to the earth in patches, and altogether within `size` of the part's centre.
Surface material() {
  vec2 uv = pattern.xz;
  vec4 growth = texture(noise_map, uv * 0.031);
  float blades = growth.g;
#if DETAIL
  vec4 grit = texture(noise_map, uv * 0.43);
  blades = grit.g * 0.55 + grit.b * 0.25 + growth.g * 0.2;
  vec4 bumps = relief(uv * 0.43);
  slope = 0.3 * bumps.rg + 0.12 * bumps.ba;
#endif
  float worn = saturate(1.6 - length(uv * vec2(0.7, 1.0)) / (size + 1e-3));
  float bare = smoothstep(0.68, 0.8, 0.45 * growth.b + 0.25 * growth.r + 0.3 * blades + 0.4 * worn);
  vec3 grass = paint.rgb * mix(vec3(0.6, 0.8, 0.7), vec3(1.7, 1.3, 1.0), growth.r) * (0.3 + 1.4 * blades);
  return Surface(mix(grass, vec3(0.27, 0.2, 0.13) * (0.35 + 0.7 * blades + 0.6 * growth.r), bare), 0.0, 0.0);
}
