#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace impactlab::scene {

struct Fields;
struct Problem;

struct Burst {
  std::optional<glm::dvec3> from;
  glm::dvec2 speed{5, 10};

  bool operator==(const Burst&) const = default;
};

/// A body's `repeat` table. Its `describe` function documents each member.
struct Repeat {
  enum class Layout : std::uint8_t { grid, pyramid };

  glm::ivec3 count{1};
  std::optional<glm::dvec3> spacing;
  Layout layout = Layout::grid;
  glm::dvec3 jitter{0};
  bool tumble = false;
  double yaw = 0;
  double spin = 0;
  std::optional<Burst> burst;
  std::string with;

  /// The number of copies along X and Z in one layer.
  glm::ivec2 layer_size(int layer) const;
  /// The number of copies that `count` and `layout` make.
  std::int64_t total() const;

  bool operator==(const Repeat&) const = default;
};

void describe(Burst& burst, Fields& fields);
void describe(Repeat& repeat, Fields& fields);

/// The problem's key is relative to the body's table.
std::optional<Problem> find_problem(const Repeat& repeat, bool is_dynamic);

}  // namespace impactlab::scene
