#include <fmt/core.h>

#include <algorithm>

#include "commands.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::app {
namespace {

struct ListArguments {
  bool keys = false;
  std::string source;
};

void print_scenes() {
  const std::vector<std::string> names = scene::builtin_names();
  const std::size_t width = std::ranges::max(names, {}, &std::string::size).size();
  for (const std::string& name : names)
    fmt::print("{:<{}}  {}\n", name, width, scene::load(name).title);
}

int list(const ListArguments& arguments) {
  if (arguments.keys) {
    fmt::print("{}", scene::reference_page());
  } else if (arguments.source.empty()) {
    print_scenes();
  } else if (const auto text = scene::builtin_text(arguments.source)) {
    fmt::print("{}", *text);
  } else {
    throw files::InputError(fmt::format("there is no built-in scene '{}'", arguments.source));
  }
  return exit_done;
}

}  // namespace

void add_list(CommandLine& line) {
  const auto arguments = std::make_shared<ListArguments>();
  line.add("list", "Prints the built-in scenes")
      .add(arguments->keys, {"--keys", "", "Prints every key of a scene file instead"})
      .add(arguments->source, {"--source", "NAME", "Prints that scene's file instead"})
      .on_run([arguments] { return list(*arguments); });
}

}  // namespace impactlab::app
