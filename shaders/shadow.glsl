// Two maps lie side by side in one texture: the inner one, and an outer one about the same centre.
uniform sampler2DShadow shadow_map;
uniform sampler2D shadow_depths;

const float sun_spread = 0.022;  // the tangent of the sun's radius; wider than life, for softness
const float widest_penumbra = 9.0;  // texels

// The share of the sun that reaches a point in the air.
float sunlight_at(vec3 position) {
  vec3 p = (to_shadow * vec4(position, 1.0)).xyz / vec3(OUTER_SCALE, OUTER_SCALE, 1.0);
  bool inner = max(abs(p.x), abs(p.y)) * OUTER_SCALE < 0.97;
  vec2 at = p.xy * vec2(0.25, 0.5) * (inner ? OUTER_SCALE : 1.0) + vec2(inner ? 0.25 : 0.75, 0.5);
  return max(abs(p.x), abs(p.y)) > 0.97 ? 1.0 : textureLod(shadow_map, vec3(at, min(p.z * 0.5 + 0.5, 1.0)), 0.0);
}

#ifdef FRAGMENT
in vec3 in_shadow_map;
in vec3 normal_in_map;

// Scenery lies in the outer map, whose texels are wider than any penumbra.
#if defined(DISTANT) && SHADOW_TAPS > 1
#undef SHADOW_TAPS
#define SHADOW_TAPS 2
#endif

// The share of the sun that reaches this point of a surface.
float sunlight() {
  vec3 p = in_shadow_map;
  float reach = max(abs(p.x), abs(p.y));
  bool outer = reach > 0.97;
  float scale = outer ? OUTER_SCALE : 1.0;
  vec3 n = normal_in_map;
  p += n * 1.3 * scale;

  const vec2 texel = vec2(0.5, 1.0) / SHADOW_SIZE;
  const float texel_depth = 1.0 / (SHADOW_SIZE * DEPTH_SCALE);  // a texel's width, as a depth
  vec3 at = vec3(p.xy / scale * vec2(0.25, 0.5) + vec2(outer ? 0.75 : 0.25, 0.5),
                 min(p.z * 0.5 + 0.5 - 0.4 * texel_depth * scale, 1.0));

#if SHADOW_TAPS == 1
  float lit = texture(shadow_map, at);
#else
  // Each tap is compared with the receiver's own plane, so a wide filter needs no more bias.
  vec2 slope = clamp(n.xy / max(-n.z * DEPTH_SCALE, 1e-9), -4.0, 4.0) * texel_depth * scale;
  float radius = 1.1;
  vec2 turn = vec2(1.0, 0.0);
#if SHADOW_TAPS > 4
  float angle = tau * pixel_noise(gl_FragCoord.xy);
  turn = vec2(cos(angle), sin(angle));
  vec2 gaps = vec2(0.0, 1e-4);
  for (int i = 0; i < 6; ++i) {
    vec2 offset = i == 0 ? vec2(0.0) : spiral(i - 1, 5, turn) * widest_penumbra / scale;
    float gap = at.z + dot(slope, offset) - textureLod(shadow_depths, at.xy + offset * texel, 0.0).r;
    if (gap > 2.0 * texel_depth * scale) gaps += vec2(gap, 1.0);
  }
  radius = max(min(gaps.x / gaps.y / texel_depth * sun_spread, widest_penumbra) / scale, 1.2);
#endif
  float lit = 0.0;
  for (int i = 0; i < SHADOW_TAPS; ++i) {
    vec2 offset = spiral(i, SHADOW_TAPS, turn) * radius;
    lit += texture(shadow_map, vec3(at.xy + offset * texel, min(at.z + dot(slope, offset), 1.0)));
  }
  lit /= float(SHADOW_TAPS);
#endif
  return mix(lit, 1.0, saturate((reach / OUTER_SCALE - 0.85) * 8.0));
}
#endif
