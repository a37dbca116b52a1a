#include <gtest/gtest.h>

#include <algorithm>

#include "impactlab/geometry/fracture.hpp"
#include "support/environment.hpp"

namespace impactlab::geometry {
namespace {

void expect_alike(const MassProperties& actual, const MassProperties& expected, double share) {
  EXPECT_NEAR(actual.volume, expected.volume, share * expected.volume);
  EXPECT_LT(glm::distance(actual.center, expected.center), share * std::cbrt(expected.volume));
  const double scale =
      std::max({expected.inertia[0][0], expected.inertia[1][1], expected.inertia[2][2]});
  for (int column = 0; column < 3; ++column)
    EXPECT_LT(glm::distance(actual.inertia[column], expected.inertia[column]), share * scale);
}

Polyhedron random_hull(Random& random) {
  const glm::dvec3 stretch = glm::abs(random.in_cube()) + 0.05;
  std::vector<glm::dvec3> points(20);
  for (glm::dvec3& point : points) point = random.direction() * stretch;
  return convex_hull(points).value();
}

std::vector<MassProperties> masses_of(const std::vector<Piece>& pieces) {
  std::vector<MassProperties> masses(pieces.size());
  std::ranges::transform(pieces, masses.begin(), &Piece::mass);
  return masses;
}

TEST(Mass, TheFormulasAgreeWithIntegrationOverFineMeshes) {
  expect_alike(mesh_mass(triangulate(box_polyhedron({1, 2, 3}))), box_mass({1, 2, 3}), 1e-12);
  expect_alike(mesh_mass(sphere_mesh(0.7, 256)), sphere_mass(0.7), 1e-3);
  expect_alike(mesh_mass(cylinder_mesh(0.3, 2, 256)), cylinder_mass(0.3, 2), 1e-3);
  expect_alike(mesh_mass(capsule_mesh(0.3, 0.8, 256)), capsule_mass(0.3, 0.8), 1e-3);
}

TEST(Mass, ACornerTetrahedronHasItsTextbookValues) {
  const std::vector<glm::dvec3> corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const MassProperties mass = mesh_mass(triangulate(convex_hull(corners).value()));
  EXPECT_NEAR(mass.volume, 1.0 / 6, 1e-15);
  EXPECT_NEAR(mass.center.y, 0.25, 1e-15);
  EXPECT_NEAR(mass.inertia[0][0], 1.0 / 80, 1e-15);
  EXPECT_NEAR(mass.inertia[0][1], 1.0 / 480, 1e-15);
}

TEST(Mass, PrincipalAxesUndoAnyTurn) {
  Random random(1);
  const MassProperties box = box_mass({1, 2, 3});
  for (int trial = 0; trial < 100; ++trial) {
    const MassProperties turned =
        transformed(box, glm::angleAxis(random.uniform(0, 6), random.direction()), {0, 0, 0});
    const PrincipalAxes axes = principal_axes(turned.inertia);
    const MassProperties back = transformed(turned, glm::conjugate(axes.rotation), {0, 0, 0});
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(back.inertia[axis][axis], axes.moments[axis], 1e-9);
      EXPECT_NEAR(back.inertia[axis][(axis + 1) % 3], 0, 1e-9);
    }
    EXPECT_NEAR(std::min({axes.moments.x, axes.moments.y, axes.moments.z}), 6 * (1 + 4) / 12.0,
                1e-9);
  }
}

TEST(Hull, KeepsTheCornersOfACubeAndDropsWhatIsInside) {
  std::vector<glm::dvec3> points = box_polyhedron({1, 1, 1}).vertices;
  points.insert(points.end(), {{0, 0, 0}, {0.5, 0, 0}, {0.5, 0.5, 0.5}});
  for (glm::dvec3& point : points) point += glm::dvec3(1e5, 0, 0);
  const Polyhedron hull = convex_hull(points).value();
  EXPECT_EQ(hull.vertices.size(), 8U);
  EXPECT_EQ(hull.faces.size(), 6U);
  EXPECT_NEAR(mesh_mass(triangulate(hull)).volume, 1, 1e-12);
}

TEST(Hull, PointsInAnyPlaneAreFlat) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const glm::dvec3 u = random.direction();
    const glm::dvec3 v = random.direction();
    std::vector<glm::dvec3> points(8);
    for (glm::dvec3& point : points) point = u * random.uniform() + v * random.uniform();
    EXPECT_FALSE(convex_hull(points));
  }
}

TEST(Split, APlaneThroughCornersHalvesACube) {
  const auto [behind, in_front] =
      split(box_polyhedron({1, 1, 1}), {glm::normalize(glm::dvec3(1, 1, 0)), 0});
  EXPECT_NEAR(mesh_mass(triangulate(behind)).volume, 0.5, 1e-12);
  EXPECT_NEAR(mesh_mass(triangulate(in_front)).volume, 0.5, 1e-12);
}

TEST(Fracture, ConvexPiecesMakeUpTheWhole) {
  for (int seed = 0; seed < test::trials(12, 200); ++seed) {
    Random random(seed);
    const Polyhedron whole = seed % 2 == 0 ? box_polyhedron({0.9, 2, 0.04}) : random_hull(random);
    const int count = seed < 2 ? 2000 : 10 + seed;
    const auto pieces =
        fracture({whole}, {count, random.direction(), 6, random.in_ball(), 0.7}, random);
    ASSERT_EQ(std::ssize(pieces), count);
    expect_alike(combined(masses_of(pieces)), mesh_mass(triangulate(whole)), 1e-4);
    double farthest_outside = 0;
    for (const Piece& piece : pieces) {
      for (const std::vector<int>& face : piece.solid.faces) {
        const Plane plane = face_plane(piece.solid, face);
        farthest_outside =
            std::max(farthest_outside, glm::dot(plane.normal, piece.mass.center) - plane.offset);
      }
    }
    EXPECT_EQ(farthest_outside, 0) << "seed " << seed;
  }
}

TEST(Fracture, SplintersAreLongAlongTheGrainAndSmallNearTheImpact) {
  Random random(3);
  const auto pieces = fracture({box_polyhedron({0.9, 2, 0.04})},
                               {400, {0, 1, 0}, 6, glm::dvec3(0, -1, 0), 0.7}, random);
  glm::dvec3 extent{0};
  int near_impact = 0;
  int far_off = 0;
  for (const Piece& piece : pieces) {
    glm::dvec3 low{9};
    glm::dvec3 high{-9};
    for (const glm::dvec3& vertex : piece.solid.vertices) {
      low = glm::min(low, vertex);
      high = glm::max(high, vertex);
    }
    extent += high - low;
    near_impact += piece.mass.center.y < -0.5 ? 1 : 0;
    far_off += piece.mass.center.y > 0.5 ? 1 : 0;
  }
  EXPECT_GT(extent.y, 4 * extent.x);
  EXPECT_GT(near_impact, 3 * far_off);
}

}  // namespace
}  // namespace impactlab::geometry
