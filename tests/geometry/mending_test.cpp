#include "impactlab/geometry/mending.hpp"

#include <glm/geometric.hpp>
#include <gtest/gtest.h>

#include <span>

#include "impactlab/geometry/mass.hpp"
#include "impactlab/geometry/polyhedron.hpp"
#include "impactlab/geometry/welding.hpp"

namespace impactlab::geometry {
namespace {

void add_cube(TriangleMesh& mesh, double side, const glm::dvec3& center, bool inside_out = false) {
  const TriangleMesh cube = triangulate(box_polyhedron(glm::dvec3(side)));
  const auto first = static_cast<int>(mesh.vertices.size());
  for (const glm::dvec3& vertex : cube.vertices) mesh.vertices.push_back(vertex + center);
  for (glm::ivec3 triangle : cube.triangles) {
    if (inside_out) std::swap(triangle.y, triangle.z);
    mesh.triangles.push_back(triangle + first);
  }
}

double area_of_caps(const MendedMesh& mended) {
  const std::vector<glm::dvec3>& at = mended.mesh.vertices;
  double area = 0;
  for (const glm::ivec3& each : std::span(mended.mesh.triangles).subspan(mended.first_cap))
    area += glm::length(glm::cross(at[each.y] - at[each.x], at[each.z] - at[each.x])) / 2;
  return area;
}

TEST(Mending, ACavityStaysAndAShellThatIsInsideOutIsTurned) {
  TriangleMesh mesh;
  add_cube(mesh, 3, {0, 0, 0});
  add_cube(mesh, 2, {0, 0, 0}, true);
  EXPECT_EQ(mend(mesh).mesh.triangles, mesh.triangles);
  add_cube(mesh, 1, {2, 0, 0}, true);
  EXPECT_NEAR(mesh_mass(mend(mesh).mesh).volume, 27 - 8 + 1, 1e-9);
}

TEST(Mending, ATJunctionIsNoHole) {
  TriangleMesh mesh;
  add_cube(mesh, 2, {0, 0, 0});
  const glm::ivec3 split = mesh.triangles[0];
  mesh.vertices.push_back((mesh.vertices[split.x] + mesh.vertices[split.y]) / 2.0);
  mesh.triangles[0].y = 8;
  mesh.triangles.emplace_back(8, split.y, split.z);
  const MendedMesh mended = mend(mesh);
  EXPECT_EQ(mended.holes, 0);
  EXPECT_TRUE(open_edges(mended.mesh).empty());
  EXPECT_NEAR(mesh_mass(mended.mesh).volume, 8, 1e-9);
}

TEST(Mending, AMissingFaceIsCapped) {
  TriangleMesh mesh;
  add_cube(mesh, 2, {5, 0, 0});
  mesh.triangles.resize(10);
  const MendedMesh mended = mend(mesh);
  EXPECT_EQ(mended.holes, 1);
  EXPECT_NEAR(mended.openness, 1.0 / 6, 1e-9);
  EXPECT_NEAR(mesh_mass(mended.mesh).volume, 8, 1e-9);
}

TEST(Mending, TheBackOfAFrameIsCappedAsARing) {
  // A square frame, 3 wide inside and 5 outside, whose section is a roof of height 1.
  TriangleMesh mesh;
  for (const glm::dvec2 way : {glm::dvec2(1, 1), {-1, 1}, {-1, -1}, {1, -1}}) {
    const auto own = static_cast<int>(mesh.vertices.size());
    const int next = (own + 3) % 12;
    mesh.vertices.insert(mesh.vertices.end(), {{way * 2.5, 0}, {way * 2.0, 1}, {way * 1.5, 0}});
    for (const int slope : {0, 1}) {
      mesh.triangles.emplace_back(own + slope, next + slope, next + slope + 1);
      mesh.triangles.emplace_back(own + slope, next + slope + 1, own + slope + 1);
    }
  }
  const MendedMesh mended = mend(mesh);
  EXPECT_TRUE(open_edges(mended.mesh).empty());
  EXPECT_NEAR(area_of_caps(mended), 25 - 9, 1e-9);
  EXPECT_NEAR(mesh_mass(mended.mesh).volume, 0.5 * 16, 1e-9);
}

}  // namespace
}  // namespace impactlab::geometry
