#pragma once

#include <string_view>

namespace impactlab::render {

/// The text of a file of shaders/ or of assets/. They throw std::logic_error if there is none.
std::string_view shader_file(std::string_view name);
std::string_view asset_file(std::string_view name);

}  // namespace impactlab::render
