#include "impactlab/robust/world.hpp"

#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>

#include <chrono>
#include <stdexcept>

#include "impactlab/robust/bullet/constraints.hpp"
#include "impactlab/robust/bullet/convert.hpp"
#include "impactlab/robust/bullet/queries.hpp"
#include "impactlab/robust/bullet/scheduler.hpp"
#include "impactlab/robust/core/engine.hpp"
#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/rays.hpp"

namespace impactlab::robust {
namespace {

/// Bullet's pools serve only its queries here.
btDefaultCollisionConstructionInfo small_pools() {
  btDefaultCollisionConstructionInfo info;
  info.m_defaultMaxPersistentManifoldPoolSize = 64;
  info.m_defaultMaxCollisionAlgorithmPoolSize = 64;
  return info;
}

class Stopwatch {
 public:
  /// Adds the milliseconds since the last call.
  void charge(double& account) {
    const auto now = std::chrono::steady_clock::now();
    account += std::chrono::duration<double, std::milli>(now - last_).count();
    last_ = now;
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

void check_settings(const Settings& settings) {
  const auto require = [](const char* name, double value) {
    if (!(value > 0 && value < detail::infinity)) {
      throw std::invalid_argument(std::string("Settings::") + name +
                                  " must be positive and finite");
    }
  };
  require("length_unit", settings.length_unit);
  require("max_substep", settings.max_substep);
  require("contact_margin", settings.contact_margin);
  require("speculative_distance", settings.speculative_distance);
  require("slop", settings.slop);
  require("max_depenetration_speed", settings.max_depenetration_speed);
  require("iteration_tolerance", settings.iteration_tolerance);
  require("sleep_distance", settings.sleep_distance);
  require("sleep_time", settings.sleep_time);
  if (settings.limb_friction != 0) require("limb_friction", settings.limb_friction);
  if (settings.corner_radius != 0) require("corner_radius", settings.corner_radius);
  require("max_slices", settings.max_slices);
  require("max_direct_cost", settings.max_direct_cost);
  require("max_bounces", settings.max_bounces);
  require("max_fast_bodies", settings.max_fast_bodies);
  require("max_partners", settings.max_partners);
  require("max_impacts", settings.max_impacts);
}

}  // namespace

/// The engine, and all that stands between it and Bullet.
struct detail::Adapter {
  Adapter(const Fixes& fixes, int threads) : objects(fixes, threads) {
    objects.bullet_pairs = broadphase.getOverlappingPairCache();
    objects.dispatcher = &dispatcher;
  }

  void find_contacts(const btDiscreteDynamicsWorld& world, double time_left, Stopwatch& watch) {
    constexpr btScalar usual_bounce_speed = 0.2F;
    const double unit = state.settings.length_unit;
    state.gravity = world.getGravity().length() * unit;
    state.bounce_speed = speed_setting(world.getSolverInfo().m_restitutionVelocityThreshold,
                                       usual_bounce_speed, unit);
    objects.read(time_left, world.getForceUpdateAllAabbs());
    constraints.read();
    engine.find_pairs();
    watch.charge(times.broadphase);
    engine.find_contacts();
    watch.charge(times.narrowphase);
  }

  void finish() {
    engine.finish_step();
    broadphase.mark_stale();
    dispatcher.mark_stale();
  }

  void remove(const btCollisionObject& object) {
    const int slot = objects.slot_of(object);
    if (slot < 0) return;
    constraints.release(slot);
    objects.remove(slot);
    dispatcher.mark_stale();
  }

  void wake_all() {
    for (int slot = 0; slot < std::ssize(state.bodies); ++slot) wake(state, slot);
  }

  Objects objects;
  State& state = objects.state();
  Constraints constraints{state, objects};
  Engine engine{state};
  StageTimes times;
  double kinematic_time_left = 0;  ///< Until the end of this call of stepSimulation.
  std::vector<btTypedConstraint*> broken;
  std::vector<Load> breaking_loads;

