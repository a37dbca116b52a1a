// Ambient occlusion from the depth buffer. It is drawn at half size, and multiplies the picture.
#include "globals.glsl"

uniform sampler2D depths;

in vec2 uv;
out vec4 color;

const int taps = 8;

vec2 centre() { return floor(uv * picture_size - 0.25) + 0.5; }

vec3 seen_at(vec2 pixel) {
  ivec2 texel = ivec2(clamp(pixel, vec2(0.0), picture_size - 1.0));
  vec2 slope = ((vec2(texel) + 0.5) / picture_size * 2.0 - 1.0) * vec2(half_width, half_height);
  return vec3(slope, 1.0) * linear_depth(texelFetch(depths, texel, 0).r);
}

// The shorter of the steps to the two neighbours, which is the one that stays on the surface.
vec3 tangent(vec3 here, vec2 way) {
  vec3 ahead = seen_at(centre() + way) - here;
  vec3 back = here - seen_at(centre() - way);
  bool use_ahead = back == vec3(0.0) || (ahead != vec3(0.0) && abs(ahead.z) < abs(back.z));
  return use_ahead ? ahead : back;
}

void main() {
  vec3 here = seen_at(centre());
  vec3 normal = normalize(cross(tangent(here, vec2(0.0, 1.0)), tangent(here, vec2(1.0, 0.0))));
  float reach = 0.2 * half_height * focus_distance;
  float pixels = min(reach / here.z / half_height * 0.5, 0.12) * picture_size.y;

  float chance = pixel_noise(gl_FragCoord.xy);
  float hidden = 0.0;
  for (int i = 0; i < taps; ++i) {
    float angle = tau * chance + 2.3999632 * float(i);
    float share = (float(i) + fract(chance * 7.0)) / float(taps);
    vec2 way = vec2(cos(angle), sin(angle)) * (1.5 + pixels * share * share);
    vec3 there = seen_at(centre() + way) - here;
    float range = length(there) + 1e-4 * here.z;
    hidden += saturate(dot(there, normal) / range - 0.12) * saturate(1.6 - range / reach);
  }
  float open = here.z > 0.2 * far_plane ? 1.0 : 1.0 - 0.85 * hidden / float(taps);
  color = vec4(vec3(open), 1.0);
}
