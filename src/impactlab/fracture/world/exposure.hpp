#pragma once

#include <unordered_map>

#include "impactlab/fracture/blast.hpp"
#include "impactlab/fracture/bonds/bond.hpp"
#include "impactlab/fracture/world/shapes.hpp"

namespace impactlab::fracture::detail {

class RigidPart;

/// What a blast gives a surface, in that surface's frame.
struct Exposure {
  Wrench impulse;
  double total = 0;    ///< The sum of the magnitudes, N s.
  double area = 0;     ///< What it reaches.
  double densest = 0;  ///< The most on a square metre of that, N s.
  double peak = 0;     ///< The most on a square metre that would face it.
  Vec3 peak_at{0};
};

/// Sums a blast's impulse over surfaces, with a ray to each patch for what shields it.
class BlastWave {
 public:
  BlastWave(const btCollisionWorld& world, const Blast& blast, double unit)
      : world_(world), blast_(blast), unit_(unit), center_(to_si(blast.position, unit)) {}

  const Vec3& center() const { return center_; }
  /// Judged by its box alone.
  bool may_reach(const btCollisionObject& object) const;

  Exposure on_object(const btCollisionObject& object);
  /// For each piece, in the asset's frame.
  std::vector<Exposure> on_pieces(const RigidPart& part) const;

 private:
  class Sampler;

  const btCollisionWorld& world_;
  const Blast& blast_;
  double unit_;
  Vec3 center_;
  std::unordered_map<const btCollisionShape*, ShapeGeometry> shapes_;
};

}  // namespace impactlab::fracture::detail
