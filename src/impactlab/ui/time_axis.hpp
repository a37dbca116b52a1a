#pragma once

#include <algorithm>

namespace impactlab::ui {

/// Where simulated time lies along the timeline, from 0 to `span`.
struct TimeAxis {
  float left = 0;
  float width = 1;
  double span = 1;

  float x_of(double time) const {
    return left + width * static_cast<float>(std::clamp(time / span, 0.0, 1.0));
  }
  double time_at(float x) const { return std::clamp((x - left) / width * span, 0.0, span); }
};

}  // namespace impactlab::ui
