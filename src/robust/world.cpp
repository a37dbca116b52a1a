#include "impactlab/robust/world.hpp"

#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>

#include <chrono>
#include <stdexcept>

#include "impactlab/robust/collision/broadphase.hpp"
#include "impactlab/robust/collision/narrowphase.hpp"
#include "impactlab/robust/continuous/continuous.hpp"
#include "impactlab/robust/core/bullet_parts.hpp"
#include "impactlab/robust/core/exchange.hpp"
#include "impactlab/robust/core/joints.hpp"
#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/rays.hpp"
#include "impactlab/robust/solver/solver.hpp"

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

}  // namespace

struct detail::Engine {
  Engine(const Fixes& fixes, int threads) : state(fixes, threads) {
    state.bullet_pairs = broadphase.getOverlappingPairCache();
  }

  void find_contacts(const btDiscreteDynamicsWorld& world, double time_left, Stopwatch& watch) {
    state.gravity = world.getGravity().length();
    state.bounce_speed = world.getSolverInfo().m_restitutionVelocityThreshold;
    state.impacts.clear();
    read_objects(state, time_left);
    read_joints(state);
    update_pairs(state, &dispatcher);
    watch.charge(times.broadphase);
    update_contacts(state);
    watch.charge(times.narrowphase);
  }

  void mark_stale() {
    broadphase.mark_stale();
    dispatcher.mark_stale();
  }

  State state;
  Solver solver;
  StageTimes times;
  double kinematic_time_left = 0;  ///< Until the end of this call of stepSimulation.
  std::unordered_map<const btTypedConstraint*, Joint*> joints;
  std::vector<btTypedConstraint*> broken;
  std::vector<Load> breaking_loads;

  btDefaultCollisionConfiguration configuration{small_pools()};
  ContactDispatcher dispatcher{&configuration, state};
  QueryBroadphase broadphase;
  btSequentialImpulseConstraintSolver unused_solver;
};

detail::EngineOwner::EngineOwner(const Fixes& fixes, int threads)
    : engine_(std::make_unique<Engine>(fixes, threads)) {}

detail::EngineOwner::~EngineOwner() = default;

World::World(const Fixes& fixes, int threads)
    : EngineOwner(fixes, threads),
      btDiscreteDynamicsWorld(&engine_->dispatcher, &engine_->broadphase, &engine_->unused_solver,
                              &engine_->configuration) {}

World::~World() = default;

const Fixes& World::fixes() const {
  return engine_->state.fixes;
}

void World::set_fixes(const Fixes& fixes) {
  detail::State& state = engine_->state;
  if (fixes == state.fixes) return;
  for (int slot = 0; slot < std::ssize(state.objects); ++slot) {
    if (fixes.exact_surfaces != state.fixes.exact_surfaces) state.objects[slot].seen.shape = {};
    wake(state, slot);
  }
  state.fixes = fixes;
}

const StageTimes& World::stage_times() const {
  return engine_->times;
}

void World::set_material_rule(MaterialRule rule) {
  engine_->state.material_rule = std::move(rule);
}

void World::set_portable_instructions(bool portable) {
  engine_->state.portable = portable;
}

void World::set_strength(btTypedConstraint& joint, const Strength& strength) {
  const auto entry = engine_->joints.find(&joint);
  if (entry == engine_->joints.end()) throw std::invalid_argument("the joint is not in this world");
  detail::Joint& own = *entry->second;
  const Strength before = own.effective_strength();
  own.strength = strength;
  if (strength.force < before.force || strength.torque < before.torque) {
    wake(engine_->state, own.a);
    wake(engine_->state, own.b);
  }
}

Load World::load(const btTypedConstraint& joint) const {
  if (const auto entry = engine_->joints.find(&joint); entry != engine_->joints.end()) {
    return entry->second->load();
  }
  const auto place = std::ranges::find(engine_->broken, &joint);
  if (place == engine_->broken.end()) return {};
  return engine_->breaking_loads[place - engine_->broken.begin()];
}

