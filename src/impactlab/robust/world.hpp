#pragma once

#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "impactlab/robust/diagnostics.hpp"
#include "impactlab/robust/fixes.hpp"
#include "impactlab/robust/settings.hpp"
#include "impactlab/robust/types.hpp"

class btITaskScheduler;

namespace impactlab::robust {

namespace detail {

struct Adapter;

/// A base class, so that what Bullet's world points to is made before it and outlives it.
class AdapterOwner {
 public:
  AdapterOwner(const Fixes& fixes, int threads);
  ~AdapterOwner();
  AdapterOwner(const AdapterOwner&) = delete;
  AdapterOwner& operator=(const AdapterOwner&) = delete;

 protected:
  std::unique_ptr<Adapter> adapter_;
};

}  // namespace detail

/// A Bullet world with the cures built in. It owns its configuration, dispatcher, broadphase and
/// solver; bodies, shapes and joints stay the caller's, as in any Bullet world.
///
/// After a step the dispatcher's manifolds hold the contacts: the distance between the drawn
/// surfaces and the impulse of the whole step, impacts within the step included. A point that has
/// pushed has a negative distance.
class World : private detail::AdapterOwner, public btDiscreteDynamicsWorld {
 public:
  /// `threads` is the most that a step may use, or 0 for all cores. Results do not depend on it.
  /// Built without oneTBB, the world has no threads of its own: see `set_task_scheduler`.
  explicit World(const Fixes& fixes = {}, int threads = 0);
  ~World() override;

  const Fixes& fixes() const;
  void set_fixes(const Fixes& fixes);

  const Settings& settings() const;
  /// Throws std::invalid_argument, and changes nothing, if a value is out of its range.
  void set_settings(const Settings& settings);

  /// How often an island has run into one of the budgets of `Settings`, since the world was made.
  std::int64_t over_budget() const;

  /// Of the last step.
  const StageTimes& stage_times() const;

  /// Lets `rule` change the material of any pair, in every step that the pair is near. It is given
  /// the usual combination, and may be called from several threads at once.
  void set_material_rule(MaterialRule rule);

  /// The joint must be in the world. Once its load exceeds `strength` it is disabled and removed
  /// from the world, but not deleted.
  void set_strength(btTypedConstraint& joint, const Strength& strength);

  /// What the joint applies to its body A, averaged over the last `load_window` seconds. A joint
  /// that broke in the last step reports the load that broke it.
  Load load(const btTypedConstraint& joint) const;

  /// The joints that broke in the last call of `stepSimulation`. One that broke at Bullet's own
  /// threshold stays in the world, disabled, until it is named here.
  std::span<btTypedConstraint* const> broken_joints() const;

  /// `hook` is told, once for each kind, of what the world cannot run as Bullet's own would. It is
  /// called on the stepping thread, and may be empty. The first one is `print_diagnostic`.
  void set_diagnostics(DiagnosticsHook hook);

  /// All that moves: poses, velocities, forces, contacts, sleep and the condition of the joints.
  /// What the game sets, from masses to motors, and what its actions hold, is the game's to save.
  std::vector<std::byte> save_state() const;

  /// Brings back a state, so that the next steps give the same bits as they did after saving it.
  /// The world must have objects and joints of the same shapes and types, added in the same order,
  /// and a joint that has broken since must still exist. Returns false, and changes nothing, if the
  /// state is damaged or does not match, or if the world is in the middle of a step.
  [[nodiscard]] bool restore_state(std::span<const std::byte> state);

  /// Runs the world's loops on the game's threads, however many those are, and null on its own
  /// again. Results do not depend on it. The scheduler need not be Bullet's current one, and is
  /// never called from within one of its tasks. It must outlive its use.
  void set_task_scheduler(btITaskScheduler* scheduler);

  /// Runs the solver's plain kernels, which use no vector library. Slower, with the same results.
  void set_portable_instructions(bool portable);

  /// As Bullet's, but by default it takes up to 8 steps, so that slow frames lose no time. Through
  /// a pointer to one of Bullet's classes, C++ uses that class's default of 1.
  int stepSimulation(btScalar time, int most_steps = 8,
                     btScalar fixed_step = btScalar{1} / 60) override;
  void addCollisionObject(btCollisionObject* object, int group = btBroadphaseProxy::StaticFilter,
                          int mask = btBroadphaseProxy::AllFilter ^
                                     btBroadphaseProxy::StaticFilter) override;
  void removeCollisionObject(btCollisionObject* object) override;
  void removeRigidBody(btRigidBody* body) override;
  void addConstraint(btTypedConstraint* joint, bool disable_collisions = false) override;
  void removeConstraint(btTypedConstraint* joint) override;
  void setGravity(const btVector3& gravity) override;
  void applyGravity() override;
  void clearForces() override;
  void synchronizeMotionStates() override;
  void updateAabbs() override;
  void solveConstraints(btContactSolverInfo& info) override;
  void rayTest(const btVector3& from, const btVector3& to,
               RayResultCallback& callback) const override;

 protected:
  void saveKinematicState(btScalar time) override;
  void internalSingleStepSimulation(btScalar step) override;
  void integrateTransforms(btScalar step) override;
  void updateActivationState(btScalar step) override;
  // These three have nothing to do here. Like the others, they are called once in each step.
  void predictUnconstraintMotion(btScalar /*step*/) override {}
  void createPredictiveContacts(btScalar /*step*/) override {}
  void calculateSimulationIslands() override {}

 private:
  friend class StickyLinks;

  void set_sticky_rule(MaterialRule rule);
};

}  // namespace impactlab::robust
