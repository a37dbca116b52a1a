#include "impactlab/robust/continuous/impact_solver.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include "impactlab/robust/continuous/sweep.hpp"
#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/solver/squeeze.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr std::size_t most_touching_members = 12;
constexpr std::size_t most_jointed_members = 256;
/// Bouncy neighbours pass a blow on one by one, as in Newton's cradle, until a body has had this
/// many in a step. Then they take it together, or a light body between two heavy ones would never
/// be done.
constexpr int most_single_blows = 6;
constexpr double impact_compliance = 1e-6;
constexpr double least_speed = 1e-5;

}  // namespace

ImpactSolver::ImpactSolver(State& state, std::vector<Track>& tracks)
    : state_(state), tracks_(tracks) {
  if (!state.joints.empty()) joints_of_.resize(state.objects.size());
  for (const auto& joint : state.joints) {
    for (const int slot : {joint->a, joint->b}) {
      if (joint->is_active && slot >= 0) joints_of_[slot].push_back(joint.get());
    }
  }
}

Side ImpactSolver::side_of(int slot) const {
  if (tracks_[slot].member >= 0) return members_[tracks_[slot].member].side;
  const Object& object = state_.objects[slot];
  if (!object.awake) return {.pose = object.pose};
  const Pose pose = object.path.pose_at(time_);
  return {-1, pose, object.path.velocity_at(time_, object.inertia, pose.basis)};
}

void ImpactSolver::enrol(int slot) {
  if (slot < 0 || tracks_[slot].member >= 0 || !tracks_[slot].is_dynamic) return;
  const Object& object = state_.objects[slot];
  const Quat rotation = normalize(object.path.tumble.at(time_ - object.path.start));
  const Pose pose{mat3_cast(rotation), object.path.position_at(time_)};
  const Twist velocity = object.path.velocity_at(time_, object.inertia, pose.basis);
  tracks_[slot].member = static_cast<int>(members_.size());
  members_.push_back({slot, {tracks_[slot].member, pose, velocity}, rotation});
  solver_.members.push_back({object.mass, sqrt(object.inverse_mass),
                             object.inverse_inertia_root(pose.basis, object.inertia.inverse),
                             velocity});
}

std::span<Manifold> ImpactSolver::find_manifolds(int a, int b, double margin, GapCache cache) {
  const Object& first = state_.objects[a];
  const Object& second = state_.objects[b];
  const auto pose_of = [&](int slot) {
    const int member = tracks_[slot].member;
    return member >= 0 ? members_[member].side.pose
                       : pose_at(state_.objects[slot], time_, infinity);
  };
  const double tolerance = overlap_tolerance(half_thickness(first, second));
  ++work_;
  return finder_.find(*first.collider, *second.collider,
                      {.b_in_a = pose_of(b).seen_from(pose_of(a)),
                       .margin = margin,
                       .tolerance = tolerance,
                       .shallow = tolerance,
                       .smooth_meshes = state_.fixes.smooth_meshes},
                      cache);
}

bool ImpactSolver::add_touches(int a, int b, bool is_the_impact, const GapCache& hint) {
  const double tolerance = overlap_tolerance(half_thickness(state_.objects[a], state_.objects[b]));
  const std::span<Manifold> manifolds =
      find_manifolds(a, b, tolerance * (is_the_impact ? 3 : 0.5), hint);
  if (manifolds.empty()) return false;
  float nearest = std::numeric_limits<float>::max();
  for (const Manifold& manifold : manifolds) {
    for (const ContactPoint& point : manifold.points())
      nearest = std::min(nearest, point.separation);
  }
  const PairMaterial material = state_.material(state_.objects[a], state_.objects[b]);
  for (Manifold& manifold : manifolds) {
    for (ContactPoint& point : manifold.points()) {
      point.deferred = point.separation > std::max(nearest, 0.0F) + tolerance / 2;
    }
    if (std::ranges::all_of(manifold.points(), &ContactPoint::deferred)) continue;
    Touch& touch = touches_.emplace_back(Touch{a, b, material, manifold});
    touch.material.sticky = material.sticky && is_the_impact;
  }
  return true;
}

