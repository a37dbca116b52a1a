#pragma once

#include <filesystem>
#include <mutex>

#include "impactlab/debugger/findings.hpp"
#include "impactlab/debugger/frames.hpp"
#include "impactlab/replay/playback.hpp"

namespace impactlab::debugger {

/// An open capture as frames, one for each recorded step, with Y up. It may be used from several
/// threads. Whatever reads it throws files::InputError where it is damaged.
class CaptureFile final : public replay::Playback {
 public:
  /// It must hold a step.
  explicit CaptureFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  /// Takes in what the game has written since.
  capture::Reader::Growth refresh();
  /// Whether another run has been written over it.
  bool is_replaced() const;
  /// Lets later frames say which bodies have tunnelled or are embedded.
  void mark(std::vector<Spell> spells);
  /// From the game's axes to the frames'.
  glm::vec3 upright(const glm::vec3& point) const { return frames_.upright() * point; }

  /// Gives `work` the reader, for the names, the notes and the like.
  template <class Work>
  auto with_reader(const Work& work) const {
    const std::scoped_lock lock(shared_->mutex);
    return work(static_cast<const capture::Reader&>(shared_->reader));
  }

  bool is_repeatable() const override { return false; }
  const scene::Scene& scene() const override { return scene_; }
  const std::vector<sim::TimedCommand>& commands() const override { return commands_; }
  const std::vector<frame::Event>& events() const override { return events_; }
  const std::vector<replay::CameraSample>& camera_path() const override { return camera_path_; }
  double duration() const override;
  std::size_t frame_count() const override;
  double frame_time(std::size_t index) const override;
  std::size_t frame_index(double time) const override;
  std::shared_ptr<const frame::Frame> frame(std::size_t index) const override;

 private:
  /// The scene holds it too, to check names with.
  struct Shared {
    explicit Shared(capture::Reader opened) : reader(std::move(opened)) {}

    std::mutex mutex;
    capture::Reader reader;
  };

  std::filesystem::path path_;
  std::shared_ptr<Shared> shared_;
  mutable FrameMaker frames_;
  scene::Scene scene_;
  // These stay empty.
  std::vector<sim::TimedCommand> commands_;
  std::vector<frame::Event> events_;
  std::vector<replay::CameraSample> camera_path_;
};

/// Whether a file is meant as a replay or a capture.
bool is_playback(const std::filesystem::path& path);
/// Opens either. With `marked`, a capture is first searched for faults, for its frames to show.
std::shared_ptr<const replay::Playback> open_playback(const std::filesystem::path& path,
                                                      bool marked = false);

}  // namespace impactlab::debugger
