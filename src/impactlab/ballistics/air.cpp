#include "impactlab/ballistics/air.hpp"

#include <cmath>

namespace impactlab::ballistics {
namespace {

constexpr double vertical_share = 0.25;

/// The finalizer of SplitMix64.
std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Three numbers between -1 and 1, from 21 bits each.
glm::dvec3 gust(std::uint64_t stream, std::int64_t index) {
  const std::uint64_t bits = scramble(stream + static_cast<std::uint64_t>(index));
  const auto part = [bits](unsigned shift) {
    return static_cast<double>((bits >> shift) & 0x1fffffU) * 0x1p-20 - 1;
  };
  return {part(0), part(21) * vertical_share, part(42)};
}

}  // namespace

glm::dvec3 Gusts::at(double time) const {
  const double whole = std::floor(time / period);
  const double x = time / period - whole;
  // Two derivatives are continuous from gust to gust, so that high-order methods keep their edge.
  const double share = x * x * x * (10 + x * (6 * x - 15));
  const std::uint64_t stream = scramble(seed);
  const auto index = static_cast<std::int64_t>(whole);
  return strength * ((1 - share) * gust(stream, index) + share * gust(stream, index + 1));
}

}  // namespace impactlab::ballistics
