#pragma once

#include <glm/gtc/quaternion.hpp>

#include <limits>
#include <optional>

#include "impactlab/scene/item.hpp"
#include "impactlab/scene/scene.hpp"

// Where the things of a scene start, and changing that. New numbers are rounded, so that a saved
// file reads well.

namespace impactlab::scene {

struct Extent {
  glm::dvec3 low{std::numeric_limits<double>::infinity()};
  glm::dvec3 high{-std::numeric_limits<double>::infinity()};

  void add(const glm::dvec3& point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  bool empty() const { return low.x > high.x; }
  glm::dvec3 center() const { return (low + high) / 2.0; }
  /// The middle of the underside.
  glm::dvec3 foot() const { return {center().x, low.y, center().z}; }
};

/// Of a shape in its own frame.
Extent extent_of(const Shape& shape);
/// Of a body at its `position`, without its copies.
Extent extent_of(const Body& body);
/// Of all that these put in the scene, copies included.
Extent extent_of(const Scene& scene, const Items& items);

/// A body's position, a joint's anchor, a muzzle and so on; nothing for an action with no place.
std::optional<glm::dvec3> place_of(const Scene& scene, const Item& item);

/// To a tenth of a millimetre.
glm::dvec3 tidy(const glm::dvec3& point);

/// Moves a body so that its foot is at `floor`.
void stand_on(Body& body, const glm::dvec3& floor);

/// Scales and turns about `center`, and then moves.
struct Transform {
  glm::dvec3 center{0};
  glm::dvec3 move{0};
  glm::dquat turn{1, 0, 0, 0};
  /// Along `axes`. Unless it is uniform, those must be the axes of each body that it applies to.
  glm::dvec3 scale{1};
  glm::dquat axes{1, 0, 0, 0};

  glm::dvec3 operator()(const glm::dvec3& point) const;
  bool operator==(const Transform&) const = default;
};

/// A checked copy in which the items are transformed. A body takes along its velocity, its pivot
/// and the joints whose `a` it is. What is scaled keeps the height of its underside. Round shapes
/// stay round, and a compound can only be scaled as a whole.
Scene transformed(Scene scene, const Items& items, const Transform& transform);

/// A checked copy in which a mesh has this `scale`, and stands where it stood.
Scene with_mesh_scale(Scene scene, const Item& body, const glm::dvec3& scale);

/// The angles for `rotation` that give an orientation; the inverse of `from_degrees`.
glm::dvec3 to_degrees(const glm::dquat& orientation);

}  // namespace impactlab::scene
