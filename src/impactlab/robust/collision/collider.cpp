#include "impactlab/robust/collision/collider.hpp"

namespace impactlab::robust::detail {
namespace {

/// What a surface without thickness counts as having, in metres.
constexpr double nominal_half_thickness = 5e-4;

void include(Collider& collider, const Vec3& point, double disc_radius, double rounding) {
  const double core = length(point) + disc_radius;
  collider.core_radius = std::max(collider.core_radius, core);
  collider.radius = std::max(collider.radius, core + rounding);
  const Vec3 from_axes = sqrt(max(square(point) - point * point, 0.0)) + disc_radius;
  collider.reach_from_axes = max(collider.reach_from_axes, from_axes);
}

}  // namespace

Collider::Collider(std::vector<Convex> convex_pieces, Meshes static_meshes)
    : pieces(std::move(convex_pieces)), meshes(std::move(static_meshes)) {
  for (const auto& mesh : meshes) aabb = aabb.joined(mesh->aabb());
  if (!meshes.empty()) include(*this, max(abs(aabb.low), abs(aabb.high)), 0, 0);
  half_thickness = meshes.empty() && !pieces.empty() ? infinity : 0;
  for (const Convex& piece : pieces) {
    aabb = aabb.joined(piece.aabb);
    half_thickness = std::min(half_thickness, piece.half_thickness);
    has_discs = has_discs || piece.disc_radius > 0;
    for (const Vec3& vertex : piece.vertices) {
      include(*this, vertex, piece.disc_radius, piece.radius);
    }
  }
  if (pieces.empty() && meshes.empty()) aabb = {Vec3(0), Vec3(0)};
  if (half_thickness == 0) half_thickness = nominal_half_thickness;
  if (pieces.size() > most_listed_pieces) {
    std::vector<Aabb> aabbs(pieces.size());
    std::ranges::transform(pieces, aabbs.begin(), &Convex::aabb);
    tree.build(aabbs);
  }
  if (is_convex() && length(cross(pieces[0].center, pieces[0].axis)) < 1e-6 * radius) {
    symmetry_axis = pieces[0].axis;
  }
}

Aabb Collider::aabb_at(const Pose& pose) const {
  constexpr std::size_t most_vertices = 32;
  if (!is_convex() || has_discs || pieces[0].vertices.size() > most_vertices) {
    return aabb.placed(pose);
  }
  if (const Convex& box = pieces[0]; box.is_box) {
    const auto side = [&](int bit) {
      return abs(pose.basis * (box.vertices[bit] - box.vertices[0]));
    };
    const Vec3 half = (side(1) + side(2) + side(4)) / 2.0 + box.radius;
    return {pose(box.center) - half, pose(box.center) + half};
  }
  Aabb tight;
  for (const Vec3& vertex : pieces[0].vertices) tight = tight.joined(pose(vertex));
  return tight.grown(pieces[0].radius);
}

void Collider::find_triangles(const Aabb& region, std::vector<Facet>& triangles) const {
  triangles.clear();
  for (const auto& mesh : meshes) mesh->find_triangles(region, triangles);
}

}  // namespace impactlab::robust::detail
