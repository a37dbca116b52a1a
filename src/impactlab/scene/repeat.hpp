#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace impactlab::scene {

struct Body;
struct Fields;

struct Repeat {
  enum class Layout : std::uint8_t { grid, pyramid };

  glm::ivec3 count{1};
  std::optional<glm::dvec3> spacing;
  Layout layout = Layout::grid;
  glm::dvec3 jitter{0};
  bool tumble = false;

  /// The number of copies.
  std::int64_t total() const;
};

void describe(Repeat& repeat, Fields& fields);

/// One body that a scene starts with.
struct Instance {
  std::string name;
  glm::dvec3 position{0};
  glm::dquat orientation{1, 0, 0, 0};
};

/// The body itself, its copies `NAME/0`, `NAME/1`... if it repeats, or none if it is not placed.
std::vector<Instance> instances(const Body& body, std::uint32_t seed);

}  // namespace impactlab::scene
