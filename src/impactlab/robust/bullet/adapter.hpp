#pragma once

#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include "impactlab/robust/bullet/broadphase.hpp"
#include "impactlab/robust/bullet/constraints.hpp"
#include "impactlab/robust/bullet/dispatcher.hpp"
#include "impactlab/robust/bullet/frame_forces.hpp"
#include "impactlab/robust/bullet/pair_cache.hpp"
#include "impactlab/robust/core/engine.hpp"

namespace impactlab::robust::detail {

/// The engine, and all that stands between it and Bullet. Each of Bullet's stages has its call
/// here, which first makes up for any that the game has skipped or outdated.
struct Adapter final : Host {
  Adapter(const Fixes& fixes, int threads);

  void add(btCollisionObject& object);
  void remove(const btCollisionObject& object);
  /// Call when objects or joints have come or gone.
  void note_restructuring();

  void begin_step(double length);
  /// These three also serve between steps.
  void read();
  void find_pairs();
  void find_contacts();
  void solve();
  void move();
  void let_sleep();
  void end_motion();
  /// After the game's actions.
  void end_step();
  bool is_stepping() const { return is_stepping_; }

  /// After the active bodies have been given new places and contacts.
  void publish();

  bool may_pair(int a, int b) const override;
  bool ignores(int a, int b) const override;
  bool watches(int slot) const override { return links[slot].is_watched; }
  Material material(int a, int b) const override { return materials.usual(a, b); }
  Surface surface(int a, int b, const Vec3& point, const Vec3& normal) const override {
    return materials.surface(a, b, point, normal);
  }
  bool accepts(int a, int b) override;
  bool permits(int pair) override;
  Review::Verdict review(const Review& contacts) override { return manifolds.review(contacts); }
  void pair_added(int pair) override { pairs.pair_added(pair); }
  void pair_removed(int pair) override;
  void woke(int slot) override { objects.woke(slot); }
  void fell_asleep(int slot) override { objects.fell_asleep(slot); }

  btDiscreteDynamicsWorld* world = nullptr;
  State state;
  Engine engine{state};
  Links links;
  Reporter reporter;
  Objects objects{state, links, reporter};
  FrameForces forces{state, links};
  Constraints constraints{state, links};
  Materials materials{state, links};
  Manifolds manifolds{state, links, materials};
  PairCache pairs{state, links, objects, manifolds};
  btDefaultCollisionConfiguration configuration;
  Dispatcher dispatcher;
  QueryBroadphase broadphase;
  btSequentialImpulseConstraintSolver unused_solver;

  StageTimes times;
  double frame_time_left = 0;  ///< Until the end of this call of `stepSimulation`.
  bool is_in_frame = false;

 private:
  enum class Progress : char { none, read, paired, touched, solved, moved };

  void check_world();
  void ensure_moved();
  bool is_last_of_frame() const { return frame_time_left < 1.5 * step_; }

  Progress progress_ = Progress::none;
  double step_ = 0;
  bool is_stepping_ = false;
  bool has_filter_callback_ = false;
  bool has_checked_algorithms_ = false;
  bool may_sleep_ = false;
};

}  // namespace impactlab::robust::detail
