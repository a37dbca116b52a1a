#include "impactlab/robust/core/islands.hpp"

#include "impactlab/geometry/disjoint_sets.hpp"
#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {
namespace {

/// An item, and the body that it was found from.
template <class Item>
struct Owned {
  int owner;
  Item item;
};

/// A stable counting sort by island, which points each island's `list` at its part.
template <class Item, class List>
void distribute(std::span<const Owned<Item>> found, std::span<const int> island_of,
                std::vector<Item>& items, std::vector<Island>& islands, List Island::* list) {
  std::vector<int> ends(islands.size() + 1);
  for (const auto& entry : found) ++ends[island_of[entry.owner] + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  items.resize(found.size());
  for (std::size_t i = 0; i < islands.size(); ++i) {
    islands[i].*list = std::span(items).subspan(ends[i], ends[i + 1] - ends[i]);
  }
  for (const auto& entry : found) items[ends[island_of[entry.owner]]++] = entry.item;
}

}  // namespace

void keep_direct(State& state, const Island& island, double duration) {
  for (const int slot : island.bodies) {
    double& left = state.bodies[slot].direct_time;
    left = std::max(left, duration);
  }
}

void Islands::build(State& state, std::span<const int> slots) {
  std::vector<int> members(slots.begin(), slots.end());
  std::erase_if(members, [&](int slot) { return !state.is_simulated(slot); });
  state.sort_by_id(members);
  const int count = static_cast<int>(members.size());
  for (int i = 0; i < count; ++i) state.marks[members[i]] = i;

  geometry::DisjointSets sets(count);
  std::vector<Owned<int>> bodies;
  std::vector<Owned<int>> pairs;
  std::vector<Owned<Joint*>> joints;
  for (int i = 0; i < count; ++i) {
    const Body& body = state.bodies[members[i]];
    if (i + 8 < count) prefetch(state.bodies[members[i + 8]].pairs);
    if (i + 4 < count) prefetch_links(state.bodies[members[i + 4]]);
    bodies.push_back({i, members[i]});
    // What two members share belongs to the first of them.
    for (const auto [other, index] : body.pairs) {
      const int partner = state.marks[other];
      if (partner >= 0 && partner < i) continue;
      if (state.statuses[index] != PairStatus::connects) continue;
      ROBUST_ASSERT(partner >= 0 || !state.is_simulated(other));
      pairs.push_back({i, index});
      if (partner >= 0) sets.join(i, partner);
    }
    for (Joint* joint : body.joints) {
      const int other = joint->other(members[i]);
      const int partner = other < 0 ? -1 : state.marks[other];
      if (joint->is_broken || (partner >= 0 && partner < i)) continue;
      ROBUST_ASSERT(partner >= 0 || !state.is_simulated(other));
      joints.push_back({i, joint});
      if (partner >= 0) sets.join(i, partner);
    }
  }

  std::vector<int> island_of(count);
  int island_count = 0;
  for (int i = 0; i < count; ++i) {
    const int root = sets.find(i);
    island_of[i] = root == i ? island_count++ : island_of[root];
    state.marks[members[i]] = -1;
  }
  islands_.resize(island_count);
  distribute<int>(bodies, island_of, bodies_, islands_, &Island::bodies);
  distribute<int>(pairs, island_of, pairs_, islands_, &Island::pairs);
  distribute<Joint*>(joints, island_of, joints_, islands_, &Island::joints);
}

}  // namespace impactlab::robust::detail
