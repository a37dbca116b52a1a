#pragma once

#include <LinearMath/btTransform.h>

#include "impactlab/robust/bullet/shapes.hpp"
#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/types.hpp"

class btCollisionObject;
class btDispatcher;
class btOverlappingPairCache;
class btRigidBody;

namespace impactlab::robust::detail {

/// Keeps the engine's bodies and Bullet's objects alike. Bullet's stay the truth: they are read
/// before every step, and written after it.
class Objects : public Host {
 public:
  Objects(const Fixes& fixes, int threads) : state_(*this, fixes, threads) {}

  State& state() { return state_; }

  MaterialRule material_rule;
  btOverlappingPairCache* bullet_pairs = nullptr;  ///< For its filter, and to feed ghost objects.
  btDispatcher* dispatcher = nullptr;

  void add(btCollisionObject& source);
  void remove(int slot);
  /// The slot of an object, or -1 if it is not in this world.
  int slot_of(const btCollisionObject& source) const;
  btCollisionObject* source(int slot) const { return links_[slot].source; }

  /// Makes the next `read` look at an object even if it is static.
  void note_change(const btCollisionObject& source);
  /// Makes the next `read` take everything anew.
  void forget_shapes();
  void forget_all();

  /// Takes the poses that kinematic bodies are to reach from their motion states.
  void read_motion_states();
  /// Copies the game's changes. Kinematic bodies get `time_left` to reach their new poses.
  void read(double time_left, bool static_objects_too);
  /// Notes that kinematic bodies have moved through a step, which may be the last of Bullet's call.
  void finish_kinematic_step(bool is_last);
  void write();

  bool may_pair(int a, int b) const override;
  bool ignores(int a, int b) const override;
  bool watches(int slot) const override { return links_[slot].is_ghost; }
  Material material(int a, int b) const override;
  void pair_added(int a, int b) override;
  void pair_removed(int a, int b) override;
  void woke(int slot) override;
  void fell_asleep(int slot) override;

 private:
  /// An object, and what it held when we last looked.
  struct Link {
    btCollisionObject* source = nullptr;  ///< Null in a free slot.
    btRigidBody* body = nullptr;          ///< Null for ghosts and plain collision objects.
    bool is_ghost = false;
    ShapeSignature shape;
    btTransform transform = btTransform::getIdentity();
    btVector3 velocity{0, 0, 0};
    btVector3 spin{0, 0, 0};
    btVector3 gravity{0, 0, 0};
    btScalar inverse_mass = 0;
    btTransform motion_state = btTransform::getIdentity();
  };

  /// What reading an object asks for, beyond its own body.
  enum class Request : char { none, wake, sleep };

  double unit() const { return state_.settings.length_unit; }
  void teleport(int slot, const btTransform& transform);
  void read_mass_and_forces(int slot);
  Request read_dynamic(int slot);
  void read_kinematic(int slot, double time_left);
  Request read_object(int slot, double time_left);
  void build_colliders(const std::vector<int>& slots);
  void write_object(int slot);

  State state_;
  std::vector<Link> links_;       ///< By slot.
  std::vector<char> may_change_;  ///< By slot: not static, or noted as changed.
};

}  // namespace impactlab::robust::detail
