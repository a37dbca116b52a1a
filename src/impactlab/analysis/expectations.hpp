#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impactlab/frame/measure.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::analysis {

/// One of a scene's `[expect.NAME]` tables, and what a run has shown of it so far.
class Expectation {
 public:
  explicit Expectation(const scene::Expectation& declared);

  void observe(const frame::Frame& frame);

  const scene::Expectation& declared() const { return declared_; }
  std::string unit() const;
  /// Nothing until a frame within its span has had the quantity.
  std::optional<double> measured() const;
  bool met() const;

 private:
  scene::Expectation declared_;
  frame::Measure measure_;
  double kept_ = 0;
  int samples_ = 0;
};

/// The scene's expectations, each to be shown every frame of a run up to the scene's duration.
std::vector<Expectation> expectations_of(const scene::Scene& scene);

}  // namespace impactlab::analysis
