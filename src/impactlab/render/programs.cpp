#include "impactlab/render/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "impactlab/render/embedded.hpp"

namespace impactlab::render {
namespace {

/// In the order of gl::Unit.
constexpr std::array samplers{"picture",    "records",       "noise_map",      "relief_map",
                              "shadow_map", "shadow_depths", "flash_map",      "depths",
                              "defocused",  "bloom",         "base_color_map", "roughness_map",
                              "normal_map", "occlusion_map", "emissive_map"};

void expand(std::string_view name, std::string_view material, std::string& source) {
  constexpr std::string_view directive = "#include ";
  for (std::string_view rest = shader_file(name); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (line == "#include MATERIAL") {
      expand(fmt::format("materials/{}.glsl", material), material, source);
    } else if (line.starts_with(directive)) {
      expand(line.substr(directive.size() + 1, line.size() - directive.size() - 2), material,
             source);
    } else {
      source.append(line).push_back('\n');
    }
  }
}

void attach(GLuint program, GLenum stage, std::string_view name, const std::string& source) {
  const GLuint shader = glCreateShader(stage);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint compiled = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  std::array<char, 2048> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);  // it lives on with the program
  if (compiled == 0)
    throw std::runtime_error(fmt::format("OpenGL refused {}: {}", name, log.data()));
}

void link(GLuint program, std::string_view name) {
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked == 0) {
    std::array<char, 2048> log{};
    glGetProgramInfoLog(program, log.size(), nullptr, log.data());
    throw std::runtime_error(fmt::format("OpenGL refused {}: {}", name, log.data()));
  }
  glUseProgram(program);
  for (std::size_t unit = 0; unit < samplers.size(); ++unit) {
    glUniform1i(glGetUniformLocation(program, samplers.at(unit)), static_cast<GLint>(unit));
  }
  const GLuint globals = glGetUniformBlockIndex(program, "Globals");
  if (globals != GL_INVALID_INDEX) glUniformBlockBinding(program, globals, 0);
}

}  // namespace

std::string shader_source(std::string_view name, std::string_view definitions,
                          std::string_view material) {
  std::string source = fmt::format("#version 330 core\n{}\n", definitions);
  if (name.ends_with(".frag")) source += "#define FRAGMENT\n";
  expand(name, material, source);
  return source;
}

GLuint Programs::use(std::string_view vertex, std::string_view fragment,
                     std::string_view definitions, std::string_view material) {
  std::string key = fmt::format("{} {} {} {}", vertex, fragment, definitions, material);
  auto found = programs_.find(key);
  if (found == programs_.end()) {
    gl::Program program;
    attach(program, GL_VERTEX_SHADER, vertex, shader_source(vertex, definitions));
    attach(program, GL_FRAGMENT_SHADER, fragment, shader_source(fragment, definitions, material));
    link(program, fragment);
    found = programs_.emplace(std::move(key), std::move(program)).first;
  }
  glUseProgram(found->second);
  return found->second;
}

}  // namespace impactlab::render
