// Copies the picture, in one of several ways.
uniform sampler2D picture;
uniform float weight;

in vec2 uv;
out vec4 color;

vec3 tap(vec2 at) { return textureLod(picture, at, 0.0).rgb; }

void main() {
#if defined(SMOOTH_EDGES)
  // Blurs along an edge and never across it, as FXAA does, in few enough taps for software OpenGL.
  vec2 pixel = 1.0 / vec2(textureSize(picture, 0));
  vec3 centre = tap(uv);
  float sw = tap(uv + vec2(-0.5, -0.5) * pixel).g;
  float se = tap(uv + vec2(0.5, -0.5) * pixel).g;
  float nw = tap(uv + vec2(-0.5, 0.5) * pixel).g;
  float ne = tap(uv + vec2(0.5, 0.5) * pixel).g;
  vec2 along = vec2(sw + se - nw - ne, se + ne - sw - nw);
  float contrast = length(along);
  along = along / (min(abs(along.x), abs(along.y)) * 1.5 + contrast * 0.4 + 1e-4) * 0.6 * pixel;
  vec3 blurred = (tap(uv + along) + tap(uv - along)) * 0.5;
  color = vec4(mix(centre, blurred, clamp(contrast * 9.0 - 0.35, 0.0, 0.8)), 1.0);
#elif defined(ACCUMULATE)
  // Passes are summed as light, so that a bright streak keeps its brightness.
  color = vec4(tap(uv) * tap(uv) * weight, 1.0);
#elif defined(DEVELOP)
  color = vec4(sqrt(tap(uv)), 1.0);
#else
  color = vec4(tap(uv), 1.0);
#endif
}
