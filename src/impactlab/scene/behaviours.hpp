#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>

namespace impactlab::scene {

struct Fields;

struct Explosive {
  std::optional<double> fuse;
  double radius = 4;
  double impulse = 900;
  double max_speed = 40;
  double spin = 25;
  double trigger = 20;
};

struct Breakable {
  int pieces = 200;
  std::optional<glm::dvec3> grain;
  double elongation = 6;
  double focus = 0.7;
  double toughness = 20;
  double margin = 0.001;
  std::optional<double> friction;
};

struct Sticky {
  enum class Partners : std::uint8_t { all, dynamic, fixed };

  std::optional<double> break_force;
  std::optional<double> break_torque;
  Partners to = Partners::all;
  double strength = 10;
};

void describe(Explosive& explosive, Fields& fields);
void describe(Breakable& breakable, Fields& fields);
void describe(Sticky& sticky, Fields& fields);

}  // namespace impactlab::scene
