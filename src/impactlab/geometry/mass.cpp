#include "impactlab/geometry/mass.hpp"

#include <cmath>
#include <numbers>

namespace impactlab::geometry {
namespace {

using std::numbers::pi;

glm::dmat3 diagonal(double x, double y, double z) {
  return {x, 0, 0, 0, y, 0, 0, 0, z};
}

double trace(const glm::dmat3& matrix) {
  return matrix[0][0] + matrix[1][1] + matrix[2][2];
}

/// The parallel-axis term of a unit mass at `offset`.
glm::dmat3 point_inertia(const glm::dvec3& offset) {
  return glm::dmat3(glm::dot(offset, offset)) - glm::outerProduct(offset, offset);
}

}  // namespace

MassProperties sphere_mass(double radius) {
  const double volume = 4.0 / 3.0 * pi * radius * radius * radius;
  return {.volume = volume, .inertia = glm::dmat3(0.4 * volume * radius * radius)};
}

MassProperties box_mass(const glm::dvec3& size) {
  const double volume = size.x * size.y * size.z;
  const glm::dvec3 spread = size * size * volume / 12.0;
  return {.volume = volume,
          .inertia = diagonal(spread.y + spread.z, spread.x + spread.z, spread.x + spread.y)};
}

MassProperties cylinder_mass(double radius, double height) {
  const double volume = pi * radius * radius * height;
  const double across = volume * (3 * radius * radius + height * height) / 12;
  return {.volume = volume, .inertia = diagonal(across, volume * radius * radius / 2, across)};
}

MassProperties capsule_mass(double radius, double height) {
  const MassProperties shaft = cylinder_mass(radius, height);
  const MassProperties caps = sphere_mass(radius);
  // Each cap's centre of mass lies 3/8 of the radius beyond its flat side.
  const double shift = caps.volume * height * (height / 4 + 3 * radius / 8);
  return {.volume = shaft.volume + caps.volume,
          .inertia = shaft.inertia + caps.inertia + diagonal(shift, 0, shift)};
}

MassProperties mesh_mass(const TriangleMesh& closed_mesh) {
  if (closed_mesh.triangles.empty()) return {};
  // Sums signed tetrahedra from a point on the mesh, which keeps precision far from the origin.
  const glm::dvec3 apex = closed_mesh.vertices[closed_mesh.triangles.front().x];
  double volume = 0;
  glm::dvec3 moment{0};
  glm::dmat3 covariance{0};
  for (const glm::ivec3& triangle : closed_mesh.triangles) {
    const glm::dvec3 a = closed_mesh.vertices[triangle.x] - apex;
    const glm::dvec3 b = closed_mesh.vertices[triangle.y] - apex;
    const glm::dvec3 c = closed_mesh.vertices[triangle.z] - apex;
    const glm::dvec3 sum = a + b + c;
    const double part = glm::dot(a, glm::cross(b, c)) / 6;
    volume += part;
    moment += sum * (part / 4);
    covariance += (glm::outerProduct(a, a) + glm::outerProduct(b, b) + glm::outerProduct(c, c) +
                   glm::outerProduct(sum, sum)) *
                  (part / 20);
  }
  if (volume == 0) return {.center = apex};
  const glm::dvec3 center = moment / volume;
  return {volume, apex + center,
          glm::dmat3(trace(covariance)) - covariance - point_inertia(center) * volume};
}

MassProperties transformed(const MassProperties& solid, const glm::dquat& rotation,
                           const glm::dvec3& translation) {
  const glm::dmat3 basis = glm::mat3_cast(rotation);
  return {solid.volume, basis * solid.center + translation,
          basis * solid.inertia * glm::transpose(basis)};
}

MassProperties combined(std::span<const MassProperties> parts) {
  MassProperties whole;
  for (const MassProperties& part : parts) {
    whole.volume += part.volume;
    whole.center += part.center * part.volume;
  }
  if (whole.volume == 0) return {};
  whole.center /= whole.volume;
  for (const MassProperties& part : parts) {
    whole.inertia += part.inertia + point_inertia(part.center - whole.center) * part.volume;
  }
  return whole;
}

PrincipalAxes principal_axes(const glm::dmat3& inertia) {
  // Cyclic Jacobi rotations, each of which zeroes one product of inertia.
  constexpr int max_sweeps = 16;
  const double roundoff = 1e-12 * std::abs(trace(inertia));
  glm::dmat3 tensor = inertia;
  glm::dmat3 axes{1};
  for (int turn = 0; turn < 3 * max_sweeps; ++turn) {
    const int p = turn % 3;
    const int q = (p + 1) % 3;
    if (std::abs(tensor[p][q]) <= roundoff) continue;
    const double theta = (tensor[q][q] - tensor[p][p]) / (2 * tensor[p][q]);
    const double tangent =
        std::copysign(1.0, theta) / (std::abs(theta) + std::sqrt(theta * theta + 1));
    glm::dmat3 rotation{1};
    rotation[p][p] = rotation[q][q] = 1 / std::sqrt(tangent * tangent + 1);
    rotation[q][p] = tangent * rotation[p][p];
    rotation[p][q] = -rotation[q][p];
    tensor = glm::transpose(rotation) * tensor * rotation;
    axes = axes * rotation;
  }
  return {{tensor[0][0], tensor[1][1], tensor[2][2]}, glm::normalize(glm::quat_cast(axes))};
}

}  // namespace impactlab::geometry
