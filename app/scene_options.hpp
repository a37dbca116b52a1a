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
  /// Warnings and hints about the scene go to standard error.
  scene::Scene load() const { return load(overrides()); }
  scene::Scene load(const std::vector<scene::Override>& changes) const;
};

/// Prints them to standard error.
void warn(const std::vector<std::string>& warnings);

}  // namespace impactlab::app
