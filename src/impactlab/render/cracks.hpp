#pragma once

#include <span>
#include <vector>

#include "impactlab/render/aftermath.hpp"

// Where the bodies that have just broken off throw up dust and chips.
namespace impactlab::render {

/// From the middle of the splinters of a body that shattered whole.
std::vector<Burst> bursts_of_splinters(std::span<const frame::Body* const> splinters, double time);

/// Along the cracks around the parts of a bonded body, by the area that was laid bare.
std::vector<Burst> bursts_of_parts(std::span<const frame::Body* const> parts, double time);

}  // namespace impactlab::render
