#include "impactlab/files/isolated.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <system_error>

#include "impactlab/files/errors.hpp"

namespace impactlab::files {
namespace {

/// It follows the bytes, so that its arrival shows that they are whole.
struct Trailer {
  std::uint64_t size;
  std::uint64_t failed;
};

void limit(const Budget& budget) {
  const auto set = [](auto resource, std::uintmax_t value) {
    const rlimit bound{value, value};
    setrlimit(resource, &bound);
  };
  set(RLIMIT_CORE, 0);
  set(RLIMIT_CPU, budget.cpu_seconds);
  if (std::uintmax_t pages = 0; std::ifstream("/proc/self/statm") >> pages) {
    set(RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + (budget.megabytes << 20U));
  }
}

[[noreturn]] void serve(int pipe, const std::function<std::string()>& parser,
                        const Budget& budget) {
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  limit(budget);
  std::string bytes;
  Trailer trailer{};
  try {
    bytes = parser();
  } catch (const std::exception& error) {
    bytes = error.what();
    trailer.failed = 1;
  } catch (...) {
    _exit(1);
  }
  trailer.size = bytes.size();
  for (std::string_view left :
       {std::string_view(bytes), {reinterpret_cast<const char*>(&trailer), sizeof trailer}}) {
    while (!left.empty()) {
      const ssize_t count = write(pipe, left.data(), left.size());
      if (count < 0 && errno != EINTR) _exit(1);
      if (count > 0) left.remove_prefix(count);
    }
  }
  _exit(0);
}

std::string drain(int pipe) {
  std::string bytes;
  std::array<char, 65536> buffer{};
  for (;;) {
    const ssize_t count = read(pipe, buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return bytes;
    if (count > 0) bytes.append(buffer.data(), count);
  }
}

}  // namespace

std::optional<std::string> run_isolated(const std::function<std::string()>& parser,
                                        const Budget& budget) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  const pid_t child = fork();
  const int cause = errno;
  close(ends[child == 0 ? 0 : 1]);
  if (child == 0) serve(ends[1], parser, budget);
  std::string bytes = child > 0 ? drain(ends[0]) : "";
  close(ends[0]);
  if (child < 0) throw std::system_error(cause, std::generic_category(), "cannot start a process");
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }

  Trailer trailer{};
  if (bytes.size() < sizeof trailer) return std::nullopt;
  const std::size_t size = bytes.size() - sizeof trailer;
  std::memcpy(&trailer, &bytes[size], sizeof trailer);
  if (trailer.size != size) return std::nullopt;
  bytes.resize(size);
  if (trailer.failed != 0) throw InputError(bytes);
  return bytes;
}

}  // namespace impactlab::files
