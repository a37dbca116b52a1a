#include "impactlab/robust/collision/broadphase.hpp"

#include <BulletCollision/BroadphaseCollision/btOverlappingPairCache.h>
#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

/// Objects look for new partners only when they leave a box that is roomier than they need.
enum class Change : char { none, moved, replaced };

Change update_box(const State& state, Object& object, Box& box) {
  const Collider& collider = *object.collider;
  const double limit = object.is_dynamic() ? lookahead(collider.half_thickness) : infinity;
  Vec3 move = object.velocity.linear * state.step;
  if (square(move) > square(limit)) move *= limit / length(move);
  const double angle =
      length(collider.visible_spin(object.velocity.angular, object.pose.basis)) * state.step;
  const double swing = std::min(limit, std::min(angle, 2.0) * collider.core_radius);
  const Box needed =
      collider.box_at(object.pose).swept(move).grown(swing + state.contact_margin() / 2);

  const double room = object.awake ? std::min(collider.radius / 16, 0.05) : 0;
  const bool replaced = object.reshaped;
  object.reshaped = false;
  const bool fits = box.contains(needed) && needed.grown(4 * room + 3 * length(move)).contains(box);
  if (fits && !replaced) return Change::none;
  box = needed.swept(move).grown(room);
  return replaced ? Change::replaced : Change::moved;
}

/// Ghost objects learn of their overlaps from Bullet's own list of pairs.
bool concerns_bullet(const Object& a, const Object& b) {
  return a.source != nullptr && b.source != nullptr &&
         (a.source->getInternalType() == btCollisionObject::CO_GHOST_OBJECT ||
          b.source->getInternalType() == btCollisionObject::CO_GHOST_OBJECT);
}

void drop_pairs(State& state, const std::vector<Change>& changes, btDispatcher* dispatcher) {
  for (int index = static_cast<int>(state.pairs.size()) - 1; index >= 0; --index) {
    Pair& pair = state.pairs[index];
    const Change change = std::max(changes[pair.a], changes[pair.b]);
    if (change == Change::none) continue;
    if (change == Change::moved && state.boxes[pair.a].overlaps(state.boxes[pair.b])) continue;

    if (state.fixes.careful_sleep && pair.touching) {
      wake(state, pair.a);
      wake(state, pair.b);
    }
    const Object& a = state.objects[pair.a];
    const Object& b = state.objects[pair.b];
    if (concerns_bullet(a, b)) {
      state.bullet_pairs->removeOverlappingPair(a.source->getBroadphaseHandle(),
                                                b.source->getBroadphaseHandle(), dispatcher);
    }
    state.pair_indices.erase(State::pair_key(pair.a, pair.b));
    if (&pair != &state.pairs.back()) {
      pair = std::move(state.pairs.back());
      state.pair_indices[State::pair_key(pair.a, pair.b)] = index;
    }
    state.pairs.pop_back();
  }
}

void update_tree(State& state, std::size_t moved) {
  constexpr std::size_t moves_per_rebuild = 4;
  state.tree_wear += moved;
  if (state.tree.size() == state.boxes.size() &&
      state.tree_wear < moves_per_rebuild * state.boxes.size()) {
    state.tree.refit(state.boxes);
  } else {
    state.tree.build(state.boxes);
    state.tree_wear = 0;
  }
}

void add_pairs(State& state, const std::vector<int>& moved, const std::vector<Change>& changes) {
  constexpr int queries_per_chunk = 32;
  using Slots = std::pair<int, int>;
  const auto found = state.workers.collect<Slots>(
      moved.size(), queries_per_chunk, [&](int i, std::vector<Slots>& pairs) {
        const int slot = moved[i];
        const Object& object = state.objects[slot];
        state.tree.query(state.boxes[slot], [&](int other) {
          if (changes[other] != Change::none && other <= slot) return;
          if (state.find_pair(slot, other) != nullptr) return;
          const Object& partner = state.objects[other];
          const bool matters = object.is_dynamic() || partner.is_dynamic() || object.sensor ||
                               partner.sensor || concerns_bullet(object, partner);
          if (matters && state.boxes[slot].overlaps(state.boxes[other])) {
            pairs.push_back(state.ordered(slot, other));
          }
        });
      });
  for (const auto& [a, b] : found) {
    btBroadphaseProxy* first = state.objects[a].source->getBroadphaseHandle();
    btBroadphaseProxy* second = state.objects[b].source->getBroadphaseHandle();
    if (!state.bullet_pairs->needsBroadphaseCollision(first, second)) continue;
    if (concerns_bullet(state.objects[a], state.objects[b])) {
      state.bullet_pairs->addOverlappingPair(first, second);
    }
    state.pair_indices[State::pair_key(a, b)] = static_cast<int>(state.pairs.size());
    state.pairs.push_back({.a = a, .b = b});
    ++state.unsorted_pairs;
  }
}

/// Puts pairs that are near in space near in memory, so that a large pile's bodies are still in the
/// cache when their next pair needs them.
void sort_pairs(State& state) {
  constexpr std::size_t fewest_pairs = 4096;
  if (state.pairs.size() < fewest_pairs || state.unsorted_pairs < state.pairs.size() / 3) return;
  state.unsorted_pairs = 0;
  std::vector<std::pair<int, int>> order;
  order.reserve(state.pairs.size());
  for (const Pair& pair : state.pairs) order.emplace_back(state.tree.rank(pair.b), order.size());
  std::ranges::sort(order);
  std::vector<Pair> sorted;
  sorted.reserve(state.pairs.capacity());
  std::vector<int> new_indices(order.size());
  for (const auto& [rank, index] : order) {
    new_indices[index] = static_cast<int>(sorted.size());
    sorted.push_back(state.pairs[index]);  // A copy, so that the manifolds fall in line too.
  }
  state.pairs = std::move(sorted);
  for (auto& [key, index] : state.pair_indices) index = new_indices[index];
}

}  // namespace

void update_pairs(State& state, btDispatcher* dispatcher) {
  constexpr int objects_per_chunk = 128;
  std::vector<int> moved;
  for (int slot = 0; slot < std::ssize(state.objects); ++slot) {
    const Object& object = state.objects[slot];
    if (object.source != nullptr && (object.awake || object.changed)) moved.push_back(slot);
  }
  std::vector<Change> changes(state.objects.size(), Change::none);
  state.workers.each(moved.size(), objects_per_chunk, [&](int i) {
    changes[moved[i]] = update_box(state, state.objects[moved[i]], state.boxes[moved[i]]);
  });
  std::erase_if(moved, [&](int slot) { return changes[slot] == Change::none; });
  if (moved.empty() && state.removed_slots.empty()) return;

  for (const int slot : state.removed_slots) {
    changes[slot] = Change::replaced;
    state.free_slots.push_back(slot);
  }
  state.removed_slots.clear();
  drop_pairs(state, changes, dispatcher);
  update_tree(state, moved.size());
  add_pairs(state, moved, changes);
  sort_pairs(state);
}

}  // namespace impactlab::robust::detail