void ImpactSolver::add_neighbours(int member, std::pair<int, int> struck, bool spread) {
  const int slot = members_[member].slot;
  const Object& object = state_.objects[slot];
  if (is_jointed(slot)) {
    for (Joint* joint : joints_of_[slot]) {
      const int other = joint->a == slot ? joint->b : joint->a;
      const int place = other < 0 ? -1 : tracks_[other].member;
      if (joint->is_broken || (place >= 0 && place < member)) continue;
      if (place < 0 && members_.size() >= most_jointed_members) continue;
      enrol(other);
      joints_.push_back(joint);
    }
  }
  const Box box =
      object.collider->box_at(members_[member].side.pose).grown(state_.contact_margin());
  state_.tree.query(box, [&](int other) {
    const Track& track = tracks_[other];
    if (track.member >= 0 && track.member <= member) return;
    const bool is_new = track.is_dynamic && track.member < 0;
    if (is_new && (!spread || members_.size() >= most_touching_members ||
                   (track.is_crowded && tracks_[slot].is_crowded))) {
      return;
    }
    const Object& neighbour = state_.objects[other];
    if (neighbour.source == nullptr) return;
    const std::pair<int, int> pair = state_.ordered(slot, other);
    const Box around =
        Box{}.joined(neighbour.path.position_at(time_)).grown(neighbour.collider->radius);
    if (pair == struck || !around.overlaps(box) || !state_.may_collide(slot, other)) return;
    if (is_new && tracks_[slot].impacts <= most_single_blows &&
        state_.material(state_.objects[pair.first], state_.objects[pair.second]).restitution > 0) {
      return;
    }
    if (add_touches(pair.first, pair.second, false)) enrol(other);
  });
}

void ImpactSolver::add_rows() {
  std::vector<std::pair<int, int>> edges;
  for (Touch& touch : touches_) {
    const Side a = side_of(touch.a);
    const Side b = side_of(touch.b);
    edges.emplace_back(a.member, b.member);
    touch.rows =
        ContactRows::add(touch.manifold, touch.material, solver_, a, b, touch.material.sticky);
    for (Row& row : touch.rows.normal_rows(solver_)) {
      if (touch.material.sticky) row.low = -infinity;
      if (state_.bounces(touch.material, -solver_.speed(row))) {
        touch.restitution = touch.material.restitution;
      }
    }
  }
  for (Row& row : solver_.rows) row.compliance = impact_compliance;

  const auto side = [&](int slot, const btRigidBody& body) {
    return slot < 0 ? Side{.pose = from_bullet(body.getWorldTransform())} : side_of(slot);
  };
  for (Joint* joint : joints_) {
    const Side a = side(joint->a, joint->constraint->getRigidBodyA());
    const Side b = side(joint->b, joint->constraint->getRigidBodyB());
    edges.emplace_back(a.member, b.member);
    joint_rows_.push_back(JointRows::add(*joint, solver_, a, b, state_.step, state_.step, true));
    // A blow takes no time, so motors and springs have no part in it.
    for (Row& row : joint_rows_.back().rows(solver_)) {
      row.target = 0;
      if (!row.holds_position) row.low = row.high = 0;
    }
  }
  solver_.analyse(std::move(edges), true, !joints_.empty());
  solver_.prepare();
}

/// A kinematic body that presses the members against a wall has to give way.
void ImpactSolver::find_pinch() {
  pinching_speed_ = -1;
  if (!state_.fixes.kinematic_contact) return;
  double total_mass = 0;
  for (const RowSolver::Member& member : solver_.members) total_mass += member.mass;
  for (Touch& touch : touches_) {
    const bool is_a = state_.objects[touch.a].kind == Kind::kinematic;
    const int door = is_a ? touch.a : touch.b;
    if (state_.objects[door].kind != Kind::kinematic || !state_.objects[door].awake) continue;
    const Vec3 push = is_a ? touch.rows.normal : -touch.rows.normal;
    double speed = 0;
    for (const Row& row : touch.rows.normal_rows(solver_))
      speed = std::max(speed, -row.carried_speed);
    if (speed <= least_speed) continue;

    bool is_blocked = false;
    for (const Member& member : members_) {
      const Collider& collider = *state_.objects[member.slot].collider;
      const double near = collider.half_thickness / 2;
      state_.tree.query(collider.box_at(member.side.pose).grown(near), [&](int wall) {
        if (is_blocked || wall == door || tracks_[wall].is_dynamic) return;
        if (state_.objects[wall].source == nullptr || !state_.may_collide(member.slot, wall))
          return;
        const auto [a, b] = state_.ordered(member.slot, wall);
        for (const Manifold& manifold : find_manifolds(a, b, near)) {
          const Vec3 outward = side_of(a).pose.basis * manifold.normal * (a == wall ? -1.0 : 1.0);
          is_blocked = is_blocked || dot(outward, push) > opposition;
        }
      });
    }
    if (!is_blocked) continue;
    pinching_speed_ = std::max(pinching_speed_, speed);
    for (Row& row : touch.rows.normal_rows(solver_)) {
      row.high = total_mass * std::max(speed, -solver_.speed(row));
    }
  }
}

