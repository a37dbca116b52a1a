#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

/// A hierarchy over numbered aabbs. It is cheap to build and to refit, which suits a world in which
/// everything moves better than a tree that is updated leaf by leaf.
class AabbTree {
 public:
  void build(std::span<const Aabb> aabbs);
  /// Takes new aabbs for the same items.
  void refit(std::span<const Aabb> aabbs);
  /// Extends one item's aabb.
  void grow(int item, const Aabb& aabb);
  std::size_t size() const { return leaves_.size(); }
  /// Whether every node holds its children.
  bool is_valid() const;

  template <class Visit>
  void query(const Aabb& aabb, const Visit& visit) const {
    const Bounds wanted(aabb);
    const int end = static_cast<int>(nodes_.size());
    for (int index = 0; index < end;) {
      const Node& node = nodes_[index];
      if (!node.bounds.overlaps(wanted)) {
        index = node.next;
        continue;
      }
      if (node.item >= 0) visit(node.item);
      ++index;
    }
  }

 private:
  /// Single precision, to compare three axes at once.
  struct Bounds {
    using Corner = float __attribute__((vector_size(16)));
    using Halves = long long __attribute__((vector_size(16)));
    Corner low{};
    Corner high{};

    Bounds() = default;
    explicit Bounds(const Aabb& aabb) : low(corner(aabb.low)), high(corner(aabb.high)) {}
    static Corner corner(const Vec3& v) {
      return Corner{static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), 0};
    }
    bool overlaps(const Bounds& other) const {
      const auto apart = __builtin_bit_cast(Halves, (low > other.high) | (other.low > high));
      return (apart[0] | apart[1]) == 0;
    }
    void join(const Bounds& other) {
      low = low < other.low ? low : other.low;
      high = high > other.high ? high : other.high;
    }
  };

  /// Stored depth first: a branch's first child follows it.
  struct Node {
    Bounds bounds;
    int item = -1;
    int next = 0;  ///< The first node that is not below this one.
    int parent = -1;
  };

  struct Entry {
    glm::vec3 center;
    int item;
  };

  void split(std::span<Entry> entries, int parent);

  std::vector<Node> nodes_;
  std::vector<int> leaves_;
};

}  // namespace impactlab::robust::detail
