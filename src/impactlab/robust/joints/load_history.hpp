#pragma once

#include <vector>

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

/// The public `load_window`.
inline constexpr double averaging_time = 1.0 / 30;

/// The impulses that a joint has carried during the last `averaging_time` seconds.
struct LoadHistory {
  /// The magnitudes are summed apart from the vectors, so that a load that turns is not lost.
  struct Sample {
    double duration = 0;
    Twist impulse;
    double linear = 0;
    double angular = 0;
    double strain = 0;  ///< The part of `linear` that can break the joint.

    void add(const Sample& other, double share);
  };

  void add(const Sample& sample);
  /// Forgets the last `duration` seconds, which are to be solved again.
  void rewind(double duration);
  /// Of the last `duration` seconds.
  Sample total(double duration) const;

  std::vector<Sample> samples;  ///< Oldest first; short ones are merged.
};

}  // namespace impactlab::robust::detail