/// Goes back towards the `safe` impulses until the rows have done no work on the members.
void ImpactSolver::bound_energy(const std::vector<double>& speeds_before,
                                const std::vector<double>& safe) {
  const auto gain_at = [&](const std::vector<double>& impulses) {
    for (std::size_t i = 0; i < impulses.size(); ++i)
      solver_.set_impulse(solver_.rows[i], impulses[i]);
    double gain = 0;
    for (std::size_t i = 0; i < impulses.size(); ++i) {
      gain += impulses[i] * (speeds_before[i] + solver_.speed(solver_.rows[i])) / 2;
    }
    return gain;
  };
  std::vector<double> full(solver_.rows.size());
  std::ranges::transform(solver_.rows, full.begin(), &Row::impulse);
  if (gain_at(full) <= 0) return;

  constexpr int halvings = 20;
  const auto blend = [&](double share) {
    std::vector<double> impulses = safe;
    for (std::size_t i = 0; i < impulses.size(); ++i) impulses[i] += (full[i] - safe[i]) * share;
    return impulses;
  };
  double share = 0;
  for (int i = 1; i <= halvings; ++i) {
    const double more = share + std::ldexp(1.0, -i);
    if (gain_at(blend(more)) <= 0) share = more;
  }
  gain_at(blend(share));
}

// Poisson's law: first the bodies stop approaching, then each contact gives back its restitution
// times the impulse that this took.
void ImpactSolver::solve() {
  constexpr int most_rounds_of_breaking = 4;
  const auto solve_and_break = [&] {
    solver_.solve();
    for (int round = 0; round < most_rounds_of_breaking && state_.fixes.force_breaking; ++round) {
      if (!break_overloaded(joint_rows_, solver_, 0)) break;
      solver_.solve();
    }
  };
  std::vector<double> speeds;
  speeds.reserve(solver_.rows.size());
  for (const Row& row : solver_.rows) speeds.push_back(solver_.speed(row));
  std::vector<double> impulses(speeds.size());
  solve_and_break();
  bound_energy(speeds, impulses);
  if (pinching_speed_ >= 0 ||
      std::ranges::none_of(touches_, [](const Touch& touch) { return touch.restitution > 0; })) {
    return;
  }
  std::ranges::transform(solver_.rows, impulses.begin(), &Row::impulse);
  for (const Touch& touch : touches_) {
    if (touch.material.sticky) continue;
    for (Row& row : touch.rows.normal_rows(solver_))
      row.low = row.impulse * (1 + touch.restitution);
  }
  solve_and_break();
  bound_energy(speeds, impulses);
}

void ImpactSolver::record() {
  for (const JointRows& rows : joint_rows_) rows.record(solver_, 0);
  for (Touch& touch : touches_) {
    Impact impact{touch.a, touch.b, touch.material, {.normal = touch.manifold.normal}};
    const Pose b_in_a = side_of(touch.b).pose.seen_from(side_of(touch.a).pose);
    touch.rows.each_point(solver_, [&](ContactPoint point, const Row& row) {
      if (row.impulse <= 0 && !touch.material.sticky) return;
      point.impulse = static_cast<float>(std::max(row.impulse, 0.0));
      impact.on_a[impact.manifold.count] =
          b_in_a(point.on_b) - touch.manifold.normal * double{point.radius + point.separation};
      impact.manifold.storage[impact.manifold.count++] = point;
    });
    if (impact.manifold.count > 0) state_.impacts.push_back(impact);
  }
}

