#include "impactlab/robust/bullet/adapter.hpp"

#include <chrono>

namespace impactlab::robust::detail {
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

Adapter::Adapter(const Fixes& fixes, int threads)
    : state(*this, fixes, threads),
      configuration(small_pools()),
      dispatcher(&configuration, manifolds, &pairs, [this] { find_contacts(); }),
      broadphase(&pairs, links, objects, [this] { find_pairs(); }) {
  pairs.dispatcher = &dispatcher;
}

void Adapter::add(btCollisionObject& object) {
  objects.add(object);
  note_restructuring();
  reporter.report();
}

void Adapter::remove(const btCollisionObject& object) {
  const int slot = links.slot_of(object);
  if (slot < 0) return;
  constraints.release(slot);
  objects.remove(slot);
  note_restructuring();
}

void Adapter::note_restructuring() {
  if (progress_ < Progress::solved) progress_ = Progress::none;
  may_sleep_ = false;
}

void Adapter::check_world() {
  if (world->getConstraintSolver() != &unused_solver) reporter.note(Concern::own_solver);
  if (world->getBroadphase() != &broadphase) reporter.note(Concern::own_broadphase);
  if (world->getSolverInfo().m_globalCfm != 0) reporter.note(Concern::global_cfm);
  if (!std::exchange(has_checked_algorithms_, true) && dispatcher.has_own_algorithm()) {
    reporter.note(Concern::own_algorithm);
  }
}

void Adapter::begin_step(double length) {
  step_ = length;
  is_stepping_ = true;
  progress_ = Progress::none;
  times = {};
  forces.begin_step();
  check_world();
}

void Adapter::read() {
  constexpr btScalar usual_bounce_speed = 0.2F;
  if (progress_ >= Progress::solved) return;
  Stopwatch watch;
  const double unit = state.settings.length_unit;
  state.step = is_stepping_ ? step_ : 0;
  state.gravity = world->getGravity().length() * unit;
  state.bounce_speed = speed_setting(world->getSolverInfo().m_restitutionVelocityThreshold,
                                     usual_bounce_speed, unit);
  objects.read(is_last_of_frame() || !is_stepping_ ? state.step : frame_time_left,
               world->getForceUpdateAllAabbs());
  if (!is_stepping_) {
    objects.write_boxes();
    broadphase.note_moves(state.active);
  }
  progress_ = Progress::read;
  watch.charge(times.broadphase);
  reporter.report();
}

void Adapter::find_pairs() {
  if (progress_ >= Progress::solved) return;
  if (progress_ < Progress::read) read();
  Stopwatch watch;
  has_filter_callback_ = pairs.getOverlapFilterCallback() != nullptr;
  constraints.read(world->getSolverInfo().m_erp);
  // The last step's impacts end here.
  manifolds.resume();
  manifolds.pause();
  engine.find_pairs();
  manifolds.resume();
  progress_ = Progress::paired;
  watch.charge(times.broadphase);
}

void Adapter::find_contacts() {
  if (progress_ >= Progress::solved) return;
  if (progress_ < Progress::paired) find_pairs();
  Stopwatch watch;
  state.has_vetoes = dispatcher.has_near_callback();
  state.has_reviews = Manifolds::has_callbacks() || Materials::has_own_formulas();
  manifolds.begin_step();
  manifolds.pause();
  engine.find_contacts();
  manifolds.resume();
  progress_ = is_stepping_ ? Progress::touched : Progress::none;
  if (!is_stepping_) engine.finish_step();
  watch.charge(times.narrowphase);
}

void Adapter::solve() {
  if (!is_stepping_ || progress_ >= Progress::solved) return;
  if (progress_ < Progress::touched) find_contacts();
  Stopwatch watch;
  progress_ = Progress::solved;
  objects.read_late_pushes();
  manifolds.pause();
  engine.solve();
  watch.charge(times.solver);
  engine.resolve_impacts();
  watch.charge(times.continuous);
  engine.judge_rest(gDeactivationTime);
  engine.finish_step();
  may_sleep_ = true;
  constraints.write();
  manifolds.resume();
  // As in Bullet, callbacks see the velocities from before the contact.
  if (state.has_reviews) manifolds.refresh();
  objects.write_velocities();
  watch.charge(times.solver);
}

void Adapter::move() {
  if (!is_stepping_ || progress_ >= Progress::moved) return;
  if (progress_ < Progress::solved) {
    reporter.note(Concern::skipped_stage);
    solve();
  }
  Stopwatch watch;
  progress_ = Progress::moved;
  objects.write_poses(is_last_of_frame());
  broadphase.note_moves(state.active);
  watch.charge(times.solver);
}

void Adapter::ensure_moved() {
  if (progress_ == Progress::moved) return;
  reporter.note(Concern::skipped_stage);
  move();
}

void Adapter::let_sleep() {
  if (!is_stepping_) return;
  ensure_moved();
  if (may_sleep_) engine.let_sleep();
}

void Adapter::end_motion() {
  ensure_moved();
  frame_time_left -= step_;
  is_stepping_ = false;
  progress_ = Progress::none;
  constraints.free_broken();
  reporter.report();
}

void Adapter::end_step() {
  state.step = step_;
  objects.drop_holding_pushes();
  progress_ = Progress::none;
}

void Adapter::publish() {
  objects.write_boxes();
  broadphase.note_moves(state.active);
  manifolds.resume();
  if (Manifolds::has_callbacks()) manifolds.refresh();
  progress_ = Progress::none;
}

bool Adapter::may_pair(int a, int b) const {
  const Coating first = links.coating(a);
  const Coating second = links.coating(b);
  return has_filter_callback_ ||
         ((first.group & second.mask) != 0 && (second.group & first.mask) != 0);
}

bool Adapter::accepts(int a, int b) {
  return !has_filter_callback_ ||
         pairs.needsBroadphaseCollision(links[b].source->getBroadphaseHandle(),
                                        links[a].source->getBroadphaseHandle());
}

bool Adapter::ignores(int a, int b) const {
  const auto lists = [&](int slot, int other) {
    return state.bodies[slot].filters && !links[slot].source->checkCollideWith(links[other].source);
  };
  return lists(a, b) || lists(b, a);
}

bool Adapter::permits(int pair) {
  const btCollisionObject* first = links[state.pairs[pair].a].source;
  const btCollisionObject* second = links[state.pairs[pair].b].source;
  // Bullet's own near callback refuses two sleepers, though one may be about to wake.
  if (state.has_vetoes && (first->isActive() || second->isActive())) {
    return pairs.passes_near_callback(pair, world->getDispatchInfo());
  }
  return first->checkCollideWith(second) && second->checkCollideWith(first);
}

void Adapter::pair_removed(int pair) {
  manifolds.forget(pair);
  pairs.pair_removed(pair);
}

}  // namespace impactlab::robust::detail
