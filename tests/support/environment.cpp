#include "support/environment.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>

namespace impactlab::test {

std::filesystem::path source_folder() {
  return IMPACTLAB_SOURCE;
}

std::filesystem::path build_folder() {
  return IMPACTLAB_BINARY;
}

int trials(int quick, int full) {
  return std::getenv("IMPACTLAB_FULL_TESTS") != nullptr ? full : quick;
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string code_block(std::string_view page, std::string_view language) {
  const std::string text = read_file(source_folder() / "docs" / page);
  const std::size_t start = text.find('\n', text.find("```" + std::string(language))) + 1;
  return text.substr(start, text.find("```", start) - start);
}

ScratchFolder::ScratchFolder() {
  std::random_device random;
  do {
    path_ = std::filesystem::temp_directory_path() / ("impactlab-test-" + std::to_string(random()));
  } while (!std::filesystem::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file.string();
}

}  // namespace impactlab::test
