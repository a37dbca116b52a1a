#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>

#include <span>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::geometry {

/// The mass properties of a solid of unit density: multiply by the density for the real ones.
struct MassProperties {
  double volume = 0;
  glm::dvec3 center{0};
  glm::dmat3 inertia{0};  ///< About the centre.
};

/// Round shapes have their axis along Y; a capsule's height lies between its caps' centres.
MassProperties sphere_mass(double radius);
MassProperties box_mass(const glm::dvec3& size);
MassProperties cylinder_mass(double radius, double height);
MassProperties capsule_mass(double radius, double height);
MassProperties mesh_mass(const TriangleMesh& closed_mesh);

MassProperties transformed(const MassProperties& solid, const glm::dquat& rotation,
                           const glm::dvec3& translation);
MassProperties combined(std::span<const MassProperties> parts);

struct PrincipalAxes {
  glm::dvec3 moments{0};
  glm::dquat rotation{1, 0, 0, 0};  ///< From the principal frame to the tensor's.
};

/// A tensor that is diagonal already keeps its frame.
PrincipalAxes principal_axes(const glm::dmat3& inertia);

}  // namespace impactlab::geometry
