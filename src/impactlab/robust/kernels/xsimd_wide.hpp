#pragma once

#include <xsimd/xsimd.hpp>

#include "impactlab/robust/kernels/lanes.hpp"

// The same as `plain_wide.hpp`, in registers of eight or of four.

namespace impactlab::robust::detail::KERNEL_SET {

#if XSIMD_WITH_AVX2
using Register = xsimd::batch<float, xsimd::avx2>;
#elif XSIMD_WITH_SSE2
using Register = xsimd::batch<float, xsimd::sse2>;
#else
using Register = xsimd::batch<float, xsimd::neon64>;
#endif

inline constexpr std::size_t register_count = lane_count / Register::size;

struct Wide {
  std::array<Register, register_count> parts;

  Wide() = default;
  Wide(const std::array<Register, register_count>& registers) : parts(registers) {}
  Wide(float value) { parts.front() = parts.back() = Register(value); }
  Wide(const Lanes& lanes) {
    parts.front() = Register::load_aligned(lanes.values.data());
    if constexpr (register_count > 1)
      parts.back() = Register::load_aligned(lanes.values.data() + 4);
  }
  void store(float* to) const {
    parts.front().store_aligned(to);
    if constexpr (register_count > 1) parts.back().store_aligned(to + 4);
  }
};

template <class Operation, class... Wides>
Wide each_register(const Operation& operation, const Wides&... wides) {
  Wide result;
  result.parts.front() = operation(wides.parts.front()...);
  if constexpr (register_count > 1) result.parts.back() = operation(wides.parts.back()...);
  return result;
}

inline Wide operator+(const Wide& a, const Wide& b) {
  return each_register([](const Register& x, const Register& y) { return x + y; }, a, b);
}
inline Wide operator-(const Wide& a, const Wide& b) {
  return each_register([](const Register& x, const Register& y) { return x - y; }, a, b);
}
inline Wide operator*(const Wide& a, const Wide& b) {
  return each_register([](const Register& x, const Register& y) { return x * y; }, a, b);
}
#if XSIMD_WITH_SSE2
inline Wide operator/(const Wide& a, const Wide& b) {
  return each_register([](const Register& x, const Register& y) { return x / y; }, a, b);
}
inline Wide root(const Wide& a) {
  return each_register([](const Register& x) { return xsimd::sqrt(x); }, a);
}
#else
// On NEON, xsimd only approximates these.
inline Wide operator/(const Wide& a, const Wide& b) {
  return each_register([](const Register& x, const Register& y) { return vdivq_f32(x, y); }, a, b);
}
inline Wide root(const Wide& a) {
  return each_register([](const Register& x) { return vsqrtq_f32(x); }, a);
}
#endif
inline Wide if_greater(const Wide& a, const Wide& b, const Wide& yes, const Wide& no) {
  return each_register([](const Register& x, const Register& y, const Register& p,
                          const Register& q) { return xsimd::select(x > y, p, q); },
                       a, b, yes, no);
}

// On x86 these are by definition a > b ? a : b and a < b ? a : b, signs of zero included.
inline Wide larger(const Wide& a, const Wide& b) {
  if constexpr (XSIMD_WITH_SSE2 == 0) return if_greater(a, b, a, b);
  return each_register([](const Register& x, const Register& y) { return xsimd::max(x, y); }, a, b);
}
inline Wide smaller(const Wide& a, const Wide& b) {
  if constexpr (XSIMD_WITH_SSE2 == 0) return if_greater(b, a, a, b);
  return each_register([](const Register& x, const Register& y) { return xsimd::min(x, y); }, a, b);
}

using WideRecord = std::array<Wide, lane_count>;

// xsimd has no shuffle across the halves of an AVX register, and its versions differ on those
// within.
#if XSIMD_WITH_AVX2
inline Wide interleave_low(const Wide& a, const Wide& b) {
  return std::array{Register(_mm256_unpacklo_ps(a.parts[0], b.parts[0]))};
}
inline Wide interleave_high(const Wide& a, const Wide& b) {
  return std::array{Register(_mm256_unpackhi_ps(a.parts[0], b.parts[0]))};
}
inline Wide low_halves(const Wide& a, const Wide& b) {
  return std::array{Register(_mm256_permute2f128_ps(a.parts[0], b.parts[0], 0x20))};
}
inline Wide high_halves(const Wide& a, const Wide& b) {
  return std::array{Register(_mm256_permute2f128_ps(a.parts[0], b.parts[0], 0x31))};
}
#else
inline Wide interleave_low(const Wide& a, const Wide& b) {
  return std::array{xsimd::zip_lo(a.parts[0], b.parts[0]), xsimd::zip_lo(a.parts[1], b.parts[1])};
}
inline Wide interleave_high(const Wide& a, const Wide& b) {
  return std::array{xsimd::zip_hi(a.parts[0], b.parts[0]), xsimd::zip_hi(a.parts[1], b.parts[1])};
}
inline Wide low_halves(const Wide& a, const Wide& b) {
  return std::array{a.parts[0], b.parts[0]};
}
inline Wide high_halves(const Wide& a, const Wide& b) {
  return std::array{a.parts[1], b.parts[1]};
}
#endif

inline WideRecord transposed(const WideRecord& m) {
  const auto squares = [](const Wide& p, const Wide& q, const Wide& r, const Wide& s) {
    const Wide low_pr = interleave_low(p, r);
    const Wide low_qs = interleave_low(q, s);
    const Wide high_pr = interleave_high(p, r);
    const Wide high_qs = interleave_high(q, s);
    return std::array{interleave_low(low_pr, low_qs), interleave_high(low_pr, low_qs),
                      interleave_low(high_pr, high_qs), interleave_high(high_pr, high_qs)};
  };
  const auto l = squares(low_halves(m[0], m[4]), low_halves(m[1], m[5]), low_halves(m[2], m[6]),
                         low_halves(m[3], m[7]));
  const auto h = squares(high_halves(m[0], m[4]), high_halves(m[1], m[5]), high_halves(m[2], m[6]),
                         high_halves(m[3], m[7]));
  return {l[0], l[1], l[2], l[3], h[0], h[1], h[2], h[3]};
}

template <class Record>
WideRecord gather(const Record* records, const LaneIndices& indices) {
  const auto at = [&](int lane) { return Wide(records[indices[lane]].values); };
  return transposed({at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)});
}

template <class Record>
void scatter(const WideRecord& wide, Record* records, const LaneIndices& indices) {
  const WideRecord rows = transposed(wide);
  [&]<int... lane>(std::integer_sequence<int, lane...>) {
    ((indices[lane] >= 0 ? rows[lane].store(records[indices[lane]].values.values.data()) : void()),
     ...);
  }(std::make_integer_sequence<int, lane_count>());
}

}  // namespace impactlab::robust::detail::KERNEL_SET
