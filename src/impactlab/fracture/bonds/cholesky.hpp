#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

namespace impactlab::fracture::detail {

using Vector6 = std::array<double, 6>;
using Block = std::array<Vector6, 6>;  ///< By row.

/// Solves a sparse, symmetric, positive definite system of 6 x 6 blocks as L Lᵀ, eliminating in
/// order of minimum degree.
class BlockCholesky {
 public:
  /// `edges` are the places off the diagonal that `add` may be given, in either order.
  BlockCholesky(int size, std::span<const std::pair<int, int>> edges);

  /// What `factor` will take, in products of two blocks.
  double cost() const;

  /// Off the diagonal, the transposed block at (column, row) is implied.
  void add(int row, int column, const Block& block);
  void factor();
  void solve(std::vector<Vector6>& values) const;

 private:
  /// All in the order of elimination.
  struct Column {
    int node = 0;
    Block diagonal{};
    std::vector<int> rows;  ///< Below the diagonal, ascending.
    std::vector<Block> blocks;
  };

  std::vector<Column> columns_;
  std::vector<int> place_of_;
};

}  // namespace impactlab::fracture::detail