  btDefaultCollisionConfiguration configuration{small_pools()};
  ContactDispatcher dispatcher{&configuration, state, objects};
  QueryBroadphase broadphase{objects};
  btSequentialImpulseConstraintSolver unused_solver;
};

detail::AdapterOwner::AdapterOwner(const Fixes& fixes, int threads)
    : adapter_(std::make_unique<Adapter>(fixes, threads)) {}

detail::AdapterOwner::~AdapterOwner() = default;

World::World(const Fixes& fixes, int threads)
    : AdapterOwner(fixes, threads),
      btDiscreteDynamicsWorld(&adapter_->dispatcher, &adapter_->broadphase,
                              &adapter_->unused_solver, &adapter_->configuration) {}

World::~World() = default;

const Fixes& World::fixes() const {
  return adapter_->state.fixes;
}

void World::set_fixes(const Fixes& fixes) {
  if (fixes == this->fixes()) return;
  if (fixes.exact_surfaces != this->fixes().exact_surfaces) adapter_->objects.forget_shapes();
  adapter_->wake_all();
  adapter_->state.fixes = fixes;
}

const Settings& World::settings() const {
  return adapter_->state.settings;
}

void World::set_settings(const Settings& settings) {
  check_settings(settings);
  if (settings == this->settings()) return;
  const Settings before = std::exchange(adapter_->state.settings, settings);
  if (settings.length_unit != before.length_unit) adapter_->objects.forget_all();
  adapter_->wake_all();
}

std::int64_t World::over_budget() const {
  return adapter_->state.over_budget;
}

const StageTimes& World::stage_times() const {
  return adapter_->times;
}

void World::set_material_rule(MaterialRule rule) {
  adapter_->objects.material_rule = std::move(rule);
}

void World::set_task_scheduler(btITaskScheduler* scheduler) {
  adapter_->state.workers.borrow(detail::threads_of(scheduler));
}

void World::set_portable_instructions(bool portable) {
  adapter_->state.portable = portable;
}

void World::set_strength(btTypedConstraint& joint, const Strength& strength) {
  if (!adapter_->constraints.contains(joint)) {
    throw std::invalid_argument("the joint is not in this world");
  }
  adapter_->constraints.set_strength(joint, strength);
}

Load World::load(const btTypedConstraint& joint) const {
  if (adapter_->constraints.contains(joint)) return adapter_->constraints.load(joint);
  const auto place = std::ranges::find(adapter_->broken, &joint);
  if (place == adapter_->broken.end()) return {};
  return adapter_->breaking_loads[place - adapter_->broken.begin()];
}

std::span<btTypedConstraint* const> World::broken_joints() const {
  return adapter_->broken;
}

int World::stepSimulation(btScalar time, int most_steps, btScalar fixed_step) {
  adapter_->broken.clear();
  adapter_->breaking_loads.clear();
  return btDiscreteDynamicsWorld::stepSimulation(time, most_steps, fixed_step);
}

void World::addCollisionObject(btCollisionObject* object, int group, int mask) {
  btDiscreteDynamicsWorld::addCollisionObject(object, group, mask);
  adapter_->objects.add(*object);
}

void World::removeCollisionObject(btCollisionObject* object) {
  adapter_->remove(*object);
  btDiscreteDynamicsWorld::removeCollisionObject(object);
}

void World::removeRigidBody(btRigidBody* body) {
  adapter_->remove(*body);
  btDiscreteDynamicsWorld::removeRigidBody(body);
}

void World::addConstraint(btTypedConstraint* joint, bool disable_collisions) {
  if (adapter_->constraints.contains(*joint)) return;
  btDiscreteDynamicsWorld::addConstraint(joint, disable_collisions);
  adapter_->constraints.add(*joint);
}

void World::removeConstraint(btTypedConstraint* joint) {
  btDiscreteDynamicsWorld::removeConstraint(joint);
  adapter_->constraints.remove(*joint);
}

void World::setGravity(const btVector3& gravity) {
  m_gravity = gravity;
  for (int i = 0; i < m_nonStaticRigidBodies.size(); ++i) {
    btRigidBody& body = *m_nonStaticRigidBodies[i];
    if ((body.getFlags() & BT_DISABLE_WORLD_GRAVITY) == 0) body.setGravity(gravity);
  }
}

// Gravity is kept out of the bodies' forces, so that any force there is the user's.
void World::applyGravity() {}

void World::performDiscreteCollisionDetection() {
  adapter_->state.step = 0;
  Stopwatch watch;
  adapter_->find_contacts(*this, 0, watch);
  adapter_->objects.write();
  adapter_->finish();
}

void World::rayTest(const btVector3& from, const btVector3& to, RayResultCallback& callback) const {
  if (fixes().exact_rays) {
    ray_test(*this, from, to, callback);
  } else {
    btDiscreteDynamicsWorld::rayTest(from, to, callback);
  }
}

void World::saveKinematicState(btScalar time) {
  adapter_->kinematic_time_left = time;
  adapter_->objects.read_motion_states();
}

void World::internalSingleStepSimulation(btScalar step) {
  if (m_internalPreTickCallback != nullptr) m_internalPreTickCallback(this, step);
  detail::Adapter& adapter = *adapter_;
  getDispatchInfo().m_timeStep = getSolverInfo().m_timeStep = step;
  adapter.state.step = step;
  const bool is_last = adapter.kinematic_time_left < 1.5 * step;
  adapter.times = {};
  Stopwatch watch;
  adapter.find_contacts(*this, is_last ? step : adapter.kinematic_time_left, watch);
  adapter.kinematic_time_left -= step;

  adapter.engine.solve();
  adapter.objects.finish_kinematic_step(is_last);
  watch.charge(adapter.times.solver);
  adapter.engine.resolve_impacts();
  watch.charge(adapter.times.continuous);

  adapter.objects.write();
  const std::vector<btTypedConstraint*> broken = adapter.constraints.write();
  adapter.engine.let_sleep(gDeactivationTime);
  for (btTypedConstraint* joint : broken) {
    adapter.broken.push_back(joint);
    adapter.breaking_loads.push_back(adapter.constraints.load(*joint));
    if (fixes().force_breaking) removeConstraint(joint);
  }
  adapter.finish();
  watch.charge(adapter.times.solver);

  updateActions(step);
  if (m_internalTickCallback != nullptr) m_internalTickCallback(this, step);
}

}  // namespace impactlab::robust
