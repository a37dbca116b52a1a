#pragma once

#include <map>
#include <string>
#include <string_view>

#include "impactlab/render/gl.hpp"

namespace impactlab::render {

/// The text of a file of shaders/, after `definitions`, with its `#include` lines filled in.
/// `#include MATERIAL` stands for the file of `material`.
std::string shader_source(std::string_view name, std::string_view definitions,
                          std::string_view material = {});

/// Compiles each combination of shaders when it is first needed.
class Programs {
 public:
  /// Makes the program current. Throws std::runtime_error with the driver's log if it is refused.
  GLuint use(std::string_view vertex, std::string_view fragment, std::string_view definitions = {},
             std::string_view material = {});

 private:
  std::map<std::string, gl::Program> programs_;
};

}  // namespace impactlab::render
