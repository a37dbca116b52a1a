#include <fmt/core.h>

#include <cmath>

#include "commands.hpp"
#include "impactlab/analysis/run.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/loader.hpp"

namespace impactlab::app {
namespace {

std::vector<analysis::Expectation> measure(const std::string& name, std::string_view profile) {
  sim::Simulation simulation(scene::load(name, {{"world.profile", std::string(profile)}}));
  return analysis::run(simulation);
}

/// With a digit more than its tolerance has, and in bold if it is wrong.
std::string cell(const analysis::Expectation& expectation) {
  const std::optional<double> measured = expectation.measured();
  if (!measured) return "**none**";
  const double tolerance = expectation.declared().tolerance;
  const int digits =
      tolerance > 0 ? std::max(0, 1 - static_cast<int>(std::floor(std::log10(tolerance)))) : 0;
  const double scale = std::pow(10, digits);
  // Adding zero turns -0 into 0.
  const std::string text =
      fmt::format("{:.{}f}", std::round(*measured * scale) / scale + 0.0, digits);
  return expectation.met() ? text : "**" + text + "**";
}

int print_gallery() {
  fmt::print("| Scene | Measure | Right | stock | recipe | robust |\n|---|---|---|---|---|---|\n");
  for (const std::string& name : scene::builtin_names()) {
    if (!name.starts_with("pitfalls/")) continue;
    const auto stock = measure(name, "stock");
    const auto recipe = measure(name, "recipe");
    const auto robust = measure(name, "robust");
    for (std::size_t row = 0; row < stock.size(); ++row) {
      const scene::Expectation& declared = stock[row].declared();
      const std::string unit = stock[row].unit();
      fmt::print("| {} | {}{} | {:g}{} | {} | {} | {} |\n",
                 row == 0 ? "`" + name.substr(name.find('/') + 1) + "`" : "", declared.name,
                 unit.empty() ? "" : " (" + unit + ")", declared.value,
                 declared.tolerance > 0 ? fmt::format(" ± {:g}", declared.tolerance) : "",
                 cell(stock[row]), cell(recipe[row]), cell(robust[row]));
    }
  }
  return exit_done;
}

}  // namespace

void add_gallery(CommandLine& line) {
  line.add("gallery", "Runs every pitfall in the three profiles and prints the table")
      .on_run(print_gallery);
}

}  // namespace impactlab::app
