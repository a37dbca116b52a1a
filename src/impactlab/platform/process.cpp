#include "impactlab/platform/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

namespace impactlab::platform {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1, nullptr);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

/// `streams` become its input, output and errors. Returns 0 or the reason for failing.
int spawn(std::vector<std::string>& arguments, std::vector<std::string>& environment,
          const std::array<int, 3>& streams, pid_t& id) {
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.emplace_back(*variable);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&id, arguments.front().c_str(), &actions, &attributes,
                                 pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

std::string contents_of(const Descriptor& file) {
  std::string bytes;
  std::array<char, 65536> block{};
  for (;;) {
    const ssize_t count =
        pread(file.get(), block.data(), block.size(), static_cast<off_t>(bytes.size()));
    if (count <= 0) return bytes;
    bytes.append(block.data(), count);
  }
}

}  // namespace

int process_id() {
  return getpid();
}

Process::Process(std::vector<std::string> arguments, Priority priority,
                 std::vector<std::string> environment)
    : output_(memfd_create("output", MFD_CLOEXEC)), errors_(memfd_create("errors", MFD_CLOEXEC)) {
  const std::string failure = "cannot start " + arguments.front();
  // Unlike a pipe, a socket can be written to with no SIGPIPE if the reader has died.
  std::array<int, 2> ends{-1, -1};
  if (!output_ || !errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), failure);
  input_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  constexpr int input_buffer = 4 << 20;  // bytes
  setsockopt(input_.get(), SOL_SOCKET, SO_SNDBUF, &input_buffer, sizeof input_buffer);

  const int error =
      spawn(arguments, environment, {far_end.get(), output_.get(), errors_.get()}, id_);
  if (error != 0) throw std::system_error(error, std::generic_category(), failure);
  if (priority == Priority::background) setpriority(PRIO_PROCESS, id_, background_niceness);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(-id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

bool Process::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(input_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

Process::Exit Process::wait() {
  input_ = Descriptor();
  int status = 0;
  if (const pid_t id = std::exchange(id_, 0); id != 0) {
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  }
  if (WIFSIGNALED(status)) return {.signal = strsignal(WTERMSIG(status))};
  return {WEXITSTATUS(status)};
}

std::string Process::output() const {
  return contents_of(output_);
}

std::string Process::errors() const {
  return contents_of(errors_);
}

}  // namespace impactlab::platform
