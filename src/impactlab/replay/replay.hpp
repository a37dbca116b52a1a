#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/analysis/expectations.hpp"
#include "impactlab/frame/frame.hpp"
#include "impactlab/replay/playback.hpp"
#include "impactlab/scene/scene.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::replay {

inline constexpr std::string_view replay_extension = ".replay";

/// Writes a run to a replay file as it goes, in bounded memory. Without `finish` it leaves no file.
class ReplayWriter {
 public:
  /// `scene` is the one that the simulation was made from, before any live change.
  ReplayWriter(const std::filesystem::path& path, const scene::Scene& scene);
  ~ReplayWriter();
  ReplayWriter(const ReplayWriter&) = delete;
  ReplayWriter& operator=(const ReplayWriter&) = delete;

  /// Call at time 0 and straight after every step, before any command, with the simulation's frame.
  /// Every hash and event is kept, and at least 60 frames a second where there are that many.
  void add(const sim::Simulation& simulation, const frame::Frame& frame);

  /// Adds the simulation's commands and the camera's path, and gives the file its name.
  void finish(const sim::Simulation& simulation, const std::vector<CameraSample>& camera = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether a file is meant as a replay, by its first bytes or its extension. It may be damaged.
bool is_replay(const std::filesystem::path& path);

/// An open replay file. Frames stay on disk until asked for. Use it from one thread at a time.
class Replay final : public Playback {
 public:
  /// Checks the whole file. Throws files::InputError, with the cause, if it is cut or damaged.
  explicit Replay(const std::filesystem::path& path);
  ~Replay() override;
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  bool is_repeatable() const override { return true; }
  const scene::Scene& scene() const override;
  const std::vector<sim::TimedCommand>& commands() const override;
  const std::vector<frame::Event>& events() const override;
  std::int64_t steps() const;
  double duration() const override;
  /// The release that wrote it, such as `0.1.0`.
  const std::string& written_by() const;

  const std::vector<CameraSample>& camera_path() const override;
  std::optional<CameraSample> camera_at(double time) const;

  std::size_t frame_count() const override;
  double frame_time(std::size_t index) const override;
  std::size_t frame_index(double time) const override;
  std::shared_ptr<const frame::Frame> frame(std::size_t index) const override;
  /// Any moment, blended between the frames around it.
  frame::Frame frame_at(double time) const;

  /// The hash straight after a step from 0 to `steps()`, and the one after the last commands.
  std::uint64_t hash(std::int64_t step) const;
  std::uint64_t final_hash() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// All that is needed to make a run again.
struct Recording {
  scene::Scene scene;  ///< As it was at the start.
  std::vector<sim::TimedCommand> commands;
  std::int64_t steps = 0;
  std::vector<CameraSample> camera;
  /// The original's hash after its last step and commands, if known.
  std::optional<std::uint64_t> final_hash;
};

/// Simulates a recording again and writes its replay. Returns false, leaving no file, if cancelled.
/// Throws std::runtime_error if the run does not end with the recording's hash.
bool save_replay(const std::filesystem::path& path, const Recording& recording, int threads = 0,
                 const Progress& progress = {});

/// Simulates a recording again, and shows `on_frame` the frame at time 0 and after every step.
/// Returns false if cancelled.
bool play(const Recording& recording, const std::function<void(const frame::Frame&)>& on_frame,
          int threads = 0, const Progress& progress = {});

struct Divergence {
  std::int64_t step = 0;
  double time = 0;
  std::uint64_t recorded = 0;
  std::uint64_t simulated = 0;
  /// What differs most in the next stored frame, such as "'ball' is 0.2 mm away"; may be empty.
  std::string detail;
};

struct Verification {
  std::optional<Divergence> divergence;  ///< The first step that differs.
  std::vector<analysis::Expectation> expectations;
  bool cancelled = false;
};

/// Takes a new simulation of the replay's scene through all its commands and steps, and compares
/// the hash after each.
Verification verify(const Replay& replay, sim::Simulation& simulation,
                    const Progress& progress = {});

}  // namespace impactlab::replay
