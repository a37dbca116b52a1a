#include "impactlab/robust/collision/aabb_tree.hpp"

namespace impactlab::robust::detail {

void AabbTree::build(std::span<const Aabb> aabbs) {
  std::vector<Entry> entries;
  entries.reserve(aabbs.size());
  for (const Aabb& aabb : aabbs) {
    entries.push_back({glm::vec3(aabb.center()), static_cast<int>(entries.size())});
  }
  nodes_.clear();
  leaves_.resize(aabbs.size());
  if (!entries.empty()) split(entries, -1);
  refit(aabbs);
}

void AabbTree::split(std::span<Entry> entries, int parent) {
  const int index = static_cast<int>(nodes_.size());
  nodes_.push_back({.parent = parent});
  if (entries.size() == 1) {
    nodes_[index].item = entries[0].item;
    leaves_[entries[0].item] = index;
  } else {
    glm::vec3 low = entries[0].center;
    glm::vec3 high = low;
    for (const Entry& entry : entries) {
      low = min(low, entry.center);
      high = max(high, entry.center);
    }
    const glm::vec3 size = high - low;
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
    const std::size_t half = entries.size() / 2;
    std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [axis](const Entry& entry) { return (&entry.center.x)[axis]; });
    split(entries.first(half), index);
    split(entries.subspan(half), index);
  }
  nodes_[index].next = static_cast<int>(nodes_.size());
}

void AabbTree::refit(std::span<const Aabb> aabbs) {
  for (int index = static_cast<int>(nodes_.size()) - 1; index >= 0; --index) {
    Node& node = nodes_[index];
    if (node.item >= 0) {
      node.bounds = Bounds(aabbs[node.item]);
    } else {
      node.bounds = nodes_[index + 1].bounds;
      node.bounds.join(nodes_[nodes_[index + 1].next].bounds);
    }
  }
}

void AabbTree::grow(int item, const Aabb& aabb) {
  const Bounds bounds(aabb);
  for (int index = leaves_[item]; index >= 0; index = nodes_[index].parent) {
    nodes_[index].bounds.join(bounds);
  }
}

bool AabbTree::is_valid() const {
  return std::ranges::all_of(nodes_, [&](const Node& node) {
    if (node.parent < 0) return true;
    const Bounds& outer = nodes_[node.parent].bounds;
    Bounds joined = outer;
    joined.join(node.bounds);
    return joined.sides == outer.sides;
  });
}

}  // namespace impactlab::robust::detail
