#pragma once

#include <unordered_map>

#include "impactlab/capture/clock.hpp"
#include "impactlab/capture/shapes.hpp"

class btCollisionObject;
class btTypedConstraint;

namespace impactlab::capture::detail {

/// Compares a world with what it last saw of it, and encodes the difference. The pointers that it
/// keeps are only compared, never followed, so the game may delete anything at any time.
class Observer {
 public:
  Observer(btDynamicsWorld& world, float unit)
      : world_(world), unit_(unit), clock_(world), shapes_(unit) {}

  void observe(float step_length, Encoder& changes, Encoder& motion);

  void name(const btCollisionObject& object, std::string_view name);
  void name(const btTypedConstraint& joint, std::string_view name);
  void reshaped(const btCollisionShape& shape);

  /// `no_id` unless the object was in the world when it was last observed.
  Id id_of(const btCollisionObject* object) const;
  /// The same, but also `no_id` if it will count as a new body.
  Id current_id(const btCollisionObject& object) const;
  bool has_dynamic_bodies() const;
  Clock& clock() { return clock_; }

 private:
  struct Track {
    const btCollisionObject* object = nullptr;
    int serial = 0;
    std::uint32_t seen = 0;     ///< The round in which it was last in the world.
    std::uint32_t settled = 0;  ///< And that in which it came to rest; 0 while it moves.
    int still_for = 0;
    bool is_new = true;
    bool is_stale = false;  ///< Its name has yet to be recorded.
    bool is_renamed = false;
    const btCollisionShape* shape = nullptr;
    Fingerprint print;
    Motion motion;
    Properties properties;
    std::vector<Id> ignored;
  };
  struct JointTrack {
    Constraint constraint;
    std::string name;
    std::uint32_t seen = 0;
    bool is_recorded = false;
    bool is_stale = false;
  };
  struct Name {
    int serial = 0;
    std::string text;
  };

  void observe_world(Encoder& changes);
  void match_objects(Encoder& changes);
  void observe_properties(Track& track, float step_length, Encoder& changes);
  bool observe_motion(Track& track, Encoder& changes) const;
  void observe_joints(float step_length, Encoder& changes);
  void observe_contacts(Encoder& changes, Encoder& motion) const;
  const Track* find(const btCollisionObject* object) const;

  btDynamicsWorld& world_;
  float unit_;
  Clock clock_;
  ShapeTable shapes_;
  World recorded_world_;
  std::uint32_t round_ = 0;

  std::unordered_map<const btCollisionObject*, Track> tracks_;
  std::vector<Track*> in_order_;  ///< Of the world's array.
  std::unordered_map<const btCollisionObject*, Name> names_;
  Id next_body_ = 0;

  /// The shape that was looked at last in this round, since neighbours tend to share theirs.
  const btCollisionShape* last_shape_ = nullptr;
  Fingerprint last_print_;
  std::unordered_map<const btCollisionShape*, Id> shapes_of_round_;

  std::unordered_map<const btTypedConstraint*, JointTrack> joints_;
  Id next_joint_ = 0;
  std::vector<Load> loads_;
};

}  // namespace impactlab::capture::detail
