#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "impactlab/scene/item.hpp"
#include "impactlab/scene/scene.hpp"

// Each edit returns a changed copy that has been checked as a whole, or throws files::InputError.
// What is new is the last of its kind.

namespace impactlab::scene {

/// A valid name that no other of its kind has, as like `wish` as can be: `crate`, then `crate_2`...
std::string unused_name(const Scene& scene, std::string_view wish, Item::Kind kind = Item::body);

/// Adds a moving sphere, box, capsule, cylinder or hull, about `size` metres across, that stands on
/// the point `floor`.
Scene with_new_body(Scene scene, ShapeKind kind, double size, const glm::dvec3& floor);

/// Adds a mesh file, named after it, that stands on the point `floor`. It moves, unless it is flat
/// or a level: a file of several nodes that is at least 2.5 m wide is static, and split.
Scene with_new_mesh(Scene scene, const std::filesystem::path& file, const glm::dvec3& floor);

Scene with_new_grenade(Scene scene, const glm::dvec3& floor);

/// Joins two bodies, or one and the world if `b` is empty, at a likely anchor.
Scene with_new_joint(Scene scene, JointType type, std::string a, std::string b);

/// Aimed at `body`, or at `target` if that is empty.
Scene with_new_gun(Scene scene, const glm::dvec3& muzzle, const glm::dvec3& target,
                   const std::string& body);

/// Makes the body breakable or explosive, if the verb needs that. `set` takes no body, and `fire`
/// takes a projectile, which then waits to be fired.
Scene with_new_action(Scene scene, Action::Verb verb, const std::string& name);

struct Duplication {
  Scene scene;
  Items copies;
};

/// Adds copies beside the items, along X, with the joints that hold them and nothing else.
Duplication with_duplicates(Scene scene, const Items& items);

/// All that refers to it follows.
Scene renamed(Scene scene, const Item& item, const std::string& name);

}  // namespace impactlab::scene