std::span<btTypedConstraint* const> World::broken_joints() const {
  return engine_->broken;
}

int World::stepSimulation(btScalar time, int most_steps, btScalar fixed_step) {
  engine_->broken.clear();
  engine_->breaking_loads.clear();
  return btDiscreteDynamicsWorld::stepSimulation(time, most_steps, fixed_step);
}

void World::addCollisionObject(btCollisionObject* object, int group, int mask) {
  btDiscreteDynamicsWorld::addCollisionObject(object, group, mask);
  add_object(engine_->state, *object);
}

void World::removeCollisionObject(btCollisionObject* object) {
  remove_object(engine_->state, *object);
  engine_->dispatcher.mark_stale();
  btDiscreteDynamicsWorld::removeCollisionObject(object);
}

void World::removeRigidBody(btRigidBody* body) {
  remove_object(engine_->state, *body);
  engine_->dispatcher.mark_stale();
  btDiscreteDynamicsWorld::removeRigidBody(body);
}

void World::addConstraint(btTypedConstraint* joint, bool disable_collisions) {
  if (engine_->joints.contains(joint)) return;
  btDiscreteDynamicsWorld::addConstraint(joint, disable_collisions);
  auto& own = engine_->state.joints.emplace_back(std::make_unique<detail::Joint>());
  own->constraint = joint;
  engine_->joints[joint] = own.get();
}

void World::removeConstraint(btTypedConstraint* joint) {
  btDiscreteDynamicsWorld::removeConstraint(joint);
  const auto entry = engine_->joints.extract(joint);
  if (entry.empty()) return;
  detail::State& state = engine_->state;
  if (state.fixes.careful_sleep) {
    wake(state, entry.mapped()->a);
    wake(state, entry.mapped()->b);
  }
  std::erase_if(state.joints, [&](const auto& own) { return own.get() == entry.mapped(); });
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
  detail::State& state = engine_->state;
  state.step = 0;
  Stopwatch watch;
  engine_->find_contacts(*this, 0, watch);
  write_objects(state);
  engine_->mark_stale();
}

void World::rayTest(const btVector3& from, const btVector3& to, RayResultCallback& callback) const {
  if (fixes().exact_rays) {
    ray_test(*this, from, to, callback);
  } else {
    btDiscreteDynamicsWorld::rayTest(from, to, callback);
  }
}

void World::saveKinematicState(btScalar time) {
  engine_->kinematic_time_left = time;
  read_motion_states(engine_->state);
}

void World::internalSingleStepSimulation(btScalar step) {
  if (m_internalPreTickCallback != nullptr) m_internalPreTickCallback(this, step);
  detail::Engine& engine = *engine_;
  detail::State& state = engine.state;
  getDispatchInfo().m_timeStep = getSolverInfo().m_timeStep = step;
  state.step = step;
  const bool is_last = engine.kinematic_time_left < 1.5 * step;
  engine.times = {};
  Stopwatch watch;
  engine.find_contacts(*this, is_last ? step : engine.kinematic_time_left, watch);
  engine.kinematic_time_left -= step;

  const bool moves = std::ranges::any_of(state.objects, &detail::Object::awake);
  if (moves) {
    engine.solver.run(state);
    finish_kinematic_step(state, is_last);
    watch.charge(engine.times.solver);
    resolve_impacts(state);
    watch.charge(engine.times.continuous);
  }
  write_objects(state);
  const std::vector<detail::Joint*> broken = write_joints(state);
  if (moves) update_sleep(state);
  for (const detail::Joint* joint : broken) {
    engine.broken.push_back(joint->constraint);
    engine.breaking_loads.push_back(joint->load());
    if (state.fixes.force_breaking) removeConstraint(engine.broken.back());
  }
  engine.mark_stale();
  watch.charge(engine.times.solver);

  updateActions(step);
  if (m_internalTickCallback != nullptr) m_internalTickCallback(this, step);
}

}  // namespace impactlab::robust
