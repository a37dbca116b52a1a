#pragma once

#include <glm/vec3.hpp>

#include <filesystem>
#include <string>
#include <string_view>

#include "impactlab/scene/scene.hpp"

// Each edit returns a changed copy that has been checked as a whole, or throws files::InputError.
// A new body is the last of the scene's.

namespace impactlab::scene {

/// A valid name that no body has, as like `wish` as can be: `crate`, then `crate_2`, `crate_3`...
std::string unused_name(const Scene& scene, std::string_view wish);

/// Adds a moving sphere, box, capsule, cylinder or hull, about `size` metres across, that stands on
/// the point `floor`.
Scene with_new_body(Scene scene, ShapeKind kind, double size, const glm::dvec3& floor);

/// Adds a mesh file, named after it, that stands on the point `floor`. It moves, unless it is flat.
Scene with_new_mesh(Scene scene, const std::filesystem::path& file, const glm::dvec3& floor);

/// Adds a copy of a body beside it, along X.
Scene with_duplicate(Scene scene, std::string_view name);

/// Takes a body and its copies out. If the scene still refers to it, it stays with `placed =
/// false`.
Scene without_body(Scene scene, std::string_view name);

/// The middle of the underside of a body's box.
glm::dvec3 foot_of(const Body& body);

/// Moves a body so that its foot is at `floor`.
void stand_on(Body& body, const glm::dvec3& floor);

/// The angles for `rotation` that give an orientation; the inverse of `from_degrees`.
glm::dvec3 to_degrees(const glm::dquat& orientation);

}  // namespace impactlab::scene
