#include "impactlab/robust/world.hpp"

#include <stdexcept>
#include <string>

#include "impactlab/robust/bullet/adapter.hpp"
#include "impactlab/robust/bullet/saved_state.hpp"
#include "impactlab/robust/bullet/scheduler.hpp"
#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/rays.hpp"

namespace impactlab::robust {
namespace {

void wake_all(detail::State& state) {
  for (int slot = 0; slot < std::ssize(state.bodies); ++slot) wake(state, slot);
}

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
  if (settings.teleport_speed != detail::infinity)
    require("teleport_speed", settings.teleport_speed);
  if (settings.ignored_margin != 0 && settings.ignored_margin != detail::infinity) {
    require("ignored_margin", settings.ignored_margin);
  }
  require("max_slices", settings.max_slices);
  require("max_direct_cost", settings.max_direct_cost);
  require("max_bounces", settings.max_bounces);
  require("max_fast_bodies", settings.max_fast_bodies);
  require("max_partners", settings.max_partners);
  require("max_impacts", settings.max_impacts);
}

}  // namespace

detail::AdapterOwner::AdapterOwner(const Fixes& fixes, int threads)
    : adapter_(std::make_unique<Adapter>(fixes, threads)) {}

detail::AdapterOwner::~AdapterOwner() = default;

World::World(const Fixes& fixes, int threads)
    : AdapterOwner(fixes, threads),
      btDiscreteDynamicsWorld(&adapter_->dispatcher, &adapter_->broadphase,
                              &adapter_->unused_solver, &adapter_->configuration) {
  adapter_->world = adapter_->constraints.world = this;
}

// Bullet's destructor removes the pairs, which is no reason to wake anything.
World::~World() {
  adapter_->state.fixes.careful_sleep = false;
}

const Fixes& World::fixes() const {
  return adapter_->state.fixes;
}

void World::set_fixes(const Fixes& fixes) {
  if (fixes == this->fixes()) return;
  if (fixes.exact_surfaces != this->fixes().exact_surfaces) adapter_->objects.forget_shapes();
  wake_all(adapter_->state);
  adapter_->state.fixes = fixes;
}

const Settings& World::settings() const {
  return adapter_->state.settings;
}

void World::set_settings(const Settings& settings) {
  check_settings(settings);
  if (settings == this->settings()) return;
  const Settings before = std::exchange(adapter_->state.settings, settings);
  if (settings.ignored_margin != before.ignored_margin) adapter_->objects.forget_shapes();
  if (settings.length_unit != before.length_unit) adapter_->objects.forget_all();
  wake_all(adapter_->state);
}

std::int64_t World::over_budget() const {
  return adapter_->state.over_budget;
}

const StageTimes& World::stage_times() const {
  return adapter_->times;
}

void World::set_material_rule(MaterialRule rule) {
  adapter_->materials.game_rule = std::move(rule);
}

void World::set_sticky_rule(MaterialRule rule) {
  adapter_->materials.sticky_rule = std::move(rule);
}

void World::set_diagnostics(DiagnosticsHook hook) {
  adapter_->reporter.set_hook(std::move(hook));
}

std::vector<std::byte> World::save_state() const {
  return detail::save_state(*adapter_, m_localTime);
}

bool World::restore_state(std::span<const std::byte> state) {
  return detail::restore_state(*adapter_, m_localTime, state);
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
  return adapter_->constraints.load(joint);
}

std::span<btTypedConstraint* const> World::broken_joints() const {
  return adapter_->constraints.take_broken();
}

int World::stepSimulation(btScalar time, int most_steps, btScalar fixed_step) {
  adapter_->constraints.begin_frame();
  adapter_->forces.begin_frame(time);
  adapter_->is_in_frame = true;
  const int steps = btDiscreteDynamicsWorld::stepSimulation(time, most_steps, fixed_step);
  adapter_->is_in_frame = false;
  return steps;
}

