#include "impactlab/robust/solver/direct_contacts.hpp"

namespace impactlab::robust::detail {
namespace {

/// By contact: whether it is among the nearest few of one of its bodies. In a deck of cards, each
/// has speculative contacts with dozens, and will only ever touch two.
std::vector<char> nearest_contacts(const SolverBodies& bodies, std::span<const Contact> contacts) {
  constexpr int few = 4;
  std::vector<std::pair<float, int>> order;
  order.reserve(contacts.size());
  for (const Contact& contact : contacts) {
    const auto points = contact.manifold->points();
    order.emplace_back(std::ranges::min(points, {}, &ContactPoint::separation).separation,
                       order.size());
  }
  std::ranges::sort(order);
  std::vector<int> counts(bodies.size());
  std::vector<char> chosen(contacts.size());
  for (const auto& [separation, i] : order) {
    for (const int index : {contacts[i].a, contacts[i].b}) {
      if (bodies.is_dynamic(index) && ++counts[index] <= few) chosen[i] = 1;
    }
  }
  return chosen;
}

/// By body: whether it is among the most burdened ones, or near them.
std::vector<char> burdened_region(const State& state, const SolverBodies& bodies,
                                  std::span<const Contact> contacts) {
  constexpr int most_bodies = 24;
  constexpr char most_rings = 4;
  std::vector<std::pair<double, int>> burdened;
  for (const Contact& contact : contacts) {
    const Body& a = state.bodies[contact.pair->a];
    const Body& b = state.bodies[contact.pair->b];
    const auto ratio = [](const Body& heavy, const Body& light) {
      return heavy.is_dynamic() ? heavy.mass / light.mass : infinity;
    };
    const auto points = contact.manifold->points();
    const double depth = -std::ranges::min(points, {}, &ContactPoint::separation).separation;
    // What has already sunk comes first, the deepest of it ahead.
    if (depth > 3 * state.settings.slop) {
      constexpr double ahead = 1e15;
      for (const int index : {contact.a, contact.b}) burdened.emplace_back(-depth * ahead, index);
    }
    if (burdens(state, a, b)) burdened.emplace_back(-ratio(a, b), contact.b);
    if (burdens(state, b, a)) burdened.emplace_back(-ratio(b, a), contact.a);
  }
  std::ranges::sort(burdened);
  std::vector<char> rings(bodies.size(), 0);
  int room = most_bodies;
  const auto include = [&](int index, int ring) {
    if (!bodies.is_dynamic(index) || rings[index] != 0 || room == 0) return;
    rings[index] = static_cast<char>(ring);
    --room;
  };
  for (const auto& entry : burdened) include(entry.second, 1);
  for (char ring = 1; ring < most_rings; ++ring) {
    for (const Contact& contact : contacts) {
      if (rings[contact.a] == ring) include(contact.b, ring + 1);
      if (rings[contact.b] == ring) include(contact.a, ring + 1);
    }
  }
  return rings;
}

}  // namespace

bool choose_direct_contacts(const State& state, const SolverBodies& bodies, const Plan& plan,
                            std::span<Contact> contacts, std::span<const JointRows> joints,
                            const ConstraintSystem& system, DirectSolver& solver) {
  const auto try_with = [&](int budget, const auto& wanted) {
    std::vector<DirectSolver::Edge> edges;
    for (const JointRows& joint : joints) edges.emplace_back(joint.a, joint.b);
    for (std::size_t i = 0; i < contacts.size(); ++i) {
      contacts[i].is_direct = wanted(i);
      if (contacts[i].is_direct) edges.emplace_back(contacts[i].a, contacts[i].b);
    }
    return !edges.empty() && solver.analyse(system, edges, budget);
  };
  // A heap, of ragdolls too, is worth a direct solution only while its cost is in proportion to it.
  constexpr int cost_per_body = 24;
  const int full_budget = state.settings.max_direct_cost;
  const int budget =
      plan.has_hard_joints ? full_budget : std::min(full_budget, cost_per_body * bodies.size());

  if (!plan.is_crowded) {
    if (try_with(budget, [](std::size_t) { return true; })) return true;
    const std::vector<char> nearest = nearest_contacts(bodies, contacts);
    if (try_with(budget, [&](std::size_t i) { return nearest[i] != 0; })) return true;
  }
  const std::vector<char> region = plan.method == Plan::Method::direct
                                       ? burdened_region(state, bodies, contacts)
                                       : std::vector<char>(bodies.size());
  // What is far lighter than a jointed body hardly loads its joints, and iteration serves.
  const auto loads_joints = [&](int slot, int other) {
    const Body& body = state.bodies[slot];
    const Body& partner = state.bodies[other];
    return body.is_simulated() && !body.joints.empty() &&
           !(partner.joints.empty() && burdens(state, body, partner));
  };
  const auto matters = [&](std::size_t i) {
    const Pair& pair = *contacts[i].pair;
    return region[contacts[i].a] != 0 || region[contacts[i].b] != 0 ||
           loads_joints(pair.a, pair.b) || loads_joints(pair.b, pair.a);
  };
  return try_with(budget, matters) || try_with(full_budget, [](std::size_t) { return false; });
}

}  // namespace impactlab::robust::detail
