#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/frame/scenery.hpp"
#include "impactlab/scene/body.hpp"
#include "impactlab/scene/direction.hpp"
#include "impactlab/scene/joint.hpp"
#include "impactlab/scene/parameter.hpp"
#include "impactlab/scene/profile.hpp"
#include "impactlab/scene/projectile.hpp"
#include "impactlab/scene/region.hpp"
#include "impactlab/stepping/stepper.hpp"

namespace impactlab::scene {

inline constexpr int format_version = 1;

struct World {
  glm::dvec3 gravity{0, -9.81, 0};
  double step_hz = 60;
  bool sleeping = true;
  Fixes fixes;
  Air air;
};

/// How the viewer turns wall time into steps.
struct Stepping {
  stepping::Policy policy = stepping::Policy::accumulator;
  double speed = 1;
  double max_frame_time = 0.1;
  std::optional<double> frame_rate;
  double jitter = 0;
};

struct Action {
  enum class Verb : std::uint8_t { impulse, remove, shatter, set, detonate, launch, fire };

  std::string name;
  double at = 0;
  std::optional<Verb> verb;
  std::string body;
  glm::dvec3 impulse{0};
  std::optional<glm::dvec3> point;
  std::optional<glm::dvec3> position;
  std::optional<glm::dvec3> velocity;
  std::string key;
  Literal value;
  int count = 1;
  double interval = 1;
  std::string projectile;
};

struct Ray {
  std::string name;
  glm::dvec3 from{0};
  glm::dvec3 to{1, 0, 0};
  Filter filter;
};

/// A value that the run should show.
struct Expectation {
  enum class Take : std::uint8_t { last, max, min, mean };

  std::string name;
  std::string measure;
  Take take = Take::last;
  double after = 0;
  std::optional<double> before;
  double minus = 0;
  double over = 1;
  std::optional<std::string> unit;
  double value = 0;
  double tolerance = 0;
};

/// What the viewer shows first.
struct Panel {
  Labelled parameters;  ///< A label and the key that it controls.
  Labelled plots;       ///< A title and the frame::Measure paths that it draws.
  Texts throwables;
  std::optional<Texts> overlays;
  std::string compare;
};

/// Everything that a scene file says, as plain data. `describe` documents each member.
struct Scene {
  std::string name;  ///< The built-in name, or the path that it was loaded by.
  std::string title;
  std::string description;
  double duration = 5;
  std::uint32_t seed = 1;
  World world;
  Stepping stepping;
  std::vector<Body> bodies;
  std::vector<Joint> joints;
  std::vector<Projectile> projectiles;
  std::vector<Action> actions;
  std::vector<Ray> rays;
  std::vector<Region> regions;
  std::vector<Expectation> expectations;
  frame::Scenery scenery;
  Direction direction;
  Panel panel;
  /// Set if it only says how to show a capture: whether that has a body of some name.
  std::function<bool(std::string_view)> captured_body;

  /// The number of steps in a run.
  std::int64_t steps() const;
  stepping::Settings stepper_settings() const;

  /// The body of this name, or the one that a name such as `door/3` is made from.
  const Body* find_body(std::string_view body_name) const;
};

void describe(Scene& scene, Fields& fields);

}  // namespace impactlab::scene