void World::addCollisionObject(btCollisionObject* object, int group, int mask) {
  btDiscreteDynamicsWorld::addCollisionObject(object, group, mask);
  adapter_->add(*object);
}

void World::removeCollisionObject(btCollisionObject* object) {
  if (btRigidBody::upcast(object) == nullptr) adapter_->remove(*object);
  btDiscreteDynamicsWorld::removeCollisionObject(object);
}

void World::removeRigidBody(btRigidBody* body) {
  adapter_->remove(*body);
  btDiscreteDynamicsWorld::removeRigidBody(body);
}

void World::addConstraint(btTypedConstraint* joint, bool disable_collisions) {
  if (adapter_->constraints.contains(*joint)) return;
  btDiscreteDynamicsWorld::addConstraint(joint, disable_collisions);
  adapter_->constraints.add(*joint, disable_collisions);
  adapter_->note_restructuring();
}

void World::removeConstraint(btTypedConstraint* joint) {
  btDiscreteDynamicsWorld::removeConstraint(joint);
  adapter_->constraints.remove(*joint);
  adapter_->note_restructuring();
}

void World::setGravity(const btVector3& gravity) {
  m_gravity = gravity;
  for (int i = 0; i < m_nonStaticRigidBodies.size(); ++i) {
    btRigidBody& body = *m_nonStaticRigidBodies[i];
    if ((body.getFlags() & BT_DISABLE_WORLD_GRAVITY) == 0) body.setGravity(gravity);
  }
}

void World::applyGravity() {
  if (!adapter_->is_in_frame) return btDiscreteDynamicsWorld::applyGravity();
  adapter_->forces.apply_gravity();
}

void World::clearForces() {
  if (!adapter_->is_in_frame) return btDiscreteDynamicsWorld::clearForces();
  adapter_->forces.clear();
}

void World::synchronizeMotionStates() {
  if (!adapter_->is_in_frame || !adapter_->forces.has_stepped() || m_synchronizeAllMotionStates) {
    return btDiscreteDynamicsWorld::synchronizeMotionStates();
  }
  // By number, since a motion state may add bodies.
  const std::vector<int>& active = adapter_->state.active;
  for (std::size_t i = 0; i < active.size(); ++i) {  // NOLINT(modernize-loop-convert)
    if (btRigidBody* body = adapter_->links[active[i]].body) synchronizeSingleMotionState(body);
  }
}

void World::updateAabbs() {
  adapter_->read();
}

void World::solveConstraints(btContactSolverInfo& /*info*/) {
  adapter_->solve();
}

void World::integrateTransforms(btScalar /*step*/) {
  adapter_->move();
}

void World::updateActivationState(btScalar /*step*/) {
  adapter_->let_sleep();
}

void World::rayTest(const btVector3& from, const btVector3& to, RayResultCallback& callback) const {
  if (fixes().exact_rays) {
    ray_test(*this, from, to, callback, settings().ignored_margin / settings().length_unit);
  } else {
    btDiscreteDynamicsWorld::rayTest(from, to, callback);
  }
}

void World::saveKinematicState(btScalar time) {
  adapter_->frame_time_left = time;
  adapter_->objects.read_motion_states();
}

// Bullet's order, except that bodies fall asleep before the actions, whose pushes then wake them.
void World::internalSingleStepSimulation(btScalar step) {
  if (m_internalPreTickCallback != nullptr) m_internalPreTickCallback(this, step);
  predictUnconstraintMotion(step);
  getDispatchInfo().m_timeStep = getSolverInfo().m_timeStep = step;
  getDispatchInfo().m_debugDraw = getDebugDrawer();
  createPredictiveContacts(step);

  adapter_->begin_step(step);
  performDiscreteCollisionDetection();
  calculateSimulationIslands();
  solveConstraints(getSolverInfo());
  integrateTransforms(step);
  updateActivationState(step);
  adapter_->end_motion();

  updateActions(step);
  adapter_->end_step();
  if (m_internalTickCallback != nullptr) m_internalTickCallback(this, step);
}

}  // namespace impactlab::robust
