#include "impactlab/robust/solver/block_cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace impactlab::robust::detail {
namespace {

using Block = std::array<Vec6, 6>;

void add_outer(Block& block, const Vec6& left, const Vec6& right, double weight) {
  const Vec6 row = right;
  for (int i = 0; i < 6; ++i) add_scaled(block[i], row, left[i] * weight);
}

/// Leaves the lower factor, with the reciprocals of its diagonal.
void factor_block(Block& m) {
  for (int j = 0; j < 6; ++j) {
    for (int k = 0; k < j; ++k) {
      for (int i = j; i < 6; ++i) m[i][j] -= m[i][k] * m[j][k];
    }
    // The matrix is the identity plus a positive part, so only rounding gives a smaller pivot.
    m[j][j] = 1 / std::sqrt(std::max(m[j][j], 1.0));
    for (int i = j + 1; i < 6; ++i) m[i][j] *= m[j][j];
  }
}

void forward(const Block& lower, Vec6& x) {
  ROBUST_UNROLL(6)
  for (int i = 0; i < 6; ++i) {
    for (int k = 0; k < i; ++k) x[i] -= lower[i][k] * x[k];
    x[i] *= lower[i][i];
  }
}

void backward(const Block& lower, Vec6& x) {
  ROBUST_UNROLL(6)
  for (int i = 5; i >= 0; --i) {
    for (int k = i + 1; k < 6; ++k) x[i] -= lower[k][i] * x[k];
    x[i] *= lower[i][i];
  }
}

}  // namespace

// Always takes the node with the fewest neighbours next, which makes chains and trees free of fill.
bool BlockCholesky::analyse(int nodes, std::span<const std::pair<int, int>> edges, int budget) {
  std::vector<std::vector<int>> neighbours(nodes);
  const auto connect = [&](int from, int to) {
    std::vector<int>& list = neighbours[from];
    if (from != to && std::ranges::find(list, to) == list.end()) list.push_back(to);
  };
  for (const auto& [a, b] : edges) {
    connect(a, b);
    connect(b, a);
  }
  columns_.resize(nodes);
  ranks_.assign(nodes, -1);
  for (int rank = 0; rank < nodes; ++rank) {
    int next = -1;
    for (int node = 0; node < nodes; ++node) {
      if (ranks_[node] >= 0) continue;
      if (next < 0 || neighbours[node].size() < neighbours[next].size()) next = node;
      if (neighbours[next].size() <= 1) break;
    }
    ranks_[next] = rank;
    const int degree = static_cast<int>(neighbours[next].size());
    budget -= 1 + degree * (degree + 1) / 2;
    if (budget < 0) return false;
    columns_[rank].node = next;
    columns_[rank].below.clear();
    for (const int other : neighbours[next]) {
      columns_[rank].below.push_back({other, {}});
      std::erase(neighbours[other], next);
      for (const int third : neighbours[next]) connect(other, third);
    }
  }
  for (Column& column : columns_) {
    std::ranges::sort(column.below, {}, [&](const Entry& entry) { return ranks_[entry.row]; });
  }
  return true;
}

BlockCholesky::Block& BlockCholesky::block_at(int row_node, int column_node) {
  return std::ranges::find(columns_[ranks_[column_node]].below, row_node, &Entry::row)->block;
}

void BlockCholesky::reset() {
  for (Column& column : columns_) {
    column.diagonal = {};
    for (int i = 0; i < 6; ++i) column.diagonal[i][i] = 1;
    for (Entry& entry : column.below) entry.block = {};
  }
}

void BlockCholesky::add(int a, const Vec6& on_a, int b, const Vec6& on_b, double weight) {
  if (a >= 0) add_outer(columns_[ranks_[a]].diagonal, on_a, on_a, weight);
  if (b >= 0) add_outer(columns_[ranks_[b]].diagonal, on_b, on_b, weight);
  if (a < 0 || b < 0) return;
  if (ranks_[a] > ranks_[b]) {
    add_outer(block_at(a, b), on_a, on_b, weight);
  } else {
    add_outer(block_at(b, a), on_b, on_a, weight);
  }
}

void BlockCholesky::factor() {
  for (Column& column : columns_) {
    factor_block(column.diagonal);
    for (Entry& entry : column.below) {
      for (Vec6& row : entry.block) forward(column.diagonal, row);
    }
    for (auto right = column.below.begin(); right != column.below.end(); ++right) {
      Block turned;
      for (int i = 0; i < 6; ++i) {
        for (int k = 0; k < 6; ++k) turned[k][i] = right->block[i][k];
      }
      Column& later = columns_[ranks_[right->row]];
      auto target = later.below.begin();
      for (auto left = right; left != column.below.end(); ++left) {
        while (left != right && target->row != left->row) ++target;
        Block& block = left == right ? later.diagonal : target->block;
        for (int i = 0; i < 6; ++i) {
          Vec6 row = block[i];
          ROBUST_UNROLL(6)
          for (int k = 0; k < 6; ++k) add_scaled(row, turned[k], -left->block[i][k]);
          block[i] = row;
        }
      }
    }
  }
}

void BlockCholesky::solve(std::span<Vec6> x) const {
  for (const Column& column : columns_) {
    if (x[column.node] == Vec6{}) continue;
    forward(column.diagonal, x[column.node]);
    for (const Entry& entry : column.below) {
      for (int i = 0; i < 6; ++i) x[entry.row][i] -= dot6(entry.block[i], x[column.node]);
    }
  }
  for (const Column& column : std::views::reverse(columns_)) {
    Vec6 own = x[column.node];
    for (const Entry& entry : column.below) {
      for (int i = 0; i < 6; ++i) add_scaled(own, entry.block[i], -x[entry.row][i]);
    }
    backward(column.diagonal, own);
    x[column.node] = own;
  }
}

}  // namespace impactlab::robust::detail
