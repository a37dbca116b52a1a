#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

namespace impactlab::test {
namespace {

std::string_view variable_name(std::string_view entry) {
  return entry.substr(0, entry.find('='));
}

Arguments changed_environment(const Arguments& changes) {
  Arguments entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& change : changes) {
    std::erase_if(entries, [&](const std::string& entry) {
      return variable_name(entry) == variable_name(change);
    });
    if (change.find('=') != std::string::npos) entries.push_back(change);
  }
  return entries;
}

std::vector<char*> null_terminated(Arguments& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

Process::Process(const Arguments& command, const Arguments& environment,
                 const std::filesystem::path& folder) {
  const std::string output = scratch_.write("output", "");
  const std::string errors = scratch_.write("errors", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions,
                                       (folder.empty() ? scratch_.path() : folder).c_str());

  // A test runner in the background ignores SIGINT, and its children would inherit that.
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  Arguments arguments = command;
  Arguments variables = changed_environment(environment);
  const int error =
      posix_spawnp(&id_, command.front().c_str(), &actions, &attributes,
                   null_terminated(arguments).data(), null_terminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + command.front());
}

Process::~Process() {
  if (id_ == 0) return;
  send(SIGTERM);
  waitpid(id_, nullptr, 0);
}

std::string Process::output_so_far() const {
  return read_file(scratch_ / "output");
}

std::string Process::errors_so_far() const {
  return read_file(scratch_ / "errors");
}

void Process::send(int signal) const {
  if (id_ != 0) kill(id_, signal);
}

Outcome Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output_so_far(),
          errors_so_far()};
}

std::string program() {
  return (build_folder() / "impactlab").string();
}

Outcome run_impactlab(Arguments arguments) {
  arguments.insert(arguments.begin(), program());
  return Process(arguments, {"DISPLAY", "WAYLAND_DISPLAY"}).wait();
}

}  // namespace impactlab::test
