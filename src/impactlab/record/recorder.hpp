#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/record/footage.hpp"
#include "impactlab/record/output.hpp"
#include "impactlab/record/pacing.hpp"

// Both ways of recording make an OpenGL context of their own, so the thread must have none.
namespace impactlab::record {

struct Result {
  std::filesystem::path path;  ///< Empty if it was stopped before its first frame.
  std::int64_t frames = 0;
  bool whole = true;
  std::vector<std::string> notes;  ///< What the user should know about it.
};

/// Is told how many of all the frames are done, and returns false to stop.
using Progress = std::function<bool(std::int64_t done, std::int64_t total)>;

/// The timing of a video of the footage: at `speed` if there is one, and otherwise with the scene's
/// ramps. Those that count from an event make it run ahead to find that. Throws files::InputError
/// if the video would start after the run's end.
Pacing pacing_of(const Footage& footage, double fps, std::optional<double> speed);

/// Renders and encodes a video, whose frames depend on simulated time alone. If it is stopped, what
/// is done is kept under a name that says it is partial.
Result record_video(Footage footage, const Output& output, std::optional<double> speed,
                    const Progress& progress = {});

/// Renders the moment `time` to one PNG file.
void record_still(Footage footage, const std::filesystem::path& path, glm::ivec2 size, double time);

}  // namespace impactlab::record
