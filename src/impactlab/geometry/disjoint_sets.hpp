#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace impactlab::geometry {

/// Union-find. A set is known by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size), count_(static_cast<int>(size)) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int find(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  /// False if they were in one set already.
  bool join(int a, int b) {
    a = find(a);
    b = find(b);
    if (a == b) return false;
    parents_[std::max(a, b)] = std::min(a, b);
    --count_;
    return true;
  }

  int count() const { return count_; }

  /// For each member, the number of its set, from 0 to `count()`.
  std::vector<int> labels() {
    std::vector<int> numbers(parents_.size());
    int next = 0;
    for (int i = 0; i < std::ssize(numbers); ++i)
      numbers[i] = find(i) == i ? next++ : numbers[find(i)];
    return numbers;
  }

 private:
  std::vector<int> parents_;
  int count_;
};

}  // namespace impactlab::geometry
