#pragma once

#include <glm/gtc/quaternion.hpp>

#include <vector>

#include "impactlab/frame/body.hpp"

namespace impactlab::exchange::gltf {

template <class Value>
struct Key {
  double time = 0;
  Value value;
};

/// A body at one moment.
struct Sample {
  double time = 0;
  glm::dvec3 position{0};
  glm::dquat orientation{1, 0, 0, 0};
  glm::dvec3 center{0};  ///< Of mass, in its own frame: the point that flies straight.
  glm::dvec3 spin{0};    ///< Since the sample before, rad/s.
};

/// Turns the samples of one body into the keys of its translation and its rotation, so that no
/// point of it is ever a millimetre from its path.
class PoseKeys {
 public:
  /// With an `interval`, only the poses at its multiples count, unless the body spins fast.
  explicit PoseKeys(double interval) : interval_(interval) {}

  /// In order of time. `reach` is how far its farthest point is from its origin.
  void add(const Sample& sample, double reach);
  /// Settles the last keys. A channel that never changes is left with one.
  void finish();

  bool empty() const { return translations.empty(); }

  std::vector<Key<glm::vec3>> translations;
  std::vector<Key<glm::quat>> rotations;

 private:
  void close_interval(const Sample& end);
  void follow(const Sample& to);
  void push(const Sample& sample);
  void thin(bool to_the_end);

  double interval_;
  double reach_ = 0;
  Sample last_;                  ///< The last that counted.
  std::vector<Sample> waiting_;  ///< Those since then.
  // The keys before these are settled; those after them are every pose so far.
  std::size_t open_translation_ = 0;
  std::size_t open_rotation_ = 0;
  std::size_t pushes_until_thinning_ = 0;
};

}  // namespace impactlab::exchange::gltf
