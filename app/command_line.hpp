#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace impactlab::app {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_bad_input = 2;

/// One command's arguments. It keeps CLI11, which is slow to compile, to a single file. The bound
/// variables must outlive the parse: keep them in a shared_ptr that the action captures.
class Command {
 public:
  /// `names` is `--long` or `-s,--long`; without dashes it is a positional argument.
  struct Argument {
    std::string names;
    std::string placeholder;
    std::string help;
    bool required = false;
  };

  explicit Command(CLI::App& app) : app_(app) {}

  Command& add(bool& flag, const Argument& argument);
  Command& add(std::string& text, const Argument& argument);
  /// May be given several times.
  Command& add(std::vector<std::string>& texts, const Argument& argument);
  Command& add(std::optional<double>& number, const Argument& argument, double low, double high);
  Command& add(std::optional<int>& number, const Argument& argument, int low, int high);

  /// The action returns the exit status. It may throw: files::InputError is bad input, and
  /// anything else a failure.
  void on_run(std::function<int()> action) { action_ = std::move(action); }

 private:
  friend class CommandLine;
  CLI::App& app_;
  std::function<int()> action_;
};

class CommandLine {
 public:
  CommandLine();
  ~CommandLine();
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  /// What runs when no command is named.
  Command& default_command() { return *commands_.front(); }
  Command& add(const std::string& name, const std::string& summary);

  /// Parses, runs the chosen command, reports any error, and returns the exit status.
  int run(int count, const char* const* arguments);

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::unique_ptr<Command>> commands_;
};

}  // namespace impactlab::app
