// What every shader knows of the picture. src/impactlab/render/globals.hpp has the same layout.
layout(std140) uniform Globals {
  mat4 view_projection;
  mat4 to_shadow;  // from the world to the inner shadow map, -1 to 1 on each axis
  vec3 eye;
  float haze_distance;
  vec3 right;
  float half_width;  // of the picture, one metre in front of the eye
  vec3 up;
  float half_height;
  vec3 forward;
  float focus_distance;
  vec3 sun;            // the direction towards it
  float shadow_texel;  // of the inner map, in metres
  vec2 picture_size;
  float near_plane;
  float far_plane;
  vec3 flash_position;
  float flash_size;
  vec3 flash_color;
  float noise_phase;  // differs between the passes that are averaged
  // Colours of light are linear, and include the exposure.
  vec3 sun_color;
  float clouds;  // the share of the sky that they cover
  vec3 zenith_color;
  float floor_level;  // the height of the ground; far below if there is none
  vec3 horizon_color;
  float lamps_on;  // how brightly a place's lamps and windows shine
  vec3 glow_color;  // what the horizon gains towards the sun
  float skyline;    // the sine of the angle up to which scenery hides the sky
  vec3 sky_light;
  float time;  // simulated seconds
  vec3 ground_light;
  float exposure;
  vec4 lamps[24];  // three to a lamp, as in src/impactlab/render/globals.hpp
};

const float tau = 6.2831853;

float saturate(float x) { return clamp(x, 0.0, 1.0); }

vec3 rotate(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

// From a depth buffer's value to metres in front of the eye.
float linear_depth(float stored) {
  return near_plane * far_plane / (near_plane + (1.0 - stored) * (far_plane - near_plane));
}

// The circle of confusion at such a value: 0 in focus, 1 at infinity. What lies about the subject is
// kept sharper than a real lens would.
float confusion(float stored) {
  return saturate((abs(1.0 - focus_distance / linear_depth(stored)) - 0.36) / 0.64);
}

// 0 to 1, spread evenly over any few neighbouring pixels: a lattice on the plastic number.
float pixel_noise(vec2 pixel) { return fract(dot(pixel, vec2(0.7548777, 0.5698403)) + noise_phase); }

// Point i of a sunflower spiral that fills the unit disc, turned by a unit complex number.
vec2 spiral(int i, int count, vec2 turn) {
  float angle = 2.3999632 * float(i);
  vec2 p = sqrt((float(i) + 0.5) / float(count)) * vec2(cos(angle), sin(angle));
  return vec2(p.x * turn.x - p.y * turn.y, p.x * turn.y + p.y * turn.x);
}

// The corner, -1 to 1, of vertex `index` in a run of quads of six vertices each.
vec2 quad_corner(int index) {
  int corner = index % 6;
  return vec2((0x16 >> corner) & 1, (0x34 >> corner) & 1) * 2.0 - 1.0;
}

// The gap between the flat layers of the ground, which the depth buffer must tell apart.
float layer_height() { return 0.0005 + 1e-4 * focus_distance; }
