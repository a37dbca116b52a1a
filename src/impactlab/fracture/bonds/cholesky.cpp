#include "impactlab/fracture/bonds/cholesky.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <set>

namespace impactlab::fracture::detail {
namespace {

Block transposed(const Block& block) {
  Block result;
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) result[i][j] = block[j][i];
  }
  return result;
}

/// target -= a b
void subtract_product(Block& target, const Block& a, const Block& b) {
  for (int i = 0; i < 6; ++i) {
    Vector6 row = target[i];
    const Vector6 x = a[i];
    for (int j = 0; j < 6; ++j) {
      row[j] -= x[0] * b[0][j] + x[1] * b[1][j] + x[2] * b[2][j] + x[3] * b[3][j] + x[4] * b[4][j] +
                x[5] * b[5][j];
    }
    target[i] = row;
  }
}

/// Leaves the lower triangle, with the reciprocals on its diagonal.
void factor_block(Block& block) {
  for (int i = 0; i < 6; ++i) {
    // Rounding must not make a pivot negative where a whole part hangs by a thread.
    const double least = 1e-15 * std::abs(block[i][i]) + 1e-100;
    for (int j = 0; j <= i; ++j) {
      double sum = block[i][j];
      for (int k = 0; k < j; ++k) sum -= block[i][k] * block[j][k];
      block[i][j] = j < i ? sum * block[j][j] : 1 / std::sqrt(std::max(std::abs(sum), least));
    }
  }
}

void solve_lower(const Block& lower, Vector6& x) {
  for (int i = 0; i < 6; ++i) {
    for (int k = 0; k < i; ++k) x[i] -= lower[i][k] * x[k];
    x[i] *= lower[i][i];
  }
}

void solve_upper(const Block& lower, Vector6& x) {
  for (int i = 5; i >= 0; --i) {
    for (int k = i + 1; k < 6; ++k) x[i] -= lower[k][i] * x[k];
    x[i] *= lower[i][i];
  }
}

}  // namespace

BlockCholesky::BlockCholesky(int size, std::span<const std::pair<int, int>> edges)
    : place_of_(size) {
  std::vector<std::vector<int>> neighbours(size);
  for (const auto& [a, b] : edges) {
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  std::set<std::pair<std::size_t, int>> by_degree;
  for (int node = 0; node < size; ++node) {
    std::vector<int>& list = neighbours[node];
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
    by_degree.emplace(list.size(), node);
  }
  columns_.reserve(size);
  std::vector<int> merged;
  while (!by_degree.empty()) {
    const int node = by_degree.extract(by_degree.begin()).value().second;
    for (const int other : neighbours[node]) {
      merged.clear();
      std::ranges::set_union(neighbours[other], neighbours[node], std::back_inserter(merged));
      std::erase_if(merged, [&](int i) { return i == node || i == other; });
      auto entry = by_degree.extract({neighbours[other].size(), other});
      entry.value().first = merged.size();
      by_degree.insert(std::move(entry));
      neighbours[other].swap(merged);
    }
    place_of_[node] = static_cast<int>(columns_.size());
    columns_.push_back({.node = node, .rows = std::move(neighbours[node])});
  }
  for (Column& column : columns_) {
    for (int& row : column.rows) row = place_of_[row];
    std::ranges::sort(column.rows);
    column.blocks.resize(column.rows.size());
  }
}

double BlockCholesky::cost() const {
  double products = 0;
  for (const Column& column : columns_)
    products += static_cast<double>(column.rows.size() * (column.rows.size() + 1)) / 2;
  return products;
}

void BlockCholesky::add(int row, int column, const Block& block) {
  const int i = place_of_[row];
  const int j = place_of_[column];
  Column& owner = columns_[std::min(i, j)];
  Block& target =
      i == j
          ? owner.diagonal
          : owner.blocks[std::ranges::lower_bound(owner.rows, std::max(i, j)) - owner.rows.begin()];
  for (int r = 0; r < 6; ++r) {
    for (int c = 0; c < 6; ++c) target[r][c] += i >= j ? block[r][c] : block[c][r];
  }
}

void BlockCholesky::factor() {
  for (Column& column : columns_) {
    factor_block(column.diagonal);
    for (Block& block : column.blocks) {
      for (Vector6& row : block) solve_lower(column.diagonal, row);
    }
    for (std::size_t j = 0; j < column.rows.size(); ++j) {
      Column& later = columns_[column.rows[j]];
      const Block right = transposed(column.blocks[j]);
      subtract_product(later.diagonal, column.blocks[j], right);
      std::size_t place = 0;
      for (std::size_t i = j + 1; i < column.rows.size(); ++i) {
        while (later.rows[place] != column.rows[i]) ++place;
        subtract_product(later.blocks[place], column.blocks[i], right);
      }
    }
  }
}

void BlockCholesky::solve(std::vector<Vector6>& values) const {
  for (const Column& column : columns_) {
    solve_lower(column.diagonal, values[column.node]);
    const Vector6 x = values[column.node];
    for (std::size_t i = 0; i < column.rows.size(); ++i) {
      Vector6& y = values[columns_[column.rows[i]].node];
      for (int r = 0; r < 6; ++r) {
        for (int c = 0; c < 6; ++c) y[r] -= column.blocks[i][r][c] * x[c];
      }
    }
  }
  for (const Column& column : std::views::reverse(columns_)) {
    Vector6 x = values[column.node];
    for (std::size_t i = 0; i < column.rows.size(); ++i) {
      const Vector6& y = values[columns_[column.rows[i]].node];
      for (int r = 0; r < 6; ++r) {
        for (int c = 0; c < 6; ++c) x[c] -= column.blocks[i][r][c] * y[r];
      }
    }
    solve_upper(column.diagonal, x);
    values[column.node] = x;
  }
}

}  // namespace impactlab::fracture::detail
