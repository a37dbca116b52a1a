#pragma once

#include <optional>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/item.hpp"

namespace impactlab::ui {

/// How far the items must rise, or if negative fall, to stand on the first surface below their
/// middle height; nothing if there is none. `start` is the scene's first frame.
std::optional<double> rise_to_surface(const scene::Scene& scene, const frame::Frame& start,
                                      const scene::Items& items);

}  // namespace impactlab::ui
