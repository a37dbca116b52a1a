#pragma once

#include <array>
#include <bit>
#include <cstdint>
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
    const Bounds wanted(aabb.high, aabb.low);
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
  /// In single precision: the low corner, and the high one negated, so that every test and join is
  /// one operation on all elements, which compilers turn into vector instructions.
  struct alignas(16) Bounds {
    std::array<float, 8> sides{};

    Bounds() = default;
    Bounds(const Vec3& low, const Vec3& high) {
      for (int axis = 0; axis < 3; ++axis) {
        sides[axis] = static_cast<float>(low[axis]);
        sides[axis + 4] = -static_cast<float>(high[axis]);
      }
    }
    explicit Bounds(const Aabb& aabb) : Bounds(aabb.low, aabb.high) {}

    /// `inverted` has its corners the other way round.
    bool overlaps(const Bounds& inverted) const {
      std::array<std::int32_t, 4> apart{};
      for (int i = 0; i < 4; ++i) {
        apart[i] = -static_cast<int>(sides[i] > inverted.sides[i]) |
                   -static_cast<int>(sides[i + 4] > inverted.sides[i + 4]);
      }
      const auto halves = std::bit_cast<std::array<std::int64_t, 2>>(apart);
      return (halves[0] | halves[1]) == 0;
    }
    void join(const Bounds other) {
      for (int i = 0; i < 8; ++i) sides[i] = sides[i] < other.sides[i] ? sides[i] : other.sides[i];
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
