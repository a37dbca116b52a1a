#pragma once

#include <optional>

#include "impactlab/fracture/cut/solid.hpp"
#include "impactlab/fracture/substance.hpp"

namespace impactlab::fracture::detail {

/// A force and a torque, or an impulse and an angular impulse. Unless said otherwise, it is in the
/// asset's frame, and the torque is about that frame's origin.
struct Wrench {
  Vec3 force{0};
  Vec3 torque{0};

  static Wrench at(const Vec3& point, const Vec3& force) { return {force, cross(point, force)}; }
  Vec3 torque_about(const Vec3& point) const { return torque - cross(point, force); }
  Wrench placed(const Pose& pose) const {
    const Vec3 turned = pose.basis * force;
    return {turned, pose.basis * torque + cross(pose.origin, turned)};
  }
  Wrench operator*(double factor) const { return {force * factor, torque * factor}; }
  Wrench& operator+=(const Wrench& other) {
    force += other.force;
    torque += other.torque;
    return *this;
  }
};

/// The flat area over which two solids are joined.
struct Section {
  Vec3 center{0};
  Vec3 normal{0, 1, 0};  ///< Out of the first solid.
  Vec3 wide{1, 0, 0};    ///< The principal axis along which it is widest.
  double area = 0;
  /// The sides of the rectangle with the same second moments per area; the first is along `wide`.
  double width = 0;
  double depth = 0;

  Section placed(const Pose& pose) const {
    return {pose(center), pose.basis * normal, pose.basis * wide, area, width, depth};
  }
  Vec3 deep() const { return cross(normal, wide); }
  /// Saint-Venant's torsion constant, exact for an ellipse and for a thin strip.
  double torsion_constant() const {
    return area / 3 * (width * width * depth * depth) / (width * width + depth * depth);
  }
};

/// Where faces of two solids lie against each other, within a tolerance; one for each plane.
std::vector<Section> sections_between(const Solid& first, const Solid& second, double tolerance);

/// Where a solid's outer faces lie in a convex one, or at most `gap` from it.
std::vector<Section> sections_on(const Solid& solid, const Solid& footing, double gap);

/// A section's greatest stress over its strength. `load` acts on the first solid, with its torque
/// about the section's centre.
double stress_ratio(const Section& section, const Wrench& load, const Substance& substance,
                    const Vec3& grain);

/// The least of a substance's tensile strengths.
double weakest_tension(const Substance& substance);

}  // namespace impactlab::fracture::detail
