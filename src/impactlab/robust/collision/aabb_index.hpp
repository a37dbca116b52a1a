#pragma once

#include <vector>

#include "impactlab/robust/collision/aabb_tree.hpp"

namespace impactlab::robust::detail {

/// Finds bodies by where they are. Those that have moved lately are in a small tree that is
/// refitted in every step. Those that have stopped go to a second, and when that has grown, to a
/// third that is left alone, so a level costs nothing.
class AabbIndex {
 public:
  /// A body's fat AABB, which leaves it room to move. Empty before the first `set`.
  Aabb fat(int slot) const { return slot < std::ssize(entries_) ? entries_[slot].fat : Aabb{}; }

  /// These two take effect at the next `commit`.
  void set(int slot, const Aabb& fat);
  void remove(int slot);
  /// `active` are the bodies that are likely to move again. Undoes every `extend`.
  void commit(std::span<const int> active);

  /// Makes queries find a body in `aabb` too.
  void extend(int slot, const Aabb& aabb);

  /// Visits exactly the slots that overlap, in no particular order.
  template <class Visit>
  void query(const Aabb& aabb, const Visit& visit) const {
    for (const Layer& layer : layers_) {
      layer.tree.query(aabb, [&](int item) {
        const int slot = layer.slots[item];
        if (slot >= 0 && entries_[slot].reach.overlaps(aabb)) visit(slot);
      });
    }
  }

  bool is_valid() const;

 private:
  enum Level : char { moving, resting, settled };

  struct Layer {
    AabbTree tree;
    std::vector<int> slots;  ///< By item; -1 for one that has left.
    std::vector<Aabb> aabbs;
  };

  struct Entry {
    Aabb reach;  ///< The fat AABB, as extended.
    Aabb fat;
    int item = -1;
    Level level = settled;
  };

  void build(Level level);
  void settle(std::span<const int> active);

  std::vector<Entry> entries_;
  std::vector<int> extended_;
  std::array<Layer, 3> layers_;
  std::size_t moves_ = 0;  ///< Since the moving tree was built.
  std::size_t waste_ = 0;  ///< Refits of bodies that no longer move, since the last `settle`.
  bool is_stale_ = false;
};

}  // namespace impactlab::robust::detail
