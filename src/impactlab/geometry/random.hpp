#pragma once

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <cmath>
#include <cstdint>
#include <string_view>

namespace impactlab::geometry {

/// SplitMix64. The standard library's distributions differ between implementations; a seed must
/// give the same scene everywhere.
class Random {
 public:
  /// Each `stream`, such as a body's name, gets a sequence of its own from the same seed.
  explicit Random(std::uint64_t seed, std::string_view stream = {}) : state_(seed) {
    for (const char letter : stream) state_ = next() ^ static_cast<unsigned char>(letter);
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(next() >> 11U) * 0x1p-53;
  }

  glm::dvec3 in_cube() { return {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)}; }

  glm::dvec3 in_ball() {
    for (;;) {
      const glm::dvec3 point = in_cube();
      const double squared = glm::dot(point, point);
      if (squared <= 1 && squared > 1e-12) return point;
    }
  }

  glm::dvec3 direction() { return glm::normalize(in_ball()); }

 private:
  std::uint64_t state_;
};

}  // namespace impactlab::geometry
