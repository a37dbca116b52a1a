#pragma once

#include "command_line.hpp"
#include "impactlab/scene/loader.hpp"

namespace impactlab::app {

/// The arguments of every command that takes a scene.
struct SceneOptions {
  std::string scene;
  std::vector<std::string> sets;
  std::string profile;
  std::string duration;
  std::string seed;
  std::optional<int> threads;

  void add_to(Command& command, const Command::Argument& scene_argument = {
                                    "scene", "SCENE", "A built-in scene or a file", true});

  std::vector<scene::Override> overrides() const;
  scene::Scene load() const { return scene::load(scene, overrides()); }
};

}  // namespace impactlab::app
