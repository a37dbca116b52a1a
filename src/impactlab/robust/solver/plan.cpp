#include "impactlab/robust/solver/plan.hpp"

#include <bit>

#include "impactlab/geometry/disjoint_sets.hpp"
#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {
namespace {

using Method = Plan::Method;

/// Numbers an island's bodies for as long as it lives.
class Numbering {
 public:
  Numbering(State& state, const Island& island) : state_(state), island_(island) {
    int index = 0;
    for (const int slot : island.bodies) state.marks[slot] = index++;
  }
  ~Numbering() {
    for (const int slot : island_.bodies) state_.marks[slot] = -1;
  }
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  /// All that is outside the island has the number after the last.
  int operator()(int slot) const {
    return slot >= 0 && state_.marks[slot] >= 0 ? state_.marks[slot] : outside();
  }
  int outside() const { return static_cast<int>(island_.bodies.size()); }

 private:
  State& state_;
  const Island& island_;
};

/// More passes while they cost little, and no more than so few bodies can use. A face that lands
/// flat needs many to share the blow among its corners, or it would hop aside.
int passes_for(const State& state, const Island& island) {
  constexpr std::size_t slamming_passes = 16;
  constexpr std::size_t most_passes = 8;
  constexpr std::size_t pair_budget = 1024;
  constexpr std::size_t pairs_per_joint = 16;
  const std::size_t work = island.pairs.size() + pairs_per_joint * island.joints.size();
  const bool slams =
      island.pairs.size() < pair_budget / most_passes &&
      std::ranges::any_of(island.pairs, [&](int pair) { return state.pairs[pair].slams; });
  const std::size_t wanted =
      slams ? slamming_passes : std::min(most_passes, 2 * island.bodies.size());
  return static_cast<int>(std::bit_floor(
      std::clamp(pair_budget / std::max<std::size_t>(work, 1), std::size_t{1}, wanted)));
}

/// Whether a manifold's surfaces are near, for the size of the bodies.
bool is_near(const State& state, const Pair& pair, const Manifold& manifold) {
  const double reach = half_thickness(state.bodies[pair.a], state.bodies[pair.b]);
  return std::ranges::any_of(manifold.points(),
                             [&](const ContactPoint& point) { return point.separation < reach; });
}

bool is_near(const State& state, const Pair& pair) {
  return pair.touching && std::ranges::any_of(pair.manifolds, [&](const Manifold& manifold) {
           return is_near(state, pair, manifold);
         });
}

/// Whether two bodies pull at each other, as rings do: a contact pushes each away from its centre.
bool is_interlocked(const State& state, const Pair& pair) {
  const Body& a = state.bodies[pair.a];
  const Body& b = state.bodies[pair.b];
  if (a.collider->is_convex() || b.collider->is_convex() || !a.collider->meshes.empty())
    return false;
  return std::ranges::any_of(pair.manifolds, [&](const Manifold& manifold) {
    const Vec3 normal = a.pose.basis * manifold.normal;
    const Vec3 point = b.pose(manifold.storage[0].on_b);
    return dot(point - b.pose.origin, normal) > b.collider->radius / 4 &&
           dot(a.pose.origin - point, normal) > a.collider->radius / 4 &&
           is_near(state, pair, manifold);
  });
}

/// Whether an island is a tower or a chain: far longer, from what holds it, than it is wide.
bool is_slender(const State& state, const Island& island, const Numbering& number) {
  constexpr int least_depth = 4;
  const int count = number.outside();
  // A large island that is slender has few pairs for each body.
  if (count < least_depth || (count > 256 && std::ssize(island.pairs) > 2 * count)) return false;
  std::vector<int> depths(count, 0);
  std::vector<int> queue;
  const auto reach = [&](int slot, int depth) {
    if (number(slot) == count || depths[number(slot)] > 0) return;
    depths[number(slot)] = depth;
    queue.push_back(slot);
  };
  const auto start_at = [&](int a, int b) {
    if (number(a) == count) reach(b, 1);
    if (number(b) == count) reach(a, 1);
  };
  for (const int index : island.pairs) {
    if (is_near(state, state.pairs[index])) start_at(state.pairs[index].a, state.pairs[index].b);
  }
  for (const Joint* joint : island.joints) start_at(joint->a, joint->b);
  int depth = 0;
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows.
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const int slot = queue[i];
    depth = depths[number(slot)];
    for (const auto [other, pair] : state.bodies[slot].pairs) {
      if (number(other) != count && depths[number(other)] == 0 && is_near(state, state.pairs[pair]))
        reach(other, depth + 1);
    }
    for (const Joint* joint : state.bodies[slot].joints) reach(joint->other(slot), depth + 1);
  }
  return depth >= least_depth && depth * depth >= 3 * count;
}

