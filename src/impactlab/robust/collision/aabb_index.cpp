#include "impactlab/robust/collision/aabb_index.hpp"

#include "impactlab/robust/core/assert.hpp"

namespace impactlab::robust::detail {

void AabbIndex::set(int slot, const Aabb& fat) {
  if (slot >= std::ssize(entries_)) entries_.resize(slot + 1);
  Entry& entry = entries_[slot];
  Layer& layer = layers_[moving];
  if (entry.level != moving) {
    if (entry.item >= 0) layers_[entry.level].slots[entry.item] = -1;
    entry.level = moving;
    entry.item = static_cast<int>(layer.slots.size());
    layer.slots.push_back(slot);
    layer.aabbs.emplace_back();
  }
  entry.reach = entry.fat = layer.aabbs[entry.item] = fat;
  ++moves_;
  is_stale_ = true;
}

void AabbIndex::remove(int slot) {
  if (slot >= std::ssize(entries_) || entries_[slot].item < 0) return;
  layers_[entries_[slot].level].slots[entries_[slot].item] = -1;
  entries_[slot] = {};
}

void AabbIndex::build(Level level) {
  Layer& layer = layers_[level];
  std::erase(layer.slots, -1);
  layer.aabbs.clear();
  for (const int slot : layer.slots) {
    entries_[slot].item = static_cast<int>(layer.aabbs.size());
    entries_[slot].level = level;
    layer.aabbs.push_back(entries_[slot].fat);
  }
  layer.tree.build(layer.aabbs);
}

/// Hands the bodies that are no longer active on.
void AabbIndex::settle(std::span<const int> active) {
  const auto hand_on = [&](Level from, Level to) {
    std::vector<int>& slots = layers_[to].slots;
    slots.insert(slots.end(), layers_[from].slots.begin(), layers_[from].slots.end());
    layers_[from].slots.clear();
  };
  std::vector<int> staying;
  for (const int slot : active) {
    if (slot >= std::ssize(entries_) || entries_[slot].level != moving) continue;
    staying.push_back(slot);
    layers_[moving].slots[entries_[slot].item] = -1;
  }
  hand_on(moving, resting);
  layers_[moving].slots = std::move(staying);
  if (4 * layers_[resting].slots.size() > layers_[settled].slots.size()) {
    hand_on(resting, settled);
    build(settled);
  }
  build(resting);
  build(moving);
  moves_ = waste_ = 0;
}

void AabbIndex::commit(std::span<const int> active) {
  // What building costs for each item, in refits.
  constexpr std::size_t build_cost = 16;
  constexpr std::size_t moves_per_build = 4;
  for (const int slot : extended_) entries_[slot].reach = entries_[slot].fat;
  extended_.clear();
  if (!std::exchange(is_stale_, false)) return;

  Layer& layer = layers_[moving];
  const std::size_t count = layer.slots.size();
  const std::size_t idle = count - std::min(count, active.size());
  const std::size_t resting_count = layers_[resting].slots.size();
  waste_ += idle;
  if (idle > resting_count + active.size() || waste_ > build_cost * (resting_count + count)) {
    settle(active);
  } else if (layer.tree.size() != count || moves_ >= moves_per_build * count) {
    build(moving);
    moves_ = 0;
  } else {
    layer.tree.refit(layer.aabbs);
  }
}

void AabbIndex::extend(int slot, const Aabb& aabb) {
  Entry& entry = entries_[slot];
  ROBUST_ASSERT(entry.item >= 0 && !is_stale_);
  if (entry.reach.contains(aabb)) return;
  entry.reach = entry.reach.joined(aabb);
  layers_[entry.level].tree.grow(entry.item, entry.reach);
  extended_.push_back(slot);
}

bool AabbIndex::is_valid() const {
  for (const Level level : {moving, resting, settled}) {
    const Layer& layer = layers_[level];
    for (int item = 0; item < std::ssize(layer.slots); ++item) {
      const int slot = layer.slots[item];
      if (slot >= 0 && (entries_[slot].item != item || entries_[slot].level != level)) return false;
    }
    if (!layer.tree.is_valid()) return false;
  }
  return true;
}

}  // namespace impactlab::robust::detail
