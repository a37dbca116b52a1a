#pragma once

#include <optional>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

/// Watches the bodies for faults and describes them in frames. It changes nothing that they do.
class Diagnostics {
 public:
  explicit Diagnostics(World& world) : world_(world) {}

  /// To be called right after a step, while Bullet's contacts name only bodies that exist.
  void observe(double step_length);

  /// Adds the bodies, their contacts and the metrics.
  void report(frame::Frame& frame) const;

  /// No frame is wanted before this time, so contacts need not be read until shortly before it.
  double unseen_until = 0;

 private:
  struct Record {
    float overlap = 0;
    float turn_rate = 0;
    double deep_for = 0;  ///< How long it has been too deep in something, in seconds.
    bool in_splinter = false;
    bool tunnelled = false;
    frame::BodyId inside = frame::no_body;  ///< The obstacle that its centre is in.
    glm::dvec3 entry{0};                    ///< The normal where it went in.
  };

  void read_contacts(double step_length);
  void track_tunnelling(const Entity& entity, Record& record) const;
  void add_body(const Entity& entity, frame::Frame& frame) const;

  World& world_;
  std::vector<Record> records_;  ///< By id.
  std::vector<frame::Contact> contacts_;
};

}  // namespace impactlab::sim
