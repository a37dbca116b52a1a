#pragma once

#include <cmath>

#include "impactlab/robust/kernels/lanes.hpp"

namespace impactlab::robust::detail::KERNEL_SET {

/// Eight numbers in a kernel's hands. It converts from one number, and from `Lanes`, unasked.
struct Wide {
  std::array<float, lane_count> values;

  Wide() = default;
  Wide(float value) { values.fill(value); }
  Wide(const Lanes& lanes) : values(lanes.values) {}
  void store(float* to) const {
    for (int i = 0; i < lane_count; ++i) to[i] = values[i];
  }
};

template <class Operation, class... Wides>
Wide each_lane(const Operation& operation, const Wides&... wides) {
  Wide result;
  for (int i = 0; i < lane_count; ++i) result.values[i] = operation(wides.values[i]...);
  return result;
}

inline Wide operator+(const Wide& a, const Wide& b) {
  return each_lane([](float x, float y) { return x + y; }, a, b);
}
inline Wide operator-(const Wide& a, const Wide& b) {
  return each_lane([](float x, float y) { return x - y; }, a, b);
}
inline Wide operator*(const Wide& a, const Wide& b) {
  return each_lane([](float x, float y) { return x * y; }, a, b);
}
inline Wide operator/(const Wide& a, const Wide& b) {
  return each_lane([](float x, float y) { return x / y; }, a, b);
}
inline Wide root(const Wide& a) {
  return each_lane([](float x) { return std::sqrt(x); }, a);
}
/// `yes` in the lanes where a > b, and `no` in the others.
inline Wide if_greater(const Wide& a, const Wide& b, const Wide& yes, const Wide& no) {
  return each_lane([](float x, float y, float p, float q) { return x > y ? p : q; }, a, b, yes, no);
}

inline Wide larger(const Wide& a, const Wide& b) {
  return if_greater(a, b, a, b);
}
inline Wide smaller(const Wide& a, const Wide& b) {
  return if_greater(b, a, a, b);
}

using WideRecord = std::array<Wide, lane_count>;

/// Element i of the result holds element i of each record.
template <class Record>
WideRecord gather(const Record* records, const LaneIndices& indices) {
  WideRecord result;
  for (int lane = 0; lane < lane_count; ++lane) {
    for (int i = 0; i < lane_count; ++i) result[i].values[lane] = records[indices[lane]].values[i];
  }
  return result;
}

/// The reverse, for the lanes whose index is not negative.
template <class Record>
void scatter(const WideRecord& wide, Record* records, const LaneIndices& indices) {
  for (int lane = 0; lane < lane_count; ++lane) {
    if (indices[lane] < 0) continue;
    for (int i = 0; i < lane_count; ++i) records[indices[lane]].values[i] = wide[i].values[lane];
  }
}

}  // namespace impactlab::robust::detail::KERNEL_SET
