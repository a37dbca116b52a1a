#include "impactlab/record/ffmpeg.hpp"

#include <fmt/core.h>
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
#include <stdexcept>
#include <system_error>
#include <utility>

namespace impactlab::record {
namespace {

constexpr int background_niceness = 10;
constexpr int input_buffer = 4 << 20;  // bytes

/// Returns 0 or the reason for failing.
int spawn(std::vector<std::string>& arguments, int input, int log, pid_t& id) {
  std::vector<char*> pointers(arguments.size() + 1, nullptr);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawnp(&id, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

void Ffmpeg::Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

Ffmpeg::Ffmpeg(std::vector<std::string> arguments, std::string purpose, bool background)
    : purpose_(std::move(purpose)) {
  // Unlike a pipe, a socket can be written to with no SIGPIPE if the reader has died.
  std::array<int, 2> ends{-1, -1};
  log_.reset(memfd_create("ffmpeg", MFD_CLOEXEC));
  if (log_.get() < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start ffmpeg");
  }
  Descriptor far_end;
  far_end.reset(ends[1]);
  input_.reset(ends[0]);
  setsockopt(input_.get(), SOL_SOCKET, SO_SNDBUF, &input_buffer, sizeof input_buffer);

  arguments.insert(arguments.begin(),
                   {"ffmpeg", "-nostdin", "-loglevel", "error", "-xerror", "-y"});
  const int error = spawn(arguments, far_end.get(), log_.get(), id_);
  if (error == ENOENT) {
    throw std::runtime_error(
        fmt::format("cannot write {}: ffmpeg is not on the PATH. Install it (on Debian: apt "
                    "install ffmpeg), or "
                    "record PNG files, which do not need it",
                    purpose_));
  }
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start ffmpeg");
  if (background) setpriority(PRIO_PROCESS, id_, background_niceness);
}

Ffmpeg::~Ffmpeg() {
  if (id_ == 0) return;
  kill(-id_, SIGKILL);
  wait();
}

void Ffmpeg::write(std::span<const std::uint8_t> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(input_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail(wait());
    if (sent > 0) bytes = bytes.subspan(sent);
  }
}

void Ffmpeg::finish() {
  // Some releases exit with 0 after failing to write the end of a file, but they do complain.
  const int status = wait();
  if (status != 0 || complaints().find("Error") != std::string::npos) fail(status);
}

int Ffmpeg::wait() {
  input_.reset(-1);
  int status = 0;
  if (const pid_t id = std::exchange(id_, 0); id != 0) {
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) continue;
  }
  return status;
}

std::string Ffmpeg::complaints() const {
  std::string text(600, '\0');
  text.resize(std::max<ssize_t>(0, pread(log_.get(), text.data(), text.size(), 0)));
  text.erase(text.find_last_not_of(" \n") + 1);
  return text;
}

void Ffmpeg::fail(int status) const {
  const std::string said = complaints();
  if (said.find("No space left") != std::string::npos) {
    throw std::runtime_error(
        fmt::format("cannot write {}: No space left on device; the disk is full", purpose_));
  }
  const std::string fate = WIFSIGNALED(status)
                               ? fmt::format("was stopped ({})", strsignal(WTERMSIG(status)))
                           : status != 0 ? fmt::format("failed with status {}", WEXITSTATUS(status))
                                         : "did not finish the file";
  throw std::runtime_error(fmt::format("cannot write {}: ffmpeg {}{}{}", purpose_, fate,
                                       said.empty() ? "" : ":\n", said));
}

}  // namespace impactlab::record
