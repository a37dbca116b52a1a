#include "impactlab/render/embedded.hpp"

#include <initializer_list>
#include <stdexcept>
#include <string>

namespace impactlab::render {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

std::string_view text_of(std::string_view name, std::initializer_list<File> files) {
  for (const File& file : files) {
    if (file.name == name) return file.text;
  }
  throw std::logic_error("no built-in file is named " + std::string(name));
}

}  // namespace

std::string_view shader_file(std::string_view name) {
  return text_of(name, {
#include "shaders.inc"
                       });
}

std::string_view asset_file(std::string_view name) {
  return text_of(name, {
#include "assets.inc"
                       });
}

}  // namespace impactlab::render
