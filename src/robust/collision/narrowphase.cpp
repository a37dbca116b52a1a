#include "impactlab/robust/collision/narrowphase.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

#include "impactlab/robust/collision/contact_finder.hpp"
#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int pairs_per_chunk = 64;
/// Bounces within heaps of dynamic bodies that one step resolves at their true times. Where there
/// are more, the weaker ones happen at the start of the step.
constexpr std::size_t most_deferred_pairs = 32;
constexpr double sticking_speed = 0.02;

/// Hands each old point's force to the nearest new one, so that the total is kept.
void inherit_forces(std::span<Manifold> fresh, std::span<const Manifold> old) {
  constexpr double similar_normal = 0.9;
  for (const Manifold& before : old) {
    Manifold* heir = nullptr;
    double best = similar_normal;
    for (Manifold& candidate : fresh) {
      if (const double cosine = dot(candidate.normal, before.normal); cosine > best) {
        best = cosine;
        heir = &candidate;
      }
    }
    if (heir == nullptr) continue;
    heir->friction_force += before.friction_force;
    heir->friction_torque += before.friction_torque;
    for (const ContactPoint& point : before.points()) {
      ContactPoint& nearest = *std::ranges::min_element(
          heir->points(), {}, [&](const ContactPoint& p) { return square(p.on_b - point.on_b); });
      nearest.force += point.force;
      nearest.steady_force += point.steady_force;
    }
  }
}

Encounter encounter_of(const State& state, const Object& a, const Object& b) {
  const double thin = half_thickness(a, b);
  const Vec3 spin_a = a.collider->visible_spin(a.velocity.angular, a.pose.basis);
  const Vec3 spin_b = b.collider->visible_spin(b.velocity.angular - spin_a, b.pose.basis);
  const Vec3 speed =
      b.velocity.linear - a.velocity.linear - cross(spin_a, b.pose.origin - a.pose.origin);
  return {.b_in_a = b.pose.seen_from(a.pose),
          .margin = state.contact_margin(),
          .tolerance = overlap_tolerance(thin),
          .shallow = thin / 16,
          .drift = speed * a.pose.basis * state.step,
          .swing = length(spin_b) * b.collider->core_radius * state.step,
          .lookahead = lookahead(thin),
          .step = state.step,
          .smooth_meshes = state.fixes.smooth_meshes};
}

void update_manifolds(Pair& pair, const Object& a, const Object& b, const Encounter& encounter,
                      ContactFinder& finder) {
  const Quat rotation = conjugate(a.rotation) * b.rotation;
  const Quat change = rotation * conjugate(pair.built_rotation);
  const double moved = distance(encounter.b_in_a.origin, pair.built_position) +
                       2 * length(Vec3(change.x, change.y, change.z)) * b.collider->core_radius;
  // A rolling body's contact must stay under its axis, or it would act as a flat spot.
  const bool rolls = a.collider->has_discs || b.collider->has_discs ||
                     a.collider->core_radius < a.collider->radius;
  const double allowed = encounter.tolerance * (rolls ? 0.02 : 1.0);
  const double reach = encounter.greatest_reach();
  if (moved < allowed && reach < pair.built_reach + encounter.tolerance) return;

  const std::span<Manifold> fresh = finder.find(*a.collider, *b.collider, encounter, pair.cache);
  inherit_forces(fresh, pair.manifolds);
  pair.manifolds.assign(fresh.begin(), fresh.end());
  pair.built_position = encounter.b_in_a.origin;
  pair.built_rotation = rotation;
  // Only the margin holds in every direction.
  pair.built_reach = finder.saw_near_miss() ? -1 : encounter.margin + encounter.swing;
}

void classify_points(const State& state, Pair& pair, const Object& a, const Object& b,
                     const Encounter& encounter) {
  const double step = state.step;
  const bool may_bounce = pair.material.restitution > 0 || pair.material.sticky;
  for (Manifold& manifold : pair.manifolds) {
    const Vec3 normal = a.pose.basis * manifold.normal;
    // Between two dynamic bodies gravity cancels, unless something holds one of them.
    const auto falls = [](const Object& o) { return o.supported ? Vec3(0) : o.acceleration; };
    const double pull = std::max(0.0, dot(falls(a) - falls(b), normal));
    for (ContactPoint& point : manifold.points()) {
      const double gap = manifold.separation(point, encounter.b_in_a);
      const Vec3 arm = Manifold::arm(point, b.pose, normal);
      const double approach =
          dot(a.velocity.at(arm + b.pose.origin - a.pose.origin) - b.velocity.at(arm), normal);
      point.separation = static_cast<float>(gap);
      point.impulse = 0;
      point.deferred = false;
      pair.touching = pair.touching || gap - std::max(0.0, approach) * step < encounter.margin / 2;
      if (may_bounce && (approach > 0 || gap > encounter.tolerance)) {
        const double arrival = std::sqrt(square(approach) + 2 * pull * std::max(0.0, gap));
        point.deferred =
            pair.material.sticky ? arrival > sticking_speed : state.bounces(pair.material, arrival);
        if (point.deferred) {
          const double rebound = arrival * (pair.material.sticky ? 1e3 : pair.material.restitution);
          const auto due = static_cast<float>(2 * std::max(0.0, gap) / (approach + arrival));
          pair.due = pair.rebound > 0 ? std::min(pair.due, due) : due;
          pair.rebound = std::max(pair.rebound, static_cast<float>(rebound));
          point.force = point.steady_force = 0;
        }
      }
      pair.solved = pair.solved || !point.deferred;
    }
  }
}

