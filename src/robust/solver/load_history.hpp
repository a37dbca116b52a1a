#pragma once

#include <vector>

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

/// The impulses that a joint has carried during the last `load_window` seconds.
class LoadHistory {
 public:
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
  /// Of the last `duration` seconds.
  Sample total(double duration) const;

 private:
  std::vector<Sample> samples_;  ///< Oldest first; short ones are merged.
};

}  // namespace impactlab::robust::detail
