#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "impactlab/scene/scene.hpp"

namespace impactlab::exchange {

struct Imported {
  scene::Scene scene;
  std::vector<std::string> left_out;  ///< What the scene lacks or only approximates, a line each.
  std::string text;                   ///< The scene file, with those lines as a comment.
};

/// Reads a world saved by Bullet's serializer, of any precision, pointer size and byte order.
/// Throws files::InputError if the file is damaged or holds no body that a scene can have.
Imported import_bullet(const std::filesystem::path& path);

}  // namespace impactlab::exchange
