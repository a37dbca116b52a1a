#include "impactlab/fracture/world/anchoring.hpp"

#include <algorithm>

#include "impactlab/fracture/cut/sources.hpp"
#include "impactlab/fracture/world/shapes.hpp"

namespace impactlab::fracture::detail {
namespace {

/// How deep a part may be sunk in a triangle mesh, in metres.
constexpr double mesh_depth = 0.1;
constexpr int footing_segments = 32;

void add_hull(std::span<const Vec3> points, std::vector<Solid>& solids) {
  if (const auto hull = geometry::convex_hull(points)) solids.push_back(solid_of(*hull));
}

/// Convex solids that fill the mount near a region, all in the mount's frame.
std::vector<Solid> footings_of(const Mount& mount, const Aabb& region, const Vec3& outside,
                               double unit) {
  std::vector<Solid> solids;
  if (mount.part != nullptr) {
    for (const int piece : mount.part->finder().within(mount.part->lattice, region, 0)) {
      const Solid& solid = mount.part->lattice.cell(piece).solid;
      if (solid.convex) {
        solids.push_back(solid);
      } else {
        add_hull(hull_points(solid, 64), solids);
      }
    }
    return solids;
  }
  ShapeGeometry shape =
      geometry_of(*mount.object->getCollisionShape(), unit, footing_segments, region);
  for (const glm::ivec3& triangle : shape.mesh.triangles) {
    const Vec3& a = shape.mesh.vertices[triangle.x];
    const Vec3& b = shape.mesh.vertices[triangle.y];
    const Vec3& c = shape.mesh.vertices[triangle.z];
    const Vec3 area = cross(b - a, c - a);
    if (square(area) == 0) continue;
    const Vec3 down = normalize(area) * (dot(area, outside - a) > 0 ? -mesh_depth : mesh_depth);
    add_hull(std::array{a, b, c, a + down, b + down, c + down}, shape.convex);
  }
  return std::move(shape.convex);
}

double area_on(const Lattice& lattice, const btCollisionObject& object) {
  double area = 0;
  for (const Bond& bond : lattice.bonds) {
    if (bond.is_foot() && !bond.broken && lattice.mounts[bond.mount()].object == &object)
      area += bond.section.area;
  }
  return area;
}

}  // namespace

double add_mount(RigidPart& part, btCollisionObject& object, RigidPart* beneath) {
  Lattice& lattice = part.lattice;
  const double bonded =
      area_on(lattice, object) + (beneath != nullptr ? area_on(beneath->lattice, *part.body()) : 0);
  if (bonded > 0 || beneath == &part) return bonded;

  const Pose frame =
      beneath != nullptr ? beneath->place() : to_si(object.getWorldTransform(), part.unit());
  const Mount mount{&object, beneath, frame.inverse() * part.place()};
  Aabb region = lattice.aabb();
  region = Aabb{region.low - anchor_gap, region.high + anchor_gap}.placed(mount.place);
  const auto index = static_cast<int>(lattice.mounts.size());
  const std::size_t before = lattice.bonds.size();
  for (Solid& solid : footings_of(mount, region, mount.place(part.center()), part.unit())) {
    solid.move(mount.place.inverse());
    const auto footing = std::make_shared<const Solid>(std::move(solid));
    for (const int piece : part.finder().within(lattice, footing->aabb(), anchor_gap))
      add_feet(lattice, piece, index, footing);
  }
  if (lattice.bonds.size() > before) lattice.mounts.push_back(mount);
  return area_on(lattice, object);
}

}  // namespace impactlab::fracture::detail
