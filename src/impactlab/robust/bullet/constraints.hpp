#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "impactlab/robust/bullet/constraint_rows.hpp"
#include "impactlab/robust/bullet/links.hpp"
#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/types.hpp"

class btDiscreteDynamicsWorld;

namespace impactlab::robust::detail {

/// Keeps the engine's joints and Bullet's constraints alike.
class Constraints {
 public:
  enum class Condition : char {
    whole,
    loose,  ///< Broken: disabled, and its bodies collide again, until the game enables it.
    gone,   ///< Broken and out of Bullet's list. The game may have deleted it.
  };

  struct Entry : Joint {
    Entry(btTypedConstraint& source, RowContext& context, bool no_collisions);

    btTypedConstraint& constraint;
    int type;
    bool disables_collisions;
    ConstraintRows rows;
    std::optional<Strength> given_strength;
    Condition condition = Condition::whole;
    bool is_attached = false;
    double still_time = infinity;  ///< Since the game last moved one of its anchors.
    bool is_dragged = false;       ///< It does so again and again.
  };

  Constraints(State& state, const Links& links)
      : state_(state), links_(links), context_{state.settings} {}

  btDiscreteDynamicsWorld* world = nullptr;

  bool contains(const btTypedConstraint& constraint) const;
  void add(btTypedConstraint& constraint, bool disables_collisions);
  void remove(const btTypedConstraint& constraint);
  /// Call before a body is removed.
  void release(int slot);

  void set_strength(const btTypedConstraint& constraint, const Strength& strength);
  Load load(const btTypedConstraint& constraint) const;

  /// Copies the game's changes, and wakes the bodies that they concern. `erp` is the world's.
  void read(double erp);
  /// Fills in Bullet's feedback, and disables the constraints that broke in the step.
  void write();
  /// Lets the bodies of those collide again.
  void free_broken();

  void begin_frame();
  /// Those that broke since, which from now on are out of the world.
  std::span<btTypedConstraint* const> take_broken();

  /// In the order of their adding.
  std::span<const std::unique_ptr<Entry>> entries() const { return ordered_; }
  /// Changes Bullet's side only.
  void set_condition(Entry& entry, Condition condition) const;

 private:
  void wake_bodies(const Entry& entry);
  void detach(Entry& entry);
  JointDefinition define(Entry& entry, int a, int b) const;
  bool is_unchanged(Entry& entry) const;
  void read(Entry& entry);
  bool write(Entry& entry) const;
  BreakingLoad strength_of(const Entry& entry) const;
  bool exceeds_impulse(const Entry& entry) const;

  State& state_;
  const Links& links_;
  RowContext context_;
  std::vector<std::unique_ptr<Entry>> ordered_;
  std::unordered_map<const btTypedConstraint*, Entry*> entries_;
  std::vector<btTypedConstraint*> broken_;
  std::vector<Load> breaking_loads_;
  std::size_t freed_ = 0;  ///< How many of `broken_` have been.
};

}  // namespace impactlab::robust::detail
