#pragma once

#include <memory>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/sim/contact_reader.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

/// Watches the bodies for faults and describes them in frames. It changes nothing that they do.
class Diagnostics {
 public:
  explicit Diagnostics(World& world) : world_(world) {}

  /// To be called right after a step, while Bullet's contacts name only bodies that exist.
  void observe(double step_length);

  /// Adds the bodies, their contacts and the metrics.
  void report(frame::Frame& frame);

  /// No frame is wanted before this time, so contacts need not be read until shortly before it.
  double unseen_until = 0;

 private:
  struct Record {
    ContactReader::Depth depth;
    float turn_rate = 0;
    double deep_for = 0;  ///< How long it has been too deep in something, in seconds.
    bool tunnelled = false;
    frame::BodyId inside = frame::no_body;  ///< The obstacle that its centre is in.
    glm::dvec3 entry{0};                    ///< The normal where it went in.
  };

  /// What a dynamic body adds to the metrics.
  struct Share {
    glm::dvec3 momentum;
    glm::dvec3 angular_momentum;
    double kinetic_energy;
    double potential_energy;
    frame::BodyId id;
    float overlap;
    float speed;
    bool awake;
    bool tunnelled;
    bool embedded;
    bool splinter;
    bool stuck;

    void add_to(frame::Metrics& metrics) const;
  };

  void refuse_overflow() const;
  void read_contacts(double step_length);
  void track_tunnelling(Entity& entity);
  /// Also appends a dynamic body's share.
  frame::Body describe(const Entity& entity, std::vector<Share>& shares) const;
  void renew_backdrop();

  World& world_;
  std::vector<Record> records_;  ///< By id.
  ContactReader contacts_;
  Drift drift_;
  std::shared_ptr<const frame::Backdrop> backdrop_;
  std::vector<Share> backdrop_shares_;  ///< In order of id.
};

}  // namespace impactlab::sim
