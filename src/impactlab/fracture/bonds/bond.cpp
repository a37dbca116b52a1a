#include "impactlab/fracture/bonds/bond.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::fracture::detail {
namespace {

constexpr double parallel_cosine = 0.99999;

/// Fibres make wood this many times stronger in shear across its end grain than along its side.
constexpr double end_grain_shear = 6;
constexpr double least_friction = 0.6;

/// The moments of polygons in one plane, about a point of it.
struct AreaMoments {
  Plane plane;
  Vec3 origin;
  double area = 0;
  Vec3 first{0};
  Mat3 second{0};

  void add(std::span<const Vec3> polygon) {
    for (std::size_t i = 2; i < polygon.size(); ++i) {
      const Vec3 a = polygon[0] - origin;
      const Vec3 b = polygon[i - 1] - origin;
      const Vec3 c = polygon[i] - origin;
      const Vec3 sum = a + b + c;
      const double part = length(cross(b - a, c - a)) / 2;
      area += part;
      first += sum * (part / 3);
      second +=
          (outerProduct(a, a) + outerProduct(b, b) + outerProduct(c, c) + outerProduct(sum, sum)) *
          (part / 12);
    }
  }

  Section section() const {
    const Vec3 offset = first / area;
    const Mat3 spread = second / area - outerProduct(offset, offset);
    const Vec3 u = perpendicular(plane.normal);
    const Vec3 v = cross(plane.normal, u);
    const double uu = dot(u, spread * u);
    const double vv = dot(v, spread * v);
    const double uv = dot(u, spread * v);
    const double angle = std::atan2(2 * uv, uu - vv) / 2;
    const double difference = std::hypot(uu - vv, 2 * uv);
    return {origin + offset,
            plane.normal,
            u * std::cos(angle) + v * std::sin(angle),
            area,
            std::sqrt(6 * (uu + vv + difference)),
            std::sqrt(6 * std::max(uu + vv - difference, 0.0))};
  }
};

void add_polygon(std::vector<AreaMoments>& planes, std::span<const Vec3> polygon,
                 const Plane& plane, double tolerance) {
  auto same = std::ranges::find_if(planes, [&](const AreaMoments& known) {
    return dot(known.plane.normal, plane.normal) > parallel_cosine &&
           std::abs(dot(plane.normal, known.origin) - plane.offset) <= tolerance;
  });
  if (same == planes.end()) same = planes.insert(same, {plane, polygon[0]});
  same->add(polygon);
}

std::vector<Section> sections_of(std::span<const AreaMoments> planes, double tolerance) {
  std::vector<Section> sections;
  for (const AreaMoments& plane : planes) {
    if (plane.area <= tolerance * tolerance) continue;
    if (const Section section = plane.section(); section.depth > tolerance)
      sections.push_back(section);
  }
  return sections;
}

}  // namespace

std::vector<Section> sections_between(const Solid& first, const Solid& second, double tolerance) {
  std::vector<AreaMoments> planes;
  std::vector<Vec3> shared;
  for (const Face& face : first.faces) {
    const Vec3& normal = face.plane.normal;
    for (const Face& other : second.faces) {
      if (dot(normal, other.plane.normal) > -parallel_cosine) continue;
      const auto border = second.corners_of(other);
      if (std::abs(dot(normal, border[0].position) - face.plane.offset) > tolerance) continue;
      shared.clear();
      for (const Corner& corner : first.corners_of(face)) shared.push_back(corner.position);
      for (std::size_t i = 0; i < border.size() && !shared.empty(); ++i) {
        const Vec3& from = border[i].position;
        const Vec3 outwards = cross(normal, border[(i + 1) % border.size()].position - from);
        // The direction of a very short edge is noise.
        if (length(outwards) > 1e-3 * tolerance) clip(shared, {outwards, dot(outwards, from)});
      }
      if (shared.empty()) continue;
      add_polygon(planes, shared, face.plane, tolerance);
    }
  }
  return sections_of(planes, tolerance);
}

std::vector<Section> sections_on(const Solid& solid, const Solid& footing, double gap) {
  std::vector<AreaMoments> planes;
  std::vector<Vec3> shared;
  for (const Face& face : solid.faces) {
    if (face.triangle == inner_face) continue;
    // The face is moved outwards into the footing: by less for a footing thinner than the gap.
    for (const double shift : {gap, gap / 4, gap / 50}) {
      shared.clear();
      for (const Corner& corner : solid.corners_of(face)) shared.push_back(corner.position);
      for (const Face& side : footing.faces) {
        const Vec3& normal = side.plane.normal;
        clip(shared, {normal, side.plane.offset - shift * dot(normal, face.plane.normal)});
      }
      if (shared.empty()) continue;
      add_polygon(planes, shared, face.plane, gap / 50);
      break;
    }
  }
  return sections_of(planes, gap / 50);
}

// With N along the normal, V across it, the bending moments M and the torque T:
//
//   tension      N / A + |M / S|        with the section modulus S = A d / 6 about each axis
//   compression  -N / A + |M / S|
//   shear        |V| / A + |T| d / J    against c + mu max(-N / A, 0)
//
// Mohr-Coulomb's mu is the one with which a pillar fails at its compressive strength f on its worst
// plane: f = 2 c / (sqrt(1 + mu²) - mu).
double stress_ratio(const Section& section, const Wrench& load, const Substance& substance,
                    const Vec3& grain) {
  const double pull = dot(load.force, section.normal);
  const double axial = pull / section.area;
  const double about_wide = dot(load.torque, section.wide) / section.depth;
  const double about_deep = dot(load.torque, section.deep()) / section.width;
  const double bending =
      6 * std::sqrt(about_wide * about_wide + about_deep * about_deep) / section.area;
  const double shear =
      length(load.force - section.normal * pull) / section.area +
      std::abs(dot(load.torque, section.normal)) * section.depth / section.torsion_constant();

  auto [tensile, cohesion, compressive] = substance.strengths;
  const double friction =
      std::max(compressive / (4 * cohesion) - cohesion / compressive, least_friction);
  if (substance.cross_grain_strength > 0) {
    const double end_on = std::abs(dot(section.normal, grain));
    tensile = glm::mix(substance.cross_grain_strength, tensile, end_on * end_on);
    cohesion *= glm::mix(1.0, end_grain_shear, end_on);
  }
  return std::max({(bending + axial) / tensile, (bending - axial) / compressive,
                   shear / (cohesion + friction * std::max(-axial, 0.0))});
}

double weakest_tension(const Substance& substance) {
  return substance.cross_grain_strength > 0 ? substance.cross_grain_strength
                                            : substance.strengths.tensile;
}

}  // namespace impactlab::fracture::detail
