#include "command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include <charconv>
#include <cstdio>

#include "impactlab/files/errors.hpp"

namespace impactlab::app {
namespace {

void finish(CLI::Option* option, const Command::Argument& argument) {
  option->type_name(argument.placeholder)->required(argument.required);
}

template <class Number>
void add_number(CLI::App& app, std::optional<Number>& number, const Command::Argument& argument,
                Number low, Number high) {
  const auto read = [&number, argument, low, high](const std::string& text) {
    Number value{};
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end || !(value >= low && value <= high)) {
      throw files::InputError(
          fmt::format("{} takes a {}number from {} to {}, not '{}'", argument.names,
                      std::is_integral_v<Number> ? "whole " : "", low, high, text));
    }
    number = value;
  };
  finish(app.add_option_function<std::string>(argument.names, read, argument.help), argument);
}

int report(const std::string& message, int status) {
  fmt::print(stderr, "impactlab: {}\n", message);
  return status;
}

}  // namespace

Command& Command::add(bool& flag, const Argument& argument) {
  app_.add_flag(argument.names, flag, argument.help);
  return *this;
}

Command& Command::add(std::string& text, const Argument& argument) {
  finish(app_.add_option(argument.names, text, argument.help), argument);
  return *this;
}

Command& Command::add(std::vector<std::string>& texts, const Argument& argument) {
  finish(app_.add_option(argument.names, texts, argument.help)->allow_extra_args(false), argument);
  return *this;
}

Command& Command::add(std::optional<double>& number, const Argument& argument, double low,
                      double high) {
  add_number(app_, number, argument, low, high);
  return *this;
}

Command& Command::add(std::optional<int>& number, const Argument& argument, int low, int high) {
  add_number(app_, number, argument, low, high);
  return *this;
}

CommandLine::CommandLine()
    : app_(std::make_unique<CLI::App>(
          "A physics lab for Bullet. Without a command, it opens the viewer.", "impactlab")) {
  app_->set_version_flag("--version", "impactlab " IMPACTLAB_VERSION);
  app_->require_subcommand(0, 1);
  commands_.push_back(std::make_unique<Command>(*app_));
}

CommandLine::~CommandLine() = default;

Command& CommandLine::add(const std::string& name, const std::string& summary) {
  return *commands_.emplace_back(std::make_unique<Command>(*app_->add_subcommand(name, summary)));
}

int CommandLine::run(int count, const char* const* arguments) {
  try {
    app_->parse(count, arguments);
    const Command* chosen = &default_command();
    for (const auto& command : commands_) {
      if (command->app_.parsed()) chosen = command.get();
    }
    // The viewer's options would be accepted there, and then ignored.
    if (chosen != &default_command() && !app_->parse_order().empty()) {
      throw files::InputError(
          fmt::format("'{}' must come first, before its options", chosen->app_.get_name()));
    }
    const int status = chosen->action_();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return report("cannot write to standard output", exit_failed);
    }
    return status;
  } catch (const CLI::Success& help_or_version) {
    return app_->exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return report(fmt::format("{}\nTry --help.", error.what()), exit_bad_input);
  } catch (const files::InputError& error) {
    return report(error.what(), exit_bad_input);
  } catch (const std::exception& error) {
    return report(error.what(), exit_failed);
  }
}

}  // namespace impactlab::app