/// Contacts hold for a whole step, so between flying bodies that turn by a radian in that time they
/// would push in the wrong places. Sweeps alone do better.
bool whirls(const State& state, const Object& a, const Object& b) {
  const auto flies = [](const Object& o) { return o.is_moving_body() && !o.supported; };
  const auto angle = [&](const Object& o) {
    return square(o.collider->visible_spin(o.velocity.angular, o.pose.basis) * state.step);
  };
  return flies(a) && flies(b) && state.fixes.continuous_collision &&
         std::max(angle(a), angle(b)) > 1;
}

/// A splinter that leans on a wall would rock on two perfect corners for ever. Real ones are blunt.
void blunt_corners(PairMaterial& material, const Object& a, const Object& b) {
  constexpr double slenderness = 8;
  constexpr double greatest_patch = 1e-4;
  if (a.is_dynamic() == b.is_dynamic()) return;
  const Collider& own = *(a.is_dynamic() ? a : b).collider;
  if (!own.has_edges() || own.radius < slenderness * own.half_thickness) return;
  const float arm =
      material.friction * static_cast<float>(std::min(greatest_patch, own.half_thickness / 20));
  material.rolling_friction = std::max(material.rolling_friction, arm);
  material.spinning_friction = std::max(material.spinning_friction, arm);
}

/// Returns whether later stages have to look at the pair.
bool update_pair(const State& state, Pair& pair, ContactFinder& finder) {
  const Object& a = state.objects[pair.a];
  const Object& b = state.objects[pair.b];
  const bool was_touching = pair.touching;
  pair.touching = pair.solved = pair.outruns = false;
  pair.rebound = 0;
  if ((a.filters && !a.source->checkCollideWith(b.source)) ||
      (b.filters && !b.source->checkCollideWith(a.source))) {
    pair.manifolds.clear();
    pair.built_reach = -1;
    return false;
  }
  const bool pushes = !a.sensor && !b.sensor && (a.is_dynamic() || b.is_dynamic());
  if (pushes && whirls(state, a, b)) {
    pair.manifolds.clear();
    pair.built_reach = -1;
    return pair.outruns = true;
  }
  const Encounter encounter = encounter_of(state, a, b);
  update_manifolds(pair, a, b, encounter, finder);
  if (!pair.manifolds.empty()) {
    pair.material = state.material(a, b);
    if (state.fixes.careful_sleep) blunt_corners(pair.material, a, b);
    if (pushes) classify_points(state, pair, a, b, encounter);
  }
  pair.outruns = pushes && length(encounter.drift) + encounter.swing > encounter.lookahead;
  // What leaned on an object that the user has moved away must wake.
  pair.touching = pair.touching || (was_touching && (a.changed || b.changed));
  return pair.touching || pair.solved || pair.outruns || pair.rebound > 0;
}

/// A large pile spends more time waiting for memory than computing.
void prefetch_pair(const State& state, const Pair& pair) {
  if (!pair.manifolds.empty()) prefetch(pair.manifolds[0]);
  for (const int slot : {pair.a, pair.b}) prefetch<256>(state.objects[slot]);
}

/// The simple bounce: at the start of a step, for points within `gap` of touching.
void bounce_at_once(State& state, Pair& pair, double gap) {
  Object& a = state.objects[pair.a];
  Object& b = state.objects[pair.b];
  for (Manifold& manifold : pair.manifolds) {
    const Vec3 normal = a.pose.basis * manifold.normal;
    Vec3 arm_b(0);
    double count = 0;
    for (ContactPoint& point : manifold.points()) {
      if (!point.deferred || point.separation > gap) continue;
      arm_b += Manifold::arm(point, b.pose, normal);
      count += 1;
      point.deferred = false;
      pair.solved = true;
    }
    if (count == 0) continue;
    arm_b /= count;
    const Vec3 arm_a = arm_b + b.pose.origin - a.pose.origin;
    const auto response = [&](const Object& o, const Vec3& arm) {
      return o.is_moving_body() ? Twist{normal * o.inverse_mass, o.spin_from(cross(arm, normal))}
                                : Twist{};
    };
    const Twist on_a = response(a, arm_a);
    const Twist on_b = response(b, arm_b);
    const double approach = dot(a.velocity.at(arm_a) - b.velocity.at(arm_b), normal);
    const double mobility = dot(on_a.at(arm_a) + on_b.at(arm_b), normal);
    if (approach <= 0 || mobility <= 0) continue;
    const double impulse = (1 + std::min(pair.material.restitution, 1.0F)) * approach / mobility;
    a.velocity += on_a * -impulse;
    b.velocity += on_b * impulse;
    manifold.storage[0].impulse += static_cast<float>(impulse);
  }
  pair.rebound = 0;
}

