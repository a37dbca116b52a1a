// The steps of depth of field and bloom, which work on small copies of the picture.
#include "globals.glsl"

uniform sampler2D picture;
uniform sampler2D depths;
uniform float aperture;  // the radius of the blur at infinity, as a share of the picture's height

in vec2 uv;
out vec4 color;

vec4 tap(vec2 at) { return textureLod(picture, at, 0.0); }

void main() {
  vec2 texel = 1.0 / vec2(textureSize(picture, 0));
#if defined(DEFOCUS)
  // Halves the picture, with the circle of confusion in alpha.
  color = vec4(tap(uv).rgb, confusion(textureLod(depths, uv, 0.0).r));
#elif defined(GATHER)
  const int taps = 14;
  vec4 centre = tap(uv);
  vec2 radius = aperture * centre.a * vec2(half_height / half_width, 1.0);
  vec4 sum = vec4(centre.rgb * centre.rgb, 1.0);
  for (int i = 0; i < taps; ++i) {
    vec4 other = tap(uv + spiral(i, taps, vec2(1.0, 0.0)) * radius);
    // What is sharper does not spread this far.
    sum += vec4(other.rgb * other.rgb, 1.0) * saturate(3.0 * other.a / (centre.a + 1e-3) - 1.5);
  }
  color = vec4(sqrt(sum.rgb / sum.a), centre.a);
#elif defined(HIGHLIGHTS)
  // Undoes the shoulder of the tone curve, roughly, and keeps what was brighter than daylight.
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 4; ++i) {
    vec3 shown = tap(uv + (vec2(i & 1, i >> 1) * 2.0 - 1.0) * texel).rgb;
    shown *= shown;
    float peak = max(shown.r, max(shown.g, shown.b));
    sum += shown * shown * smoothstep(0.72, 1.0, peak);
  }
  color = vec4(sum * 0.25, 1.0);
#else
  // A tent filter, on the way down the chain of sizes and up again.
  color = (tap(uv + texel * vec2(0.9, 0.4)) + tap(uv + texel * vec2(-0.4, 0.9)) +
           tap(uv - texel * vec2(0.9, 0.4)) + tap(uv - texel * vec2(-0.4, 0.9))) * 0.25;
#endif
}
