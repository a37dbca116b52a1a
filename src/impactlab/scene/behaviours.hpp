#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace impactlab::scene {

struct Fields;

struct Explosive {
  std::optional<double> fuse;
  std::optional<double> radius;
  std::optional<double> impulse;
  std::optional<double> max_speed;
  double spin = 25;
  double trigger = 20;
  std::optional<double> charge;

  // As stated, or else by default.
  double reach() const;
  double close_impulse() const { return impulse.value_or(900); }
  double speed_limit() const { return max_speed.value_or(charge ? 340 : 40); }
};

enum class Substance : std::uint8_t { wood, glass, concrete, masonry };

struct Breakable {
  int pieces = 200;
  std::optional<glm::dvec3> grain;
  double elongation = 6;
  double focus = 0.7;
  double toughness = 20;
  double margin = 0.001;
  std::optional<double> friction;

  std::optional<Substance> substance;
  std::optional<double> tensile_strength;
  std::optional<double> shear_strength;
  std::optional<double> compressive_strength;
  std::vector<std::string> anchors;
  std::optional<int> max_pieces;
  double min_size = 0.03;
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
