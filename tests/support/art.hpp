#pragma once

#include <array>
#include <string>

namespace impactlab::test {

/// A box as an object of an OBJ file, in which its texture coordinates are its x and y.
std::string obj_box(const std::string& name, const std::array<double, 3>& low,
                    const std::array<double, 3>& high);

/// An image of two pixels, red and then blue, as a TGA file.
std::string two_pixels();

}  // namespace impactlab::test
