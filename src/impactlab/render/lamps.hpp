#pragma once

#include <span>
#include <vector>

#include "impactlab/render/daylight.hpp"
#include "impactlab/render/globals.hpp"
#include "impactlab/render/view.hpp"

namespace impactlab::render {

/// All of the scene's own lights and, after dark, as many of the place's as the quality allows,
/// from the first on. One whose body is gone stays in the list, but is dark.
std::vector<LampRecord> lamps_of(const View& view, const Daylight& daylight,
                                 std::span<const frame::Lamp> of_place);

}  // namespace impactlab::render