/// Whether every articulation, a set of bodies that joints connect, is like a ragdoll: a small tree
/// of parts with comparable masses.
bool has_easy_joints(const State& state, const Island& island, const Numbering& number,
                     Plan& plan) {
  constexpr int most_parts = 20;
  constexpr double greatest_ratio = 20;
  const int outside = number.outside();
  geometry::DisjointSets loops(outside + 1);
  geometry::DisjointSets articulations(outside);
  bool is_easy = true;
  for (const Joint* joint : island.joints) {
    const int a = number(joint->a);
    const int b = number(joint->b);
    if (!loops.join(a, b)) plan.has_loop = true;
    // What hangs, is welded or can break needs its loads exactly. So does a limb with a motor,
    // which is as stiff as a weld: iteration would let a walking robot shake itself into a frenzy.
    const JointDefinition& definition = joint->definition;
    const bool is_muscle = definition.motor_impulse > 0 && definition.upper < infinity;
    is_easy = is_easy && a != outside && b != outside && !joint->strength.is_finite() &&
              definition.type != JointDefinition::Type::weld && !is_muscle;
    if (a != outside && b != outside) articulations.join(a, b);
  }
  if (!is_easy || plan.has_loop) return false;

  struct Parts {
    int count = 0;
    double lightest = infinity;
    double heaviest = 0;
  };
  std::vector<Parts> all(outside);
  for (const int slot : island.bodies) {
    Parts& parts = all[articulations.find(number(slot))];
    const double mass = state.bodies[slot].mass;
    parts = {parts.count + 1, std::min(parts.lightest, mass), std::max(parts.heaviest, mass)};
    if (parts.count > most_parts || parts.heaviest > greatest_ratio * parts.lightest) return false;
  }
  return true;
}

/// Whether nearly all of its contacts will hardly change within a step.
bool is_still_heap(const State& state, const Island& island) {
  constexpr int least_bodies = 24;
  const auto is_still = [&](int slot) {
    const Body& body = state.bodies[slot];
    const double speed =
        length(body.velocity.linear) + length(body.velocity.angular) * body.collider->radius;
    return speed * state.step < 2 * state.settings.contact_margin;
  };
  const auto is_pushed = [&](int index) {
    const Pair& pair = state.pairs[index];
    return state.bodies[pair.a].kind == Kind::kinematic ||
           state.bodies[pair.b].kind == Kind::kinematic;
  };
  return island.joints.empty() && std::ssize(island.bodies) >= least_bodies &&
         16 * std::ranges::count_if(island.bodies, is_still) >= 15 * std::ssize(island.bodies) &&
         std::ranges::none_of(island.pairs, is_pushed);
}

Method method_for_contacts(const State& state, const Island& island) {
  constexpr double extreme_ratio = 100;
  constexpr std::size_t long_chain = 64;
  const auto interlocks = [&](int index) { return is_interlocked(state, state.pairs[index]); };
  const auto [lightest, heaviest] =
      std::ranges::minmax(island.bodies, {}, [&](int slot) { return state.bodies[slot].mass; });
  const double ratio = state.bodies[heaviest].mass / state.bodies[lightest].mass;
  // Chairs in a heap hook each other too, but by chance, and nothing hangs by it.
  if (island.bodies.size() <= long_chain) {
    const auto links = std::ranges::count_if(island.pairs, interlocks);
    if (links > 0 && (ratio > heavy_ratio || 2 * links >= std::ssize(island.bodies)))
      return Method::direct;
  }
  const bool is_small = std::ssize(island.bodies) <= small_island;
  if (is_small && ratio > extreme_ratio) return Method::direct;
  const auto is_thin = [&](int slot) { return is_sheet(state, state.bodies[slot]); };
  // In a heap, a direct solution costs too much for a sag that iteration soon takes back.
  const bool may_fail = ratio > (is_small ? heavy_ratio : extreme_ratio) ||
                        std::ranges::any_of(island.bodies, is_thin);
  return may_fail ? Method::check : Method::iterate;
}

}  // namespace

