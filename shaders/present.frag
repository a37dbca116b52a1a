// Copies the picture, in one of several ways.
#include "globals.glsl"

uniform sampler2D picture;
uniform sampler2D defocused;
uniform sampler2D bloom;
uniform float weight;
uniform float aperture;  // as in lens.frag

in vec2 uv;
out vec4 color;

vec3 tap(vec2 at) { return textureLod(picture, at, 0.0).rgb; }
float tone(vec2 at) { return dot(tap(at), vec3(0.3, 0.6, 0.1)); }

void main() {
#if defined(SMOOTH_EDGES)
  // Blurs along an edge and never across it, as FXAA does, in few taps: each one costs software
  // OpenGL some milliseconds.
  vec2 pixel = 1.0 / vec2(textureSize(picture, 0));
#if DETAIL
  float sw = tone(uv + vec2(-0.5, -0.5) * pixel);
  float se = tone(uv + vec2(0.5, -0.5) * pixel);
  float nw = tone(uv + vec2(-0.5, 0.5) * pixel);
  float ne = tone(uv + vec2(0.5, 0.5) * pixel);
  vec2 along = vec2(sw + se - nw - ne, se + ne - sw - nw);
#else
  // The four pixels of a quad each look past its nearest corner, and share what they see.
  float corner = tone(uv + (vec2(ivec2(gl_FragCoord.xy) & 1) - 0.5) * pixel);
  vec2 along = vec2(-dFdy(corner), dFdx(corner));
#endif
  float contrast = length(along);
  along *= clamp(contrast * 16.0 - 0.35, 0.0, 1.0) * 0.5 * pixel /
           (min(abs(along.x), abs(along.y)) + contrast * 0.35 + 1e-4);
  color = vec4((tap(uv + along) + tap(uv - along)) * 0.5, 1.0);
#elif defined(ACCUMULATE)
  // Passes are summed as light, so that a bright streak keeps its brightness.
  color = vec4(tap(uv) * tap(uv) * weight, 1.0);
#elif defined(DEVELOP)
  color = vec4(sqrt(tap(uv)), 1.0);
#elif defined(OVERLAY)
  color = textureLod(picture, uv, 0.0);
#elif defined(SHADE)
  // Evens out the noise of the occlusion.
  vec2 texel = 1.0 / vec2(textureSize(picture, 0));
  color = vec4(tap(uv + texel * vec2(1.2, 0.5)) + tap(uv + texel * vec2(-0.5, 1.2)) +
               tap(uv - texel * vec2(1.2, 0.5)) + tap(uv - texel * vec2(-0.5, 1.2)), 4.0) * 0.25;
#else
  color = vec4(tap(uv), 1.0);
#endif

#ifdef DEPTH_OF_FIELD
  vec4 soft = textureLod(defocused, uv, 0.0);
  color.rgb = mix(color.rgb, soft.rgb, smoothstep(0.4, 1.6, soft.a * aperture * picture_size.y));
#endif
#ifdef BLOOM
  vec3 light = color.rgb * color.rgb;
  color.rgb = sqrt(light + (1.0 - light) * min(textureLod(bloom, uv, 0.0).rgb * 0.13, 1.0));
#endif
#ifdef VIGNETTE
  vec2 off = uv - 0.5;
  color.rgb *= 1.0 - 0.42 * dot(off, off);
#endif
}
