#include "impactlab/scene/repeat.hpp"

#include <array>

#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/body.hpp"
#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

constexpr std::array<std::string_view, 2> layout_names{"grid", "pyramid"};

/// The number of copies along X and Z in one layer.
glm::ivec2 layer_size(const Repeat& repeat, int layer) {
  const int inset = repeat.layout == Repeat::Layout::pyramid ? layer : 0;
  return {std::max(repeat.count.x - inset, 1), std::max(repeat.count.z - inset, 1)};
}

void add_corners(const Shape& shape, const glm::dquat& rotation, const glm::dvec3& offset,
                 std::vector<glm::dvec3>& corners) {
  constexpr int sides_touching_every_axis = 32;
  if (const auto solid = polyhedron(shape, sides_touching_every_axis)) {
    for (const glm::dvec3& vertex : solid->vertices) corners.push_back(rotation * vertex + offset);
    return;
  }
  for (const glm::dvec3& vertex : shape.vertices) corners.push_back(rotation * vertex + offset);
  for (const Part& part : shape.parts) {
    add_corners(part.shape, rotation * part.placement.quaternion(),
                rotation * part.placement.position + offset, corners);
  }
}

/// The spacing at which copies touch, or clear each other whichever way they tumble.
glm::dvec3 natural_spacing(const Body& body) {
  std::vector<glm::dvec3> corners;
  add_corners(body.shape, body.placement.quaternion(), glm::dvec3{0}, corners);
  glm::dvec3 low = corners.front();
  glm::dvec3 high = low;
  double reach = 0;
  for (const glm::dvec3& corner : corners) {
    low = glm::min(low, corner);
    high = glm::max(high, corner);
    reach = std::max(reach, glm::length(corner));
  }
  return (body.repeat->tumble ? glm::dvec3(2 * reach) : high - low) + 2.0 * body.repeat->jitter;
}

/// Uniform over all rotations: a point on the 4-sphere, by Marsaglia's method.
glm::dquat random_rotation(geometry::Random& random) {
  const auto in_disc = [&] {
    for (;;) {
      const glm::dvec2 point{random.uniform(-1, 1), random.uniform(-1, 1)};
      if (const double squared = glm::dot(point, point); squared > 0 && squared < 1) return point;
    }
  };
  const glm::dvec2 first = in_disc();
  const glm::dvec2 second = glm::normalize(in_disc()) * std::sqrt(1 - glm::dot(first, first));
  return {first.x, first.y, second.x, second.y};
}

}  // namespace

std::int64_t Repeat::total() const {
  std::int64_t sum = 0;
  for (int layer = 0; layer < count.y; ++layer) {
    const glm::ivec2 size = layer_size(*this, layer);
    sum += std::int64_t{size.x} * size.y;
  }
  return sum;
}

void describe(Repeat& repeat, Fields& fields) {
  fields.add(repeat.count, {.key = "count",
                            .help = "Copies along X, Y and Z; `[1, 5, 1]` is a stack of five.",
                            .range = {1, 1e5},
                            .slider = {1, 20}});
  fields.add(repeat.spacing, {.key = "spacing",
                              .unit = "m",
                              .help = "From one copy to the next. By default they touch.",
                              .range = {-1e4, 1e4},
                              .slider = {0, 3}});
  fields.add(repeat.layout, {.key = "layout",
                             .help = "Each layer of a pyramid has one copy fewer along X and Z.",
                             .choices = layout_names});
  fields.add(repeat.jitter, {.key = "jitter",
                             .unit = "m",
                             .help = "Moves each copy at random by up to this much.",
                             .range = {0, 1e4},
                             .slider = {0, 0.5}});
  fields.add(repeat.tumble, {.key = "tumble", .help = "Turns each copy at random."});
}

std::vector<Instance> instances(const Body& body, std::uint32_t seed) {
  if (!body.placed) return {};
  const Instance original{body.name, body.placement.position, body.placement.quaternion()};
  if (!body.repeat) return {original};

  const Repeat& repeat = *body.repeat;
  const glm::dvec3 spacing = repeat.spacing ? *repeat.spacing : natural_spacing(body);
  geometry::Random random(seed, body.name);
  std::vector<Instance> copies;
  for (int layer = 0; layer < repeat.count.y; ++layer) {
    const glm::ivec2 size = layer_size(repeat, layer);
    for (int index = 0; index < size.x * size.y; ++index) {
      const int row = index / size.x;
      const glm::dvec3 cell(index % size.x - (size.x - 1) / 2.0, layer, row - (size.y - 1) / 2.0);
      Instance copy = original;
      copy.name += "/" + std::to_string(copies.size());
      copy.position += cell * spacing + random.in_cube() * repeat.jitter;
      if (repeat.tumble) copy.orientation = random_rotation(random);
      copies.push_back(std::move(copy));
    }
  }
  return copies;
}

}  // namespace impactlab::scene
