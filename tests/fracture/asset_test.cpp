#include <gmock/gmock.h>

#include <numbers>

#include "fracture/site.hpp"

namespace impactlab::fracture {
namespace {

using std::numbers::pi;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Torus {
  static constexpr int around = 32;
  static constexpr int across = 12;
  std::vector<btVector3> vertices;
  std::vector<std::array<int, 3>> triangles;

  Torus() {
    const auto index = [](int i, int j) { return i % around * across + j % across; };
    for (int i = 0; i < around; ++i) {
      for (int j = 0; j < across; ++j) {
        const double radius = 1 + 0.25 * std::cos(2 * pi * j / across);
        vertices.push_back(vec(radius * std::cos(2 * pi * i / around),
                               0.25 * std::sin(2 * pi * j / across),
                               radius * std::sin(2 * pi * i / around)));
        triangles.push_back({index(i, j), index(i, j + 1), index(i + 1, j + 1)});
        triangles.push_back({index(i, j), index(i + 1, j + 1), index(i + 1, j)});
      }
    }
  }

  /// By Pappus's theorem, for polygons in place of both circles.
  static double volume() {
    return across * 0.25 * 0.25 * std::sin(2 * pi / across) / 2 * around *
           std::sin(2 * pi / around);
  }
};

double volume_of_pieces(const Asset& asset) {
  double volume = 0;
  for (int piece = 0; piece < asset.piece_count(); ++piece)
    volume += volume_of(asset.piece_mesh(piece));
  return volume;
}

btVector3 mean_extent(const Asset& asset) {
  btVector3 sum(0, 0, 0);
  for (int piece = 0; piece < asset.piece_count(); ++piece) {
    btVector3 low = vec(1e9, 1e9, 1e9);
    btVector3 high = -low;
    for (const Vertex& vertex : asset.piece_mesh(piece).vertices) {
      low.setMin(vec(vertex.position[0], vertex.position[1], vertex.position[2]));
      high.setMax(vec(vertex.position[0], vertex.position[1], vertex.position[2]));
    }
    sum += high - low;
  }
  return sum / static_cast<btScalar>(asset.piece_count());
}

TEST(Asset, PiecesOfEverySubstanceFillABox) {
  for (const Substance& substance : {wood, glass, concrete, masonry}) {
    const Asset asset = block(vec(2, 1.5, 0.2), {.substance = substance, .pieces = 137});
    EXPECT_EQ(asset.piece_count(), 137);
    EXPECT_NEAR(volume_of_pieces(asset), 0.6, 1e-4);
    EXPECT_NEAR(asset.mass(), 0.6 * substance.density, 1e-2);
  }
}

TEST(Asset, BondsCoverTheInnerFaces) {
  const Asset asset = block(vec(1, 1, 1), {.pieces = 60});
  double inner = 0;
  for (int piece = 0; piece < asset.piece_count(); ++piece) {
    const Mesh mesh = asset.piece_mesh(piece);
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
      const auto corner = [&](std::size_t k) {
        const auto& [x, y, z] = mesh.vertices[mesh.indices[i + k]].position;
        return vec(x, y, z);
      };
      if (mesh.vertices[mesh.indices[i]].inner())
        inner += (corner(1) - corner(0)).cross(corner(2) - corner(0)).length() / 2;
    }
  }
  double bonded = 0;
  for (const AssetBond& bond : asset.bonds()) bonded += bond.area;
  EXPECT_NEAR(2 * bonded, inner, 1e-3 * inner);
}

TEST(Asset, SplintersLieAlongTheGrain) {
  const btVector3 extent =
      mean_extent(block(vec(1, 1, 0.04), {.substance = wood, .grain = vec(1, 0, 0)}));
  EXPECT_GT(extent.x(), 4 * extent.y());
}

TEST(Asset, ARingKeepsItsHole) {
  const Torus torus;
  const Asset asset(torus.vertices, torus.triangles, {.pieces = 60});
  EXPECT_NEAR(volume_of_pieces(asset), Torus::volume(), 1e-3 * Torus::volume());

  Site site;
  site.weightless();
  site.destruction.add(asset, at(0, 0, 0));
  btRigidBody& ball = site.add(site.make<btSphereShape>(0.65F), 1, at(0, 2, 0));
  ball.setLinearVelocity(vec(0, -4, 0));
  site.run(1);
  EXPECT_NEAR(ball.getCenterOfMassPosition().y(), -2, 1e-3);
}

TEST(Asset, TheOverlapOfACompoundCountsOnce) {
  btBoxShape bar(vec(1, 0.1, 0.1));
  btCompoundShape cross;
  cross.addChildShape(at(0, 0, 0), &bar);
  cross.addChildShape(btTransform(btQuaternion(vec(0, 0, 1), SIMD_HALF_PI)), &bar);
  EXPECT_NEAR(volume_of_pieces(Asset(cross, {.pieces = 40})), 2 * 0.08 - 0.008, 1e-4);
}

TEST(Asset, AWholePartShowsNoInnerFace) {
  Site site;
  const Mesh mesh = site.destruction.add(block(vec(1, 2, 0.3), {}), at(0, 0, 0)).mesh();
  EXPECT_EQ(std::ranges::count_if(mesh.vertices, &Vertex::inner), 0);
  EXPECT_NEAR(volume_of(mesh), 0.6, 1e-4);
}

TEST(Asset, RefusesWhatCannotBeCut) {
  const auto refuses = [](const char* cause) {
    return ThrowsMessage<std::invalid_argument>(HasSubstr(cause));
  };
  Torus torus;
  torus.triangles.pop_back();
  EXPECT_THAT([&] { Asset(torus.vertices, torus.triangles, {}); }, refuses("not closed"));
  EXPECT_THAT([] { block(vec(1, 1, 1), {.pieces = 1'000'000}); }, refuses("pieces"));
  EXPECT_THAT([] { block(vec(1, 1, 1), {.substance = wood.with({-1, 1, 1})}); },
              refuses("tensile"));
}

}  // namespace
}  // namespace impactlab::fracture
