#pragma once

#include <optional>
#include <string_view>

#include "impactlab/frame/scenery.hpp"

namespace impactlab::scene {

struct Fields;
struct Problem;
struct Scene;

/// Adds the `look` and `light` tables.
void describe_scenery(frame::Scenery& scenery, Fields& fields);

/// Whether a key belongs to those.
bool is_scenery(std::string_view key);

/// The scenery after the `set` actions up to a time.
frame::Scenery scenery_at(const Scene& scene, double time);

std::optional<Problem> find_problem(const frame::Scenery& scenery, const Scene& scene);

}  // namespace impactlab::scene