bool burdens(const State& state, const Body& heavy, const Body& light) {
  if (!light.is_simulated()) return false;
  if (heavy.kind == Kind::kinematic) return state.fixes.kinematic_contact;
  return state.fixes.heavy_on_light && heavy.is_simulated() &&
         heavy.mass > heavy_ratio * light.mass;
}

Pinch find_pinch(const State& state, const Island& island, double time) {
  Pinch pinch;
  const auto is_kinematic = [&](int slot) { return state.bodies[slot].kind == Kind::kinematic; };
  if (!state.has_had_kinematic_body || std::ranges::none_of(island.pairs, [&](int index) {
        return is_kinematic(state.pairs[index].a) || is_kinematic(state.pairs[index].b);
      })) {
    return pinch;
  }
  for (const int index : island.pairs) {
    const Pair& pair = state.pairs[index];
    const bool is_a = !state.bodies[pair.a].is_dynamic();
    const int obstacle = is_a ? pair.a : pair.b;
    if (state.bodies[obstacle].is_dynamic() || (is_kinematic(obstacle) && !pair.touching)) continue;
    const BodyState now = state.bodies[obstacle].state_at(time);
    const Pose& a = is_a ? now.pose : state.bodies[pair.a].pose;
    const Pose& b = is_a ? state.bodies[pair.b].pose : now.pose;
    for (const Manifold& manifold : pair.manifolds) {
      const ContactPoint deepest =
          std::ranges::min(manifold.points(), {}, &ContactPoint::separation);
      pinch.note(state, obstacle, now, b(deepest.on_b),
                 a.basis * manifold.normal * (is_a ? 1.0 : -1.0), -deepest.separation);
    }
  }
  return pinch;
}

Plan make_plan(State& state, const Island& island, double time) {
  // A direct solution is dearest while contacts keep changing.
  constexpr std::size_t most_still_bodies = 256;
  constexpr std::size_t most_moving_bodies = 64;
  constexpr int most_among_joints = 24;
  Plan plan{.passes = passes_for(state, island)};
  if (island.bodies.size() > 1 || !island.joints.empty() ||
      !state.bodies[island.bodies[0]].collider->is_convex()) {
    const Numbering number(state, island);
    if (island.joints.empty()) {
      plan.method = method_for_contacts(state, island);
    } else {
      plan.has_hard_joints = !has_easy_joints(state, island, number, plan);
      plan.method = plan.has_hard_joints ? Method::direct : Method::check;
    }
    plan.is_still = plan.method != Method::direct && is_still_heap(state, island);
    const auto is_loose = [&](int slot) { return state.bodies[slot].joints.empty(); };
    plan.is_crowded =
        island.joints.empty()
            ? island.bodies.size() > (plan.is_still ? most_still_bodies : most_moving_bodies)
            : std::ranges::count_if(island.bodies, is_loose) > most_among_joints;
    if (plan.is_crowded && plan.method == Method::direct) plan.method = Method::joints;
    if (plan.method != Method::direct && is_slender(state, island, number)) {
      plan.method = Method::direct;
      plan.is_crowded = plan.is_still = false;
    }
    if (!state.fixes.heavy_on_light) plan.method = Method::iterate;
  }
  if (find_pinch(state, island, time).is_pinching()) keep_direct(state, island);
  const auto stays_direct = [&](int slot) { return state.bodies[slot].direct_time > 0; };
  if (std::ranges::any_of(island.bodies, stays_direct)) plan.method = Method::direct;
  return plan;
}

}  // namespace impactlab::robust::detail
