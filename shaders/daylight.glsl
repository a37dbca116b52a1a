// The sky and the air, and the way of their light to the screen.

// The colour of a great depth of air in a direction.
vec3 haze_color(vec3 direction) {
  float sunward = dot(direction, sun) * 0.5 + 0.5;
  sunward *= sunward;
  return horizon_color + glow_color * sunward * sunward;
}

// The cloudless sky. Below the horizon it stands in for a ground that the scene lacks.
vec3 sky_color(vec3 direction) {
  float height = abs(direction.y);
  vec3 pole = direction.y > 0.0 ? zenith_color : 0.4 * (sky_light + ground_light);
  return mix(haze_color(direction), pole, 1.17 * height / (height + 0.17));
}

// The share of a thing's light that the air replaces over a distance.
float haze_over(float range) { return range / (range + haze_distance); }

// A filmic curve with a toe and a long shoulder, which also encodes for an sRGB screen.
vec3 tone_map(vec3 light) {
  vec3 lifted = light * (light * (light * 1.5 + 0.8) + 0.012);
  return sqrt(lifted * 1.03 / (lifted + light * 0.74 + 0.03));
}
