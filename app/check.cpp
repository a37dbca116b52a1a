#include "impactlab/analysis/check.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "check_capture.hpp"
#include "commands.hpp"
#include "impactlab/capture/reader.hpp"
#include "scene_options.hpp"

namespace impactlab::app {
namespace {

struct CheckOptions {
  SceneOptions scene;
  bool json = false;
};

std::string_view profile_of(const scene::Scene& scene) {
  return scene::profile_names.at(static_cast<std::size_t>(scene.world.fixes.profile));
}

void print_json(const scene::Scene& scene, const std::vector<analysis::Finding>& findings) {
  using Json = nlohmann::ordered_json;
  Json all = Json::array();
  for (const analysis::Finding& finding : findings) {
    Json remedy = Json::array();
    for (const auto& [key, value] : finding.remedy)
      remedy.push_back(fmt::format("{}={}", key, value));
    all.push_back({{"kind", analysis::name(finding.kind)},
                   {"bodies", finding.bodies},
                   {"message", finding.message},
                   {"fix", finding.fix},
                   {"set", remedy}});
  }
  const Json json{{"scene", scene.name}, {"profile", profile_of(scene)}, {"findings", all}};
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_text(const scene::Scene& scene, const std::vector<analysis::Finding>& findings) {
  for (const analysis::Finding& finding : findings) {
    fmt::print("{}\n  {}\n  Fix: {}\n\n", analysis::title(finding.kind), finding.message,
               finding.fix);
  }
  fmt::print("{}: {} {} in the {} profile.\n", scene.name,
             findings.empty() ? "no" : std::to_string(findings.size()),
             findings.size() == 1 ? "finding" : "findings", profile_of(scene));
}

}  // namespace

void add_check(CommandLine& line) {
  const auto options = std::make_shared<CheckOptions>();
  Command& command =
      line.add("check", "Says which pitfalls a scene will meet, or what went wrong in a capture");
  options->scene.add_to(command,
                        {"scene", "SCENE", "A built-in scene, a scene file or a capture", true});
  command.add(options->json, {"--json", "", "Prints the findings as JSON"}).on_run([options] {
    if (capture::is_capture(options->scene.scene))
      return check_capture(options->scene, options->json);
    const scene::Scene scene = options->scene.load();
    (options->json ? print_json : print_text)(scene, analysis::check(scene));
    return exit_done;
  });
}

}  // namespace impactlab::app
