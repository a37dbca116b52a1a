#include "scene_options.hpp"

#include <fmt/core.h>

#include "impactlab/capture/reader.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/meshes.hpp"

namespace impactlab::app {

void SceneOptions::add_to(Command& command, const Command::Argument& scene_argument) {
  command.add(scene, scene_argument)
      .add(sets, {"--set", "KEY=VALUE", "Changes a key of the scene; repeatable"})
      .add(profile, {"--profile", "NAME", "stock, recipe or robust"})
      .add(duration, {"--duration", "SECONDS", "How long a run lasts"})
      .add(seed, {"--seed", "N", "Seeds everything random"})
      .add(threads, {"--threads", "N", "The most threads to use; 0 for all cores"}, 0, 1024);
}

std::vector<scene::Override> SceneOptions::overrides() const {
  std::vector<scene::Override> all;
  if (!profile.empty()) all.push_back({"world.profile", profile});
  if (!duration.empty()) all.push_back({"duration", duration});
  if (!seed.empty()) all.push_back({"seed", seed});
  for (const std::string& text : sets) all.push_back(scene::Override::parse(text));
  return all;
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

scene::Scene SceneOptions::load(const std::vector<scene::Override>& changes) const {
  if (capture::is_capture(scene)) {
    throw files::InputError({scene},
                            "it is a capture; `impactlab import --at` makes a scene of it");
  }
  std::vector<std::string> warnings;
  scene::Scene loaded = scene::load(scene, changes, nullptr, &warnings);
  warn(warnings);
  for (const scene::Body& body : loaded.bodies) {
    if (const auto hint = scene::unit_hint(body))
      fmt::print(stderr, "hint: body.{}: {}\n", body.name, *hint);
  }
  return loaded;
}

}  // namespace impactlab::app
