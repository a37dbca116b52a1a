#include "impactlab/robust/collision/aabb_index.hpp"

#include "impactlab/robust/core/assert.hpp"

namespace impactlab::robust::detail {

void AabbIndex::set(int slot, const Aabb& fat) {
  if (slot >= std::ssize(entries_)) entries_.resize(slot + 1);
  Entry& entry = entries_[slot];
  if (!entry.is_moving) {
    if (entry.item >= 0) resting_.slots[entry.item] = -1;
    entry.is_moving = true;
    entry.item = static_cast<int>(moving_.slots.size());
    moving_.slots.push_back(slot);
    moving_.aabbs.emplace_back();
  }
  entry.reach = entry.fat = moving_.aabbs[entry.item] = fat;
  ++moves_;
  is_stale_ = true;
}

void AabbIndex::remove(int slot) {
  if (slot >= std::ssize(entries_) || entries_[slot].item < 0) return;
  layer_of(entries_[slot]).slots[entries_[slot].item] = -1;
  entries_[slot] = {};
}

void AabbIndex::build(Layer& layer) {
  std::erase(layer.slots, -1);
  layer.aabbs.clear();
  for (const int slot : layer.slots) {
    entries_[slot].item = static_cast<int>(layer.aabbs.size());
    entries_[slot].is_moving = &layer == &moving_;
    layer.aabbs.push_back(entries_[slot].fat);
  }
  layer.tree.build(layer.aabbs);
}

/// Hands the bodies that are no longer active over to the resting tree.
void AabbIndex::settle(std::span<const int> active) {
  std::vector<int> staying;
  for (const int slot : active) {
    if (slot >= std::ssize(entries_) || !entries_[slot].is_moving) continue;
    staying.push_back(slot);
    moving_.slots[entries_[slot].item] = -1;
  }
  resting_.slots.insert(resting_.slots.end(), moving_.slots.begin(), moving_.slots.end());
  moving_.slots = std::move(staying);
  build(resting_);
  build(moving_);
  moves_ = waste_ = 0;
}

void AabbIndex::commit(std::span<const int> active) {
  // What building costs for each item, in refits.
  constexpr std::size_t build_cost = 16;
  constexpr std::size_t moves_per_build = 4;
  for (const int slot : extended_) entries_[slot].reach = entries_[slot].fat;
  extended_.clear();
  if (!std::exchange(is_stale_, false)) return;

  const std::size_t count = moving_.slots.size();
  const std::size_t idle = count - std::min(count, active.size());
  waste_ += idle;
  if (idle > resting_.slots.size() + active.size() ||
      waste_ > build_cost * (resting_.slots.size() + count)) {
    settle(active);
  } else if (moving_.tree.size() != count || moves_ >= moves_per_build * count) {
    build(moving_);
    moves_ = 0;
  } else {
    moving_.tree.refit(moving_.aabbs);
  }
}

void AabbIndex::extend(int slot, const Aabb& aabb) {
  Entry& entry = entries_[slot];
  ROBUST_ASSERT(entry.item >= 0 && !is_stale_);
  if (entry.reach.contains(aabb)) return;
  entry.reach = entry.reach.joined(aabb);
  layer_of(entry).tree.grow(entry.item, entry.reach);
  extended_.push_back(slot);
}

bool AabbIndex::is_valid() const {
  for (const Layer* layer : {&resting_, &moving_}) {
    for (int item = 0; item < std::ssize(layer->slots); ++item) {
      const int slot = layer->slots[item];
      if (slot < 0) continue;
      const Entry& entry = entries_[slot];
      if (entry.item != item || entry.is_moving != (layer == &moving_)) return false;
    }
  }
  return resting_.tree.is_valid() && moving_.tree.is_valid();
}

}  // namespace impactlab::robust::detail
