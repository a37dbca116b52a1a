#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "impactlab/robust/core/compiler.hpp"

namespace impactlab::robust::detail {

using Vec6 = std::array<double, 6>;

inline double dot6(const Vec6& x, const Vec6& y) {
  return (x[0] * y[0] + x[2] * y[2] + x[4] * y[4]) + (x[1] * y[1] + x[3] * y[3] + x[5] * y[5]);
}

inline void add_scaled(Vec6& sum, const Vec6& x, double factor) {
  const Vec6 copy = x;  // It cannot alias the sum, so the loop takes vector instructions.
  ROBUST_UNROLL(6)
  for (int i = 0; i < 6; ++i) sum[i] += copy[i] * factor;
}

/// A sparse, symmetric, positive definite system with six unknowns for each node of a graph. It
/// starts as the identity.
class BlockCholesky {
 public:
  /// Chooses the order of elimination. False if factoring would take more than `budget` products
  /// of two blocks.
  bool analyse(int nodes, std::span<const std::pair<int, int>> edges, int budget);

  void reset();
  /// Adds `weight` times the outer product of a row with itself. A node of -1 is left out.
  void add(int a, const Vec6& on_a, int b, const Vec6& on_b, double weight);
  void factor();
  /// Turns the right-hand side into the solution.
  void solve(std::span<Vec6> x) const;

 private:
  using Block = std::array<Vec6, 6>;

  /// A block below the diagonal.
  struct Entry {
    int row;
    Block block;
  };

  struct Column {
    int node = 0;
    Block diagonal{};
    std::vector<Entry> below;  ///< In the order of elimination.
  };

  Block& block_at(int row_node, int column_node);

  std::vector<Column> columns_;
  std::vector<int> ranks_;  ///< Each node's place in `columns_`.
};

}  // namespace impactlab::robust::detail
