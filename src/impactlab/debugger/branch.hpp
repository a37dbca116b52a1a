#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "impactlab/exchange/import.hpp"

namespace impactlab::debugger {

struct BranchOptions {
  double at = 0;  ///< The step nearest to this time is taken.
  /// The name of a body. With it, only what lies within `radius` of its way is taken.
  std::string near;
  double radius = 5;
  double duration = 3;  ///< For which kinematic bodies repeat what they did in the game.
};

/// A moment of a capture as a scene in the stock profile, which opens beside robust. Throws
/// files::InputError if the file is damaged, or has no such moment or body.
exchange::Imported branch(const std::filesystem::path& path, const BranchOptions& options);

}  // namespace impactlab::debugger
