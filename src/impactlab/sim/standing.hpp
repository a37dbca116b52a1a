#pragma once

#include <LinearMath/btTransform.h>

#include <map>
#include <string>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/body.hpp"

namespace impactlab::sim {

class World;

/// Measures the share of each breakable body that still stands.
class Standing {
 public:
  explicit Standing(const World& world);

  /// To be called before anything can break, and at the end of every step.
  void note_new_bodies();
  void report(frame::Frame& frame) const;

 private:
  /// One copy of a breakable, as it began.
  struct Whole {
    double mass = 0;
    bool was_held = false;
    btTransform pose;                  ///< Of a bonded body's asset.
    std::vector<frame::BodyId> parts;  ///< Some may be gone.
  };

  double share_of(const Whole& whole) const;

  const World& world_;
  frame::BodyId next_id_ = 0;
  /// By the scene's body, in its order, and then by the copy's name.
  std::map<const scene::Body*, std::map<std::string, Whole>> wholes_;
};

}  // namespace impactlab::sim
