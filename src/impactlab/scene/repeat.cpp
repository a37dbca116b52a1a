#include "impactlab/scene/repeat.hpp"

#include <array>

#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

constexpr std::array<std::string_view, 2> layout_names{"grid", "pyramid"};

}  // namespace

glm::ivec2 Repeat::layer_size(int layer) const {
  const int inset = layout == Layout::pyramid ? layer : 0;
  return {std::max(count.x - inset, 1), std::max(count.z - inset, 1)};
}

std::int64_t Repeat::total() const {
  std::int64_t sum = 0;
  for (int layer = 0; layer < count.y; ++layer) {
    const glm::ivec2 size = layer_size(layer);
    sum += std::int64_t{size.x} * size.y;
  }
  return sum;
}

void describe(Burst& burst, Fields& fields) {
  fields.add(burst.from, {.key = "from",
                          .unit = "m",
                          .help = "The world point that they fly away from; by default `position`.",
                          .range = any_place,
                          .slider = {-10, 10}});
  fields.add(burst.speed, {.key = "speed",
                           .unit = "m/s",
                           .help = "[low, high], between which each gets its own; or one for all.",
                           .range = {0, 1e5},
                           .slider = {0, 50},
                           .uniform = true});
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
  fields.add(repeat.yaw,
             {.key = "yaw",
              .unit = "°",
              .help = "Turns each copy about Y at random, by up to this much either way.",
              .range = {0, 180},
              .used = !repeat.tumble});
  fields.add(repeat.spin, {.key = "spin",
                           .unit = "rad/s",
                           .help = "Adds a random spin, of up to this much about each axis.",
                           .range = {0, 1e5},
                           .slider = {0, 50}});
  fields.table(repeat.burst, "burst", "Adds to each copy a velocity away from a point.").used =
      repeat.with.empty();
  for (Field& field : fields.values) field.parameter.used &= repeat.with.empty();
  fields.add(repeat.with, {.key = "with",
                           .help = "In place of all the other keys: a repeated body. Each copy of "
                                   "that takes one of this along, as if the two were one piece."});
}

std::optional<Problem> find_problem(const Repeat& repeat, bool is_dynamic) {
  if (!repeat.with.empty() && repeat != Repeat{.with = repeat.with}) {
    return Problem{
        "repeat.with",
        "'" + repeat.with + "' places the copies, so the other keys belong in its repeat"};
  }
  if (repeat.tumble && repeat.yaw > 0) return Problem{"repeat.yaw", "give either yaw or tumble"};
  if (!is_dynamic && (repeat.burst || repeat.spin > 0)) {
    return Problem{repeat.burst ? "repeat.burst" : "repeat.spin",
                   "only the copies of a dynamic body can have velocities of their own"};
  }
  if (repeat.burst && repeat.burst->speed.x > repeat.burst->speed.y)
    return Problem{"repeat.burst.speed", "the lower speed comes first"};
  return std::nullopt;
}

}  // namespace impactlab::scene
