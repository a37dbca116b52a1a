#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace impactlab::scene {

struct Fields;

/// How far a kinematic body is from where the scene places it.
struct Offset {
  glm::dvec3 move{0};
  glm::dvec3 turn{0};  ///< Degrees, about the body's pivot.
};

struct Keyframe {
  enum class Easing : std::uint8_t { linear, smooth, in, out };

  double at = 0;
  Offset offset;
  Easing easing = Easing::smooth;
};

/// The path of a kinematic body, and the way in which Bullet is told of it.
struct Motion {
  enum class Playback : std::uint8_t { once, loop, back_and_forth };
  enum class Method : std::uint8_t { teleport, transform_only, both };

  std::vector<Keyframe> keyframes;
  Playback playback = Playback::once;
  double rate = 1;
  std::optional<double> manual;
  Method method = Method::both;
  std::optional<bool> may_sleep;
  std::optional<bool> refresh_box;

  /// The time of the last keyframe.
  double length() const;
  /// Where `playback` has got to among the keyframes after `elapsed` seconds.
  double playhead(double elapsed) const;
  Offset offset_at(double playhead) const;
};

void describe(Keyframe& keyframe, Fields& fields);
void describe(Motion& motion, Fields& fields);

}  // namespace impactlab::scene
