#pragma once

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include "impactlab/audio/signal.hpp"

namespace impactlab::audio {

inline constexpr float speed_of_sound = 343;  // m/s

/// A pair of ears at the camera.
struct Listener {
  glm::vec3 position{0};
  glm::vec3 right{1, 0, 0};

  float distance_to(const glm::vec3& source) const { return glm::distance(source, position); }

  /// The simulated time at which a sound gets here.
  double arrival(double time, const glm::vec3& source) const {
    return time + distance_to(source) / speed_of_sound;
  }

  /// 1 at 2 m, and in inverse proportion to the distance far away.
  float attenuation(const glm::vec3& source) const { return 4 / (2 + distance_to(source)); }

  /// The frequency above which the air has swallowed a sound, Hz.
  float clarity(const glm::vec3& source) const { return 24'000 / (1 + distance_to(source) / 40); }

  /// For each ear, with the same power from every side. A picture spans a narrow angle, so the
  /// sides are spread: 45° off the middle is as far as they go.
  Sample gains(const glm::vec3& source) const {
    const float sine = glm::dot(source - position, right) / std::max(distance_to(source), 0.01F);
    const float side = 0.8F * std::clamp(sine * std::numbers::sqrt2_v<float>, -1.0F, 1.0F);
    const float angle = (1 + side) * two_pi / 8;
    return attenuation(source) * Sample(std::cos(angle), std::sin(angle));
  }
};

}  // namespace impactlab::audio