void limit_deferred_bounces(State& state) {
  std::vector<Pair*> crowd;
  for (const int index : state.active_pairs) {
    Pair& pair = state.pairs[index];
    if (pair.rebound == 0) continue;
    if (!state.fixes.exact_bounce && !pair.material.sticky) {
      bounce_at_once(state, pair, state.contact_margin() / 2);
    } else if (state.objects[pair.a].is_dynamic() && state.objects[pair.b].is_dynamic()) {
      crowd.push_back(&pair);
    }
  }
  if (crowd.size() <= most_deferred_pairs) return;
  std::vector<int> partners(state.objects.size());
  for (const int index : state.active_pairs) {
    const Pair& pair = state.pairs[index];
    if (!state.objects[pair.a].is_dynamic() || !state.objects[pair.b].is_dynamic()) continue;
    ++partners[pair.a];
    ++partners[pair.b];
  }
  std::erase_if(crowd,
                [&](const Pair* pair) { return partners[pair->a] == 1 && partners[pair->b] == 1; });
  if (crowd.size() <= most_deferred_pairs) return;
  std::ranges::stable_sort(crowd, {}, [](const Pair* pair) { return -pair->rebound; });
  for (Pair* pair : std::span(crowd).subspan(most_deferred_pairs)) {
    float nearest = std::numeric_limits<float>::max();
    for (const Manifold& manifold : pair->manifolds) {
      for (const ContactPoint& point : manifold.points())
        nearest = std::min(nearest, point.separation);
    }
    if (pair->due < state.step) bounce_at_once(state, *pair, nearest + state.contact_margin() / 2);
    pair->rebound = 0;
    pair->solved = true;
    for (Manifold& manifold : pair->manifolds) {
      for (ContactPoint& point : manifold.points()) point.deferred = false;
    }
  }
}

}  // namespace

void update_contacts(State& state) {
  enum Status : char { waiting, idle, active };
  state.active_pairs.clear();
  wake_islands(state);
  std::vector<char> stirs(state.objects.size());
  std::vector<Status> statuses;
  // Each round may wake bodies, whose own pairs then need a round.
  do {
    bool any = false;
    for (std::size_t slot = 0; slot < stirs.size(); ++slot) {
      const Object& object = state.objects[slot];
      stirs[slot] = static_cast<char>(object.source != nullptr && (object.awake || object.changed));
      any = any || stirs[slot] != 0;
    }
    if (!any) return;
    statuses.resize(state.pairs.size(), waiting);
    state.workers.chunks(state.pairs.size(), pairs_per_chunk, [&](int begin, int end) {
      ContactFinder finder;
      for (int i = begin; i < end; ++i) {
        if (i + 2 < end) prefetch_pair(state, state.pairs[i + 2]);
        Pair& pair = state.pairs[i];
        if (statuses[i] != waiting || (stirs[pair.a] == 0 && stirs[pair.b] == 0)) continue;
        statuses[i] = update_pair(state, pair, finder) ? active : idle;
      }
    });
    state.active_pairs.clear();
    for (int i = 0; i < std::ssize(statuses); ++i) {
      if (statuses[i] != active) continue;
      state.active_pairs.push_back(i);
      const Pair& pair = state.pairs[i];
      const Object& a = state.objects[pair.a];
      const Object& b = state.objects[pair.b];
      // A body that was added asleep stays so.
      const auto disturbs = [&](const Object& o, const Object& sleeper) {
        return o.awake || (o.changed && !sleeper.changed && state.fixes.careful_sleep);
      };
      if (pair.touching && disturbs(a, b)) wake(state, pair.b);
      if (pair.touching && disturbs(b, a)) wake(state, pair.a);
    }
    for (const auto& joint : state.joints) {
      if (!joint->is_active || joint->a < 0 || joint->b < 0) continue;
      if (state.objects[joint->a].awake) wake(state, joint->b);
      if (state.objects[joint->b].awake) wake(state, joint->a);
    }
  } while (wake_islands(state));
  if (state.step > 0) limit_deferred_bounces(state);
}

}  // namespace impactlab::robust::detail