/// An impact is found a little before or after the surfaces meet. That matters where they are to
/// stay together, and where a door strikes a body so often in a step that it would work its way in.
void ImpactSolver::bring_flush(int a, int b) {
  if (pinching_speed_ >= 0 || touches_.empty()) return;
  const Touch& touch = touches_.front();
  const Object& first = state_.objects[a];
  const Object& second = state_.objects[b];
  if (!touch.material.sticky && first.kind != Kind::kinematic && second.kind != Kind::kinematic)
    return;
  const double most = 3 * overlap_tolerance(half_thickness(first, second));
  const double gap =
      std::ranges::min(touch.manifold.points(), {}, &ContactPoint::separation).separation;
  const Vec3 closing = touch.rows.normal * std::clamp(gap, -most, touch.material.sticky ? most : 0);
  const bool moves_a = first.is_dynamic() && (!second.is_dynamic() || first.mass < second.mass);
  members_[tracks_[moves_a ? a : b].member].side.pose.origin += moves_a ? closing : -closing;
}

/// What lay on something before the blow, and was not lifted by it, still does.
Vec3 ImpactSolver::acceleration_of(const Member& member, const Twist& velocity) const {
  constexpr double level_speed = 0.02;
  const Object& object = state_.objects[member.slot];
  const Vec3 down = direction_or(object.acceleration, Vec3(0));
  Vec3 acceleration = object.acceleration;
  if (std::abs(dot(velocity.linear - member.side.velocity.linear, down)) < level_speed &&
      (object.supported || !object.awake) && tracks_[member.slot].version == 0) {
    return down * dot(object.path.acceleration, down);
  }
  for (const Touch& touch : touches_) {
    const bool is_b = touch.b == member.slot;
    if ((!is_b && touch.a != member.slot) || tracks_[is_b ? touch.a : touch.b].is_dynamic) continue;
    if (touch.material.sticky) return Vec3(0);
    const Vec3 up = is_b ? touch.rows.normal : -touch.rows.normal;
    const double parting = dot(velocity.linear, up) + solver_.rows[touch.rows.first].carried_speed;
    if (std::abs(parting) < level_speed) acceleration -= up * std::min(0.0, dot(acceleration, up));
  }
  return acceleration;
}

std::vector<int> ImpactSolver::resolve(int a, int b, double time, const GapCache& hint,
                                       bool spread) {
  time_ = time;
  members_.clear();
  touches_.clear();
  joints_.clear();
  joint_rows_.clear();
  solver_.members.clear();
  solver_.rows.clear();
  enrol(a);
  enrol(b);
  const std::size_t struck = members_.size();
  if (add_touches(a, b, true, hint)) {
    for (int member = 0; member < std::ssize(members_); ++member)
      add_neighbours(member, {a, b}, spread);
    add_rows();
    find_pinch();
    solve();
    record();
    bring_flush(a, b);
  }
  work_ += static_cast<int>(solver_.rows.size()) / 4;

  std::vector<int> changed;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const Member& member = members_[i];
    Object& object = state_.objects[member.slot];
    Track& track = tracks_[member.slot];
    Twist velocity = solver_.members[i].velocity;
    const Twist& before = member.side.velocity;
    if (pinching_speed_ >= 0 && !touches_.empty()) {
      track.is_pinched = true;
      limit_escape(velocity, object,
                   std::max(pinching_speed_ + escape_speed, length(before.linear)));
    }
    const double change = distance(velocity.linear, before.linear) +
                          distance(velocity.angular, before.angular) * object.collider->radius;
    if (change < least_speed) {
      if (i >= struck) continue;
      ++track.idle_impacts;
    }
    const Vec3 acceleration = acceleration_of(member, velocity);
    wake(state_, member.slot);
    object.path = {time,
                   member.side.pose.origin,
                   velocity.linear,
                   acceleration,
                   Tumble(object.inertia, member.rotation, limited_spin(state_, velocity.angular),
                          state_.step - time),
                   velocity};
    if (track.is_held) hold_still(object, time, state_.step);
    object.arrive(state_.step);
    changed.push_back(member.slot);
  }
  for (const Member& member : members_) tracks_[member.slot].member = -1;
  return changed;
}

void hold_still(Object& object, double time, double end) {
  const Quat rotation = normalize(object.path.tumble.at(time - object.path.start));
  const Twist velocity = object.path.velocity_at(time, object.inertia, mat3_cast(rotation));
  object.path = Path::at_rest(object.path.position_at(time), rotation);
  object.path.true_velocity = velocity;
  object.arrive(end);
}

}  // namespace impactlab::robust::detail
