#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "impactlab/frame/body.hpp"
#include "impactlab/scene/behaviours.hpp"
#include "impactlab/scene/filter.hpp"
#include "impactlab/scene/motion.hpp"
#include "impactlab/scene/repeat.hpp"
#include "impactlab/scene/shape.hpp"

namespace impactlab::scene {

using frame::BodyType;

inline constexpr double default_density = 1000;  ///< kg/m³.
inline constexpr double min_mass = 1e-9;         ///< kg.

/// A body's `drag` table.
struct BodyDrag {
  double cd = 0.47;
  std::optional<double> area;
};

struct Body;

/// What ties a node to the body that was split; see nodes.hpp.
struct Lineage {
  Placement place;                        ///< In that body's frame.
  std::shared_ptr<const Body> inherited;  ///< What it last would have been without overrides.
  std::set<std::string> stated;           ///< Its own keys, such as `breakable.pieces`.
};

/// A `[body.NAME]` table. Its `describe` function documents each member.
struct Body {
  std::string name;
  BodyType type = BodyType::dynamic;
  bool placed = true;
  Shape shape;
  Placement placement;
  std::optional<double> mass;
  std::optional<double> density;
  glm::dvec3 center_shift{0};

  glm::dvec3 velocity{0};
  std::optional<double> speed;
  glm::dvec3 angular_velocity{0};
  std::optional<glm::dvec3> pivot;

  double friction = 0.5;
  double restitution = 0;
  double rolling_friction = 0;
  double spinning_friction = 0;
  double linear_damping = 0;
  double angular_damping = 0;
  std::optional<double> margin;
  std::optional<double> ccd_threshold;
  std::optional<double> ccd_radius;
  double sleep_speed = 0.8;
  double sleep_spin = 1;

  Filter filter;
  glm::dvec3 linear_factor{1};
  glm::dvec3 angular_factor{1};
  glm::dvec3 surface_velocity{0};
  std::optional<BodyDrag> drag;

  std::optional<frame::Material> material;
  std::optional<glm::dvec3> color;
  bool trail = false;

  std::optional<Repeat> repeat;
  std::optional<Motion> motion;
  std::optional<Explosive> explosive;
  std::optional<Breakable> breakable;
  std::optional<Sticky> sticky;

  bool split = false;
  Lineage lineage;

  /// Whether a run starts with it, or with its copies.
  bool starts() const { return placed && !split; }
  /// Whether it is made of bonded pieces, which break by stress.
  bool is_bonded() const { return breakable && breakable->substance; }

  /// `velocity`, scaled to `speed` if that is given.
  glm::dvec3 launch_velocity() const;
  bool is_conveyor() const {
    return type != BodyType::dynamic && surface_velocity != glm::dvec3(0);
  }
};

void describe(BodyDrag& drag, Fields& fields);
void describe(Body& body, Fields& fields);
std::optional<Problem> find_problem(const Body& body);

}  // namespace impactlab::scene
