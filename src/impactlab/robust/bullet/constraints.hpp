#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "impactlab/robust/bullet/constraint_rows.hpp"
#include "impactlab/robust/bullet/objects.hpp"

namespace impactlab::robust::detail {

/// Keeps the engine's joints and Bullet's constraints alike.
class Constraints {
 public:
  Constraints(State& state, const Objects& objects) : state_(state), objects_(objects) {}

  bool contains(const btTypedConstraint& constraint) const { return links_.contains(&constraint); }
  void add(btTypedConstraint& constraint);
  void remove(const btTypedConstraint& constraint);
  /// Call before a body is removed.
  void release(int slot);

  void set_strength(const btTypedConstraint& constraint, const Strength& strength);
  Load load(const btTypedConstraint& constraint) const;

  /// Copies the game's changes, and wakes the bodies that they concern.
  void read();
  /// Fills in Bullet's feedback, disables the constraints that broke in the step and returns them.
  std::vector<btTypedConstraint*> write();

 private:
  struct Link : Joint {
    Link(btTypedConstraint& source, const Settings& settings, std::mutex& mutex)
        : constraint(source), rows(source, *this, settings, mutex) {
      foreign = &rows;
    }

    btTypedConstraint& constraint;
    ConstraintRows rows;
    std::optional<Strength> given_strength;
    bool is_attached = false;
  };

  void wake_bodies(const Link& link);
  void detach(Link& link);
  bool is_unchanged(Link& link) const;
  void read(Link& link);
  BreakingLoad strength_of(const Link& link) const;
  bool exceeds_impulse(const Link& link) const;

  State& state_;
  const Objects& objects_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Link>> ordered_;
  std::unordered_map<const btTypedConstraint*, Link*> links_;
};

}  // namespace impactlab::robust::detail
