// A mesh file's own material, as glTF defines it. A map that it lacks is white, or flat.
uniform sampler2D base_color_map;
uniform sampler2D roughness_map;
uniform sampler2D normal_map;
uniform sampler2D occlusion_map;
uniform sampler2D emissive_map;
uniform vec4 base_color;
uniform vec4 factors;  // metallic, roughness, the normal map's scale, the occlusion's strength
uniform vec3 emissive;
uniform float cutoff;

in vec2 art_uv;
in vec4 art_color;

Surface material() {
  vec4 base = base_color * art_color * texture(base_color_map, art_uv);
  vec2 finish = factors.xy;
#ifdef MAPS
  finish *= texture(roughness_map, art_uv).bg;
  vec3 bent = texture(normal_map, art_uv).xyz * 2.0 - 1.0;
  slope = vec2(-bent.x, bent.y) * factors.z / max(bent.z, 0.1);
  openness = mix(1.0, texture(occlusion_map, art_uv).r, factors.w);
  emission = emissive * texture(emissive_map, art_uv).rgb * exposure * 2.0;
#endif
#ifdef TRANSLUCENT
  opacity = base.a;
#endif
#ifdef MASKED
  if (base.a < cutoff) discard;
#endif
  // lighting.glsl takes the roughness to be 1.08 less the gloss.
  return Surface(base.rgb, min(1.08 - finish.y, 1.0), finish.x);
}
