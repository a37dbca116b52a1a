#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/replay/replay.hpp"

// Runs and pieces as core glTF 2.0. A file is written whole or not at all. These throw
// files::InputError for what the user got wrong, and std::runtime_error if writing fails.

namespace impactlab::exchange {

inline constexpr std::string_view bake_extension = ".glb";

struct BakeOptions {
  std::filesystem::path path;
  /// Keeps to this many poses a second, but for bodies that spin too fast for it. By default every
  /// frame counts.
  std::optional<double> fps;
};

struct Baked {
  std::size_t bodies = 0;
  std::size_t keys = 0;
  std::size_t bonds = 0;
  double duration = 0;  ///< s.
  std::size_t bytes = 0;
  std::vector<std::string> warnings;
};

using FrameSink = std::function<void(const frame::Frame&)>;

/// `play` gives the sink the frames of a run, in order, and returns false if it was cancelled. Then
/// there is no result and no file.
std::optional<Baked> bake_frames(const std::function<bool(const FrameSink&)>& play,
                                 const BakeOptions& options);

/// From the stored frames of a replay or a capture.
std::optional<Baked> bake(const replay::Playback& playback, const BakeOptions& options,
                          const replay::Progress& progress = {});

/// By simulating it again.
std::optional<Baked> bake(const replay::Recording& recording, const BakeOptions& options,
                          int threads, const replay::Progress& progress = {});

/// A breakable's pieces, at rest in their places.
Baked bake_pieces(const scene::Scene& scene, const std::string& body,
                  const std::filesystem::path& path);

/// Such as "Wrote door.glb: 203 bodies over 5 s, 41200 keys, 1.3 MB".
std::string summary_of(const Baked& baked, const std::filesystem::path& path);

}  // namespace impactlab::exchange
