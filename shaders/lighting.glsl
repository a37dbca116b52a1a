// How a surface answers light: Lambert's law, and GGX with Schlick's Fresnel term.
uniform samplerCubeShadow flash_map;

// The share of a light from `way` that leaves towards the eye, times pi.
vec3 response(Surface surface, vec3 n, vec3 to_eye, vec3 way) {
  float facing = saturate(dot(n, way));
#if defined(MATT) && !DETAIL
  return surface.albedo * facing;
#else
  float alpha = (1.08 - surface.gloss) * (1.08 - surface.gloss);
  vec3 halfway = normalize(way + to_eye);
  float aligned = saturate(dot(n, halfway));
  float spread = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
  float incidence = saturate(dot(way, halfway));
  // Kelemen's visibility term, widened for rough surfaces.
  float lobe = alpha * alpha / (spread * spread * max(incidence * incidence, 0.1) * (4.0 * alpha + 2.0));
  float edge = (1.0 - incidence) * (1.0 - incidence);
  vec3 fresnel = mix(mix(vec3(0.04), surface.albedo, surface.metal), vec3(1.0), 0.3 * edge * edge * surface.gloss);
  return (surface.albedo * (1.0 - 0.85 * surface.metal) * opacity + fresnel * lobe) * facing;
#endif
}

// What a mirror of this gloss shows in a direction: the sky, a band of scenery, and the ground.
vec3 surroundings(vec3 direction, float gloss) {
  float blur = (1.03 - gloss) * (1.03 - gloss) * 1.5 + 0.05;
  vec3 sky = mix(sky_light * 1.2, sky_color(vec3(direction.x, abs(direction.y), direction.z)), gloss);
  float roofs = skyline * (0.6 + 2.0 * abs(fract(direction.x * 1.7 + direction.z) - 0.5) * gloss * gloss);
  return mix(ground_light * 0.8, sky, smoothstep(-blur, blur, direction.y - roofs));
}

vec3 flash_light(Surface surface, vec3 n, vec3 facing) {
  vec3 way = flash_position - position;
  float squared = dot(way, way);
  float range = sqrt(squared);
  vec3 from = facing * (0.03 * range + 0.004) - way;
  vec3 sides = abs(from);
  // The depths of the faces are those of a projection from 1/100 of the flash's size to infinity.
  float depth = 1.0 - 0.01 * flash_size / max(sides.x, max(sides.y, sides.z));
  float reached = texture(flash_map, vec4(from, depth));
  return surface.albedo * flash_color * reached * saturate(dot(n, way) / range * 0.8 + 0.2) /
         (1.1 + squared / (flash_size * flash_size));
}

vec3 lamp_light(Surface surface, vec3 n, vec3 to_eye) {
  vec3 light = vec3(0.0);
  for (int i = 0; i < LAMPS; ++i) {
    vec3 way = lamps[3 * i].xyz - position;
    float squared = dot(way, way) + 0.04;
    way *= inversesqrt(squared);
    float beam = saturate((lamps[3 * i + 1].w - dot(way, lamps[3 * i + 2].xyz)) * lamps[3 * i + 2].w);
    light += response(surface, n, to_eye, way) * lamps[3 * i + 1].rgb * (beam * beam / squared);
  }
  return light;
}
