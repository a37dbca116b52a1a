#include "globals.glsl"
#include "shadow.glsl"

// Laid out as Puff in src/impactlab/render/particles.hpp.
uniform samplerBuffer records;

out vec2 corner;
out vec2 billow_uv;
out vec3 ambient;
out vec3 sunshine;
out float wall_nearness;  // the reciprocal of the depth at which the ray crosses the wall's plane
flat out vec4 look;       // opacity, heat, glare, and the share of the haze
flat out vec3 tint;
flat out vec2 extent;     // the distance in front of the eye, and the radius
flat out vec2 sun_in_billows;

void main() {
  int first = gl_VertexID / 6 * 5;
  vec4 ball = texelFetch(records, first);
  vec4 pattern = texelFetch(records, first + 3);
  vec4 wall = texelFetch(records, first + 4);
  look = texelFetch(records, first + 1);
  tint = texelFetch(records, first + 2).rgb;
  corner = quad_corner(gl_VertexID);
  vec2 turn = vec2(cos(pattern.z), sin(pattern.z));
  mat2 spin = mat2(turn.x, turn.y, -turn.y, turn.x);
  billow_uv = pattern.xy + spin * corner * pattern.w;
  sun_in_billows = spin * vec2(dot(sun, right), dot(sun, up));
  extent = vec2(dot(ball.xyz - eye, forward), ball.w);
  // Smoke thins out as the camera enters it.
  look.x *= saturate(extent.x / ball.w - 0.8);
  look.w = extent.x / (extent.x + haze_distance);

  vec3 outward = corner.x * right + corner.y * up;
  vec3 world = ball.xyz + outward * ball.w;
  wall_nearness = wall.w > 0.0 ? dot(wall.xyz, world - eye) / (wall.w * extent.x) : 1e6;

  vec3 inside = ball.xyz + (outward * 0.4 + vec3(0.0, 0.45, 0.0)) * ball.w;
  float lit = (sunlight_at(inside) + sunlight_at(ball.xyz + 0.5 * ball.w * sun)) * 0.5;
  // Dust scatters forwards, so it shines against the sun.
  float against = saturate(dot(normalize(world - eye), sun));
  sunshine = sun_color * (0.12 + 0.88 * lit) * (0.62 + 0.3 * dot(outward, sun) + 0.7 * against * against);
  vec3 to_flash = flash_position - inside;
  ambient = mix(ground_light, sky_light, 0.65 + 0.3 * outward.y);
  if (flash_size > 0.0) ambient += 0.5 * flash_color / (1.0 + dot(to_flash, to_flash) / (flash_size * flash_size));
  for (int i = 0; i < LAMPS; ++i) {
    vec3 way = lamps[3 * i].xyz - inside;
    float beam = saturate((lamps[3 * i + 1].w - dot(normalize(way), lamps[3 * i + 2].xyz)) * lamps[3 * i + 2].w);
    ambient += 0.5 * lamps[3 * i + 1].rgb * beam * beam / (dot(way, way) + 1.0);
  }
  gl_Position = view_projection * vec4(world, 1.0);
}
