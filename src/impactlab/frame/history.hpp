#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <limits>

namespace impactlab::frame {

/// A time, place or speed that there is none of.
inline constexpr float not_yet = std::numeric_limits<float>::quiet_NaN();

/// What has happened to a body so far. Frames carry it, so that any one of them can be measured.
struct History {
  float rest_time = not_yet;  ///< Since when it has been still.
  float first_hit_time = not_yet;
  glm::vec3 first_hit_point{not_yet};
  float first_hit_speed = not_yet;  ///< Along the normal, m/s.
  std::int32_t bounces = -1;        ///< Negative if nobody counted.
};

}  // namespace impactlab::frame
