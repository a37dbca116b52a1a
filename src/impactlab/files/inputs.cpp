#include "impactlab/files/inputs.hpp"

#include <mutex>
#include <optional>
#include <set>

#include "impactlab/files/errors.hpp"

namespace impactlab::files {
namespace {

struct Inputs {
  std::mutex mutex;
  std::optional<std::set<std::filesystem::path>> paths;  ///< Nothing without a guard.
};

Inputs& inputs() {
  static Inputs all;
  return all;
}

}  // namespace

InputGuard::InputGuard() {
  const std::scoped_lock lock(inputs().mutex);
  inputs().paths.emplace();
}

InputGuard::~InputGuard() {
  const std::scoped_lock lock(inputs().mutex);
  inputs().paths.reset();
}

void note_input(const std::filesystem::path& path) {
  const std::scoped_lock lock(inputs().mutex);
  if (inputs().paths) inputs().paths->insert(path);
}

void keep_only_inputs(std::span<const std::filesystem::path> paths) {
  const std::scoped_lock lock(inputs().mutex);
  if (inputs().paths) inputs().paths.emplace(paths.begin(), paths.end());
}

void refuse_input(const std::filesystem::path& output) {
  const std::scoped_lock lock(inputs().mutex);
  std::error_code ignored;
  if (!inputs().paths || !std::filesystem::is_regular_file(output, ignored)) return;
  for (const std::filesystem::path& input : *inputs().paths) {
    if (!std::filesystem::equivalent(input, output, ignored)) continue;
    throw InputError({output.string()}, "the output would replace the input " + input.string() +
                                            "; choose another name");
  }
}

}  // namespace impactlab::files
