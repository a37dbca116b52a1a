#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/scene/parameter.hpp"

namespace impactlab::scene {

struct Fields;
struct Problem;
struct Scene;

/// The `[camera]` table.
struct Camera {
  std::optional<glm::dvec3> position;
  std::optional<glm::dvec3> target;
  double fov = 45;
  std::string follow;
};

/// What the time of a shot or a ramp counts from: the start, or the first event of a type.
enum class Cue : std::uint8_t { start, hit, stick, snap, explode, shatter, fracture };

/// As in files, where an event's type has the same name.
std::string_view name(Cue cue);

/// A keyframe of a video's camera. What it leaves out is as in the shot before it.
struct Shot {
  std::string name;
  Cue from = Cue::start;
  double at = 0;
  std::optional<glm::dvec3> position;
  std::optional<glm::dvec3> target;
  std::optional<double> fov;
  std::string follow;
  double orbit = 0;
  bool cut = false;
};

/// A stretch of simulated time that a video plays at another speed.
struct Ramp {
  std::string name;
  Cue from = Cue::start;
  double at = 0;
  double duration = 0.5;
  double speed = 0.2;
  double ease = 0.15;
};

/// The `[video]` table.
struct Video {
  enum class Quality : std::uint8_t { low, medium, high, ultra };
  enum class Shape : std::uint8_t { wide, square, upright };

  Quality quality = Quality::high;
  Shape frame = Shape::wide;
  double from = 0;
  std::optional<double> to;
  std::string title;
  bool clock = false;
  Labelled captions;
  Labelled plots;
  std::optional<Texts> overlays;
};

/// How a scene is shown. It has no effect on the physics.
struct Direction {
  Camera camera;
  std::vector<Shot> shots;
  std::vector<Ramp> ramps;
  Video video;
};

void describe(Camera& camera, Fields& fields);
void describe(Shot& shot, Fields& fields);
void describe(Ramp& ramp, Fields& fields);
void describe(Video& video, Fields& fields);

/// Adds its tables to the top level of the scene.
void describe(Direction& direction, Fields& fields);

/// Whether a key, such as `shot.wide.fov`, belongs to the direction.
bool is_direction(std::string_view key);

/// The problem's key is relative to the top level.
std::optional<Problem> find_problem(const Direction& direction, const Scene& scene);

}  // namespace impactlab::scene
