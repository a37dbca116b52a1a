#include "robust/piles.hpp"

#include <algorithm>

#include "impactlab/geometry/mass.hpp"
#include "impactlab/geometry/polyhedron.hpp"

namespace impactlab::test {

void build_pyramid(Rig& rig, int layers) {
  rig.ground().setFriction(0.5F);
  btCollisionShape* cube = rig.box(1, 1, 1);
  for (int side = layers; side > 0; --side) {
    for (int i = 0; i < side * side; ++i) {
      const glm::ivec3 cell(i % side, layers - side, i / side);
      rig.add(cube, {vector(glm::dvec3(cell) + glm::dvec3(-side / 2.0, 0.5, -side / 2.0))});
    }
  }
}

void build_debris(Rig& rig, int count, btScalar width) {
  rig.ground().setFriction(0.5F);
  for (const btScalar side : {-1.0F, 1.0F}) {
    rig.fixed(rig.box(1, 60, 6), {side * (width + 1) / 2, 30, 0}).setFriction(0.5F);
    rig.fixed(rig.box(width + 2, 60, 1), {0, 30, side * 2.5F}).setFriction(0.5F);
  }
  geometry::Random random(1);
  const int columns = static_cast<int>(width / 0.7F + 0.01F);
  for (int i = 0; i < count; ++i) {
    std::vector<btVector3> points(12);
    for (btVector3& point : points)
      point = vector(random.direction() * glm::dvec3(0.3, 0.15, 0.15));
    btCollisionShape* shape = rig.hull(points);
    shape->setMargin(0.005F);
    const glm::ivec3 cell(i % columns, i / columns / 10, i / columns % 10);
    rig.add(shape, {vector(glm::dvec3(cell) * glm::dvec3(0.7, 0.4, 0.4) +
                           glm::dvec3(0.35 - width / 2, 0.5, -1.8))});
  }
}

void build_splinters(Rig& rig, int count, geometry::Random& random) {
  struct Piece {
    geometry::Polyhedron solid;
    geometry::MassProperties mass;
  };
  const auto piece_of = [](const geometry::Polyhedron& solid) {
    return Piece{solid, geometry::mesh_mass(geometry::triangulate(solid))};
  };
  std::vector<Piece> pieces{piece_of(geometry::box_polyhedron({0.9, 2, 0.04}))};
  while (std::ssize(pieces) < count) {
    // Smaller near the bottom, where the blast is.
    Piece& piece = *std::ranges::max_element(pieces, {}, [](const Piece& p) {
      return p.mass.volume / std::pow(1.3 + p.mass.center.y, 2);
    });
    const glm::dmat3& inertia = piece.mass.inertia;
    const bool is_too_long = inertia[0][0] > 150 * inertia[1][1];
    const glm::dvec3 normal =
        glm::normalize((is_too_long ? glm::dvec3(0, 1, 0) : glm::dvec3(1, 0, 0)) +
                       random.in_cube() * glm::dvec3(0.5, 0.04, 0.9));
    const auto [behind, in_front] =
        geometry::split(piece.solid, {normal, glm::dot(normal, piece.mass.center)});
    piece = piece_of(behind);
    pieces.push_back(piece_of(in_front));
  }
  for (const Piece& piece : pieces) {
    std::vector<btVector3> points;
    points.reserve(piece.solid.vertices.size());
    for (const glm::dvec3& vertex : piece.solid.vertices)
      points.push_back(vector(vertex - piece.mass.center));
    btCollisionShape* shape = rig.hull(points);
    shape->setMargin(0.001F);
    rig.add(shape, {.position = vector(piece.mass.center + glm::dvec3(0, 1, 0)),
                    .mass = static_cast<btScalar>(600 * piece.mass.volume),
                    .friction = 0.7F,
                    .restitution = 0.2F});
  }
}

}  // namespace impactlab::test
