#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/scene.hpp"

namespace impactlab::exchange {

// C++ statements that set up one thing as the lab does at the start of a run, to paste into a game
// that has a `world` pointer. They throw files::InputError for a name that the scene lacks.

std::string world_as_cpp(const scene::Scene& scene);
/// A name such as `crate/3` stands for the scene's body that it is a copy of.
std::string body_as_cpp(const scene::Scene& scene, std::string_view name);
std::string joint_as_cpp(const scene::Scene& scene, std::string_view name);

/// Writes a CMake project whose program, `scene`, runs the scene's bodies and joints and prints
/// where they end. Returns what it could not express, a line each. Throws files::InputError, and
/// writes nothing, if that would replace a file that no export wrote.
std::vector<std::string> export_project(const scene::Scene& scene,
                                        const std::filesystem::path& folder);

}  // namespace impactlab::exchange
