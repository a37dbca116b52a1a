// The light of the scene, in linear units, and its way to the screen.
const vec3 sun_color = vec3(1.42, 1.27, 1.04);
const vec3 zenith_color = vec3(0.05, 0.19, 0.68);
const vec3 horizon_color = vec3(0.72, 0.86, 1.08);
const vec3 nadir_color = vec3(0.25, 0.29, 0.35);
const vec3 sky_light = vec3(0.32, 0.39, 0.52);
const vec3 ground_light = vec3(0.40, 0.35, 0.29);

// The cloudless sky, for a direction whose upward part is `rise`.
vec3 sky_gradient(float rise) {
  float height = abs(rise);
  return mix(horizon_color, rise > 0.0 ? zenith_color : nadir_color, 1.12 * height / (height + 0.12));
}

// A filmic curve with a slight toe and a long shoulder, which also encodes for an sRGB screen.
vec3 tone_map(vec3 light) {
  vec3 lifted = light * (light * 1.1 + 1.0) * (light + 0.012) / (light + 0.03);
  return sqrt(lifted / (lifted + 0.82) * 1.04);
}
