#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "impactlab/frame/frame.hpp"

namespace impactlab::sim {

class World;

/// Follows the centres of bodies and projectiles through the scene's regions. It tests the whole
/// way of each step, so nothing is too fast for a thin region.
class Regions {
 public:
  explicit Regions(const World& world);

  bool empty() const { return regions_.empty(); }
  /// To be called at the start, and after every step of this length.
  void follow_bodies(double length);
  void follow(std::span<const frame::Projectile> projectiles, double length);

  void report(frame::Frame& frame) const { frame.regions = regions_; }

 private:
  struct Visitor {
    std::size_t visit = 0;
    int entry_side = 0;
  };

  void follow(const std::string& name, const glm::dvec3& from, const glm::dvec3& to, double length);

  const World& world_;
  std::vector<frame::Region> regions_;
  std::vector<std::map<std::string, Visitor>> visitors_;  ///< For each region.
  std::map<std::uint32_t, glm::dvec3> projectiles_;       ///< Where each was, by id.
};

}  // namespace impactlab::sim
