#include "impactlab/platform/isolated.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "impactlab/platform/process.hpp"

namespace impactlab::platform {
namespace {

constexpr const char* parser_variable = "IMPACTLAB_ISOLATED_PARSER";
constexpr int status_of_throw = 3;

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

/// The input is a Budget and then the request.
[[noreturn]] void serve(IsolatedParser::Parse parse) noexcept {
  // Whatever the parser prints must stay out of the answer.
  std::FILE* answer = fdopen(dup(STDOUT_FILENO), "wb");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Budget budget;
  if (answer == nullptr || std::fread(&budget, sizeof budget, 1, stdin) != 1) _exit(1);
  limit(budget);

  std::string bytes;
  int status = 0;
  try {
    for (int letter = 0; (letter = std::getchar()) != EOF;) bytes += static_cast<char>(letter);
    bytes = parse(bytes);
  } catch (const std::exception& error) {
    bytes = error.what();
    status = status_of_throw;
  }
  const bool whole = std::fwrite(bytes.data(), 1, bytes.size(), answer) == bytes.size();
  _exit(std::fclose(answer) == 0 && whole ? status : 1);
}

}  // namespace

IsolatedParser::IsolatedParser(const char* name, Parse parse) noexcept : name_(name) {
  const char* wanted = std::getenv(parser_variable);
  if (wanted != nullptr && std::strcmp(wanted, name) == 0) serve(parse);
}

std::optional<IsolatedParser::Answer> IsolatedParser::run(const std::string& request,
                                                          const Budget& budget) const {
  // The link leads to this very program even after its file has been replaced.
  Process process({"/proc/self/exe"}, Priority::normal,
                  {std::string(parser_variable) + "=" + name_});
  if (!process.write(std::string(reinterpret_cast<const char*>(&budget), sizeof budget) + request))
    return std::nullopt;
  const Process::Exit exit = process.wait();
  if (!exit.is_clean() && exit.status != status_of_throw) return std::nullopt;
  return Answer{process.output(), exit.status == status_of_throw};
}

}  // namespace impactlab::platform
