#include "impactlab/geometry/decomposition.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "impactlab/geometry/mass.hpp"
#include "impactlab/geometry/random.hpp"

namespace impactlab::geometry {
namespace {

using glm::dvec3;

double volume(const std::vector<Polyhedron>& pieces) {
  double sum = 0;
  for (const Polyhedron& piece : pieces) sum += mesh_mass(triangulate(piece)).volume;
  return sum;
}

bool covers(const std::vector<Polyhedron>& pieces, const dvec3& point) {
  return std::ranges::any_of(pieces, [&](const Polyhedron& piece) {
    const TriangleMesh skin = triangulate(piece);
    return std::ranges::all_of(skin.triangles, [&](const glm::ivec3& triangle) {
      const dvec3& a = skin.vertices[triangle.x];
      return glm::dot(glm::cross(skin.vertices[triangle.y] - a, skin.vertices[triangle.z] - a),
                      point - a) < 1e-12;
    });
  });
}

/// The outer faces of the unit cubes, within a block of `size`, that `filled` picks.
template <class Filled>
TriangleMesh blocks(int size, Filled filled) {
  const auto has = [&](const glm::ivec3& c) {
    return std::min({c.x, c.y, c.z}) >= 0 && std::max({c.x, c.y, c.z}) < size && filled(c);
  };
  const TriangleMesh cube = triangulate(box_polyhedron(dvec3(1)));
  TriangleMesh mesh;
  for (int index = 0; index < size * size * size; ++index) {
    const glm::ivec3 cell(index % size, index / size % size, index / size / size);
    if (!has(cell)) continue;
    for (const glm::ivec3& triangle : cube.triangles) {
      const dvec3& a = cube.vertices[triangle.x];
      const dvec3 out = glm::cross(cube.vertices[triangle.y] - a, cube.vertices[triangle.z] - a);
      if (has(cell + glm::ivec3(glm::round(out)))) continue;
      mesh.triangles.push_back(glm::ivec3(0, 1, 2) + static_cast<int>(mesh.vertices.size()));
      for (int corner = 0; corner < 3; ++corner)
        mesh.vertices.push_back(dvec3(cell) + cube.vertices[triangle[corner]]);
    }
  }
  return mesh;
}

TEST(ConvexPieces, AConvexMeshStaysWhole) {
  EXPECT_EQ(convex_pieces(triangulate(box_polyhedron({1, 2, 3})), 16).size(), 1);
  const std::vector<Polyhedron> ball = convex_pieces(sphere_mesh(1, 48), 16);
  EXPECT_EQ(ball.size(), 1);
  EXPECT_NEAR(volume(ball), 4 * std::numbers::pi / 3, 0.35);
}

TEST(ConvexPieces, AnAngleBecomesTwoBarsHoweverItIsTurnedOrWound) {
  TriangleMesh angle =
      blocks(6, [](const glm::ivec3& c) { return c.z == 0 && (c.x == 0 || c.y == 0); });
  for (int form = 0; form < 20; ++form) {
    const std::vector<Polyhedron> pieces = convex_pieces(angle, 16);
    EXPECT_EQ(pieces.size(), 2) << form;
    EXPECT_NEAR(volume(pieces), 11, 1e-3) << form;
    for (dvec3& vertex : angle.vertices) vertex = glm::dquat(dvec3(0.3, 0.5, 0.7)) * vertex;
    for (glm::ivec3& triangle : angle.triangles) std::swap(triangle.x, triangle.y);
  }
}

TEST(ConvexPieces, ACrateKeepsItsWallsAndItsRoom) {
  const auto wall = [](const glm::ivec3& c) { return c.y == 0 || c.x % 7 == 0 || c.z % 7 == 0; };
  const std::vector<Polyhedron> pieces = convex_pieces(blocks(8, wall), 16);
  EXPECT_LE(pieces.size(), 8);
  for (int index = 0; index < 512; ++index) {
    const glm::ivec3 cell(index % 8, index / 8 % 8, index / 64);
    ASSERT_EQ(covers(pieces, cell), wall(cell)) << index;
  }
}

TEST(ConvexPieces, ARingKeepsItsHoleWithinTheLimitOfPieces) {
  constexpr int around = 48;
  constexpr int across = 16;
  const auto on_ring = [](double turn, double twist, double radius) {
    const double reach = 1 + radius * std::cos(twist);
    return dvec3(reach * std::cos(turn), radius * std::sin(twist), reach * std::sin(turn));
  };
  TriangleMesh ring;
  for (int i = 0; i < around; ++i) {
    for (int j = 0; j < across; ++j) {
      ring.vertices.push_back(
          on_ring(2 * std::numbers::pi * i / around, 2 * std::numbers::pi * j / across, 0.25));
      const auto at = [](int a, int b) { return a % around * across + b % across; };
      ring.triangles.emplace_back(at(i, j), at(i, j + 1), at(i + 1, j + 1));
      ring.triangles.emplace_back(at(i, j), at(i + 1, j + 1), at(i + 1, j));
    }
  }
  const std::vector<Polyhedron> pieces = convex_pieces(ring, 12);
  EXPECT_LE(pieces.size(), 12);
  EXPECT_NEAR(volume(pieces) / mesh_mass(ring).volume, 1, 0.12);
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    EXPECT_TRUE(covers(pieces, on_ring(random.uniform(0, 7), random.uniform(0, 7), 0.2)));
    EXPECT_FALSE(covers(pieces, 0.6 * random.in_ball()));
  }
}

TEST(ConvexPieces, SeparatePartsStayApartAndASheetGainsThickness) {
  const TriangleMesh pair =
      blocks(5, [](const glm::ivec3& c) { return c == glm::ivec3(0) || c == glm::ivec3(4, 2, 0); });
  EXPECT_NEAR(volume(convex_pieces(pair, 8)), 2, 1e-6);
  EXPECT_EQ(convex_pieces(pair, 1).size(), 1);
  const std::vector<Polyhedron> sheet =
      convex_pieces({{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}, {{0, 1, 2}}}, 8);
  ASSERT_EQ(sheet.size(), 1);
  EXPECT_GT(volume(sheet), 0);
  EXPECT_LT(volume(sheet), 0.005);
}

}  // namespace
}  // namespace impactlab::geometry
