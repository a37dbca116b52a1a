#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/session/comparison.hpp"
#include "impactlab/session/history.hpp"
#include "impactlab/stepping/stepper.hpp"

namespace impactlab::session {

inline constexpr std::size_t default_frame_budget = std::size_t{512} << 20U;

struct SessionOptions {
  int threads = 0;
  std::size_t frame_budget = default_frame_budget;  ///< Bytes, for the frames of all its runs.
  /// A run keeps checkpoints once building it again would take longer than this, in seconds.
  double longest_rebuild = 0.2;
};

/// All that the viewer does with a scene, without the window: playing, rewinding, branching,
/// comparing and undoing. What changes it throws files::InputError for bad input, and then leaves
/// it as it was. Playing is in session.cpp and changing in session_changes.cpp.
class Session {
 public:
  /// Simulating that must be done before the playhead can go on.
  struct Work {
    enum class Kind : std::uint8_t { rebuilding, refilling, advancing } kind;
    double done;  ///< From 0 to 1.
  };

  /// Totals since the run began, over the frames that simulated.
  struct Clocks {
    double wall = 0;
    double dropped = 0;
    int last_steps = 0;  ///< Taken in the last frame.
  };

  /// `file` is the scene as its file has it, and `scene` the same with any overrides.
  Session(scene::Scene file, scene::Scene scene, std::vector<analysis::Variant> variants = {},
          SessionOptions options = {});
  explicit Session(const std::shared_ptr<const replay::Playback>& replay,
                   SessionOptions options = {});

  // The scene.

  /// With the user's changes up to the playhead.
  const scene::Scene& scene() const { return *scene_; }
  /// The scene whose light and place a run is shown in: its own, if the comparison varies those.
  const scene::Scene& shown_scene(std::size_t run) const;
  /// With all of them, wherever the playhead is: what there is to save.
  scene::Scene edited_scene() const;
  const scene::Scene& file_scene() const { return file_; }
  /// After the scene was saved or its file was read again.
  void set_file_scene(scene::Scene file);
  /// Grows whenever `scene`, `file_scene` or the variants change.
  std::uint64_t revision() const { return revision_; }

  // Changes. One that the physics sees, made in the past, branches the run there.

  /// Changes parameters, as one step of undo: live if all of them can be, or else by a restart.
  /// `continues` joins it to the last change of the same key, as while a slider is held.
  void set(const std::vector<scene::Override>& changes, bool continues = false);
  Edit::Effect effect_of(std::string_view key) const;
  /// Restarts with another scene, as a step of undo.
  void replace_scene(scene::Scene scene, const std::string& label, bool continues = false);
  /// Takes a scene's direction, panel, stepping, title and description, as a step of undo. The
  /// run goes on.
  void restyle(const scene::Scene& scene, const std::string& label, bool continues = false);
  /// Gives a command to every variant. In the past, it discards the commands that came later, but
  /// for changes of parameters.
  void apply(const sim::Command& command);

  void undo();
  void redo();
  const History& history() const { return history_; }

  /// Starts again with every change of the parameters, and without the commands.
  void restart();
  /// Starts again with these variants, or none, and the same commands.
  void compare(std::vector<analysis::Variant> variants);
  /// Empty unless it is comparing.
  const std::vector<analysis::Variant>& variants() const { return variants_; }
  bool is_compared(std::string_view key) const;

  /// Whether each change runs the scene again from the start, with the same commands.
  bool rerun_on_change = false;

  // Playing.

  /// Moves on by a frame's wall time, in seconds. It simulates until the deadline at most, though
  /// always for a step, and counts what it could not do as dropped time.
  void update(double frame_time, Deadline deadline = no_deadline);

  bool paused = false;
  /// Whether the playhead returns to the start at the scene's duration.
  bool loop = false;
  void set_speed(double speed);

  /// The playhead, in simulated seconds.
  double time() const { return time_; }
  double end_time() const { return track().end_time(); }
  bool in_past() const { return track().is_past(time_); }
  /// Within the run so far.
  void seek(double time);
  /// The same, but a later time is simulated up to, as fast as can be.
  void go_to(double time);
  /// Where the playhead is, or is on its way to.
  double destination() const { return ahead_.value_or(time_); }
  /// Pauses, and moves by one step of the first variant.
  void step_forward();
  void step_back();

  const std::optional<Work>& work() const { return work_; }
  /// Whether checkpoints are being brought forward in the background.
  bool is_preparing() const { return preparing_; }
  const Clocks& clocks() const { return clocks_; }

  // The runs.

  const Comparison& runs() const { return runs_; }
  const Track& track(std::size_t variant = 0) const { return runs_.track(variant); }
  frame::Frame frame(std::size_t variant = 0) const { return runs_.frame(variant, time_); }
  /// Grows whenever the tracks are replaced, so that what was derived from them is stale.
  std::uint64_t generation() const { return generation_; }

  /// The run that the last branch or rerun left behind; nothing while comparing.
  const Track* previous() const { return previous_.get(); }
  void forget_previous();

  const SessionOptions& options() const { return options_; }
  void set_frame_budget(std::size_t bytes);
  std::size_t stored_bytes() const;

  /// Adds to the camera's path, unless the playhead is in the past.
  void note_camera(const glm::vec3& eye, const glm::vec3& target, float fov);
  const std::vector<replay::CameraSample>& camera_path() const { return camera_path_; }
  /// Whether it was opened from a replay and has not left it since.
  bool is_replay() const { return replay_; }
  /// Whether it shows a capture. That is a replay which it cannot leave, so whatever would simulate
  /// throws files::InputError.
  bool is_capture() const { return track().capture() != nullptr; }
  /// Takes in the steps that a capture has gained, and reads those after `stale_after` anew.
  void read_capture(std::optional<double> stale_after = {});
  /// One variant's run from its start to its last step.
  replay::Recording recording(std::size_t variant = 0) const;

 private:
  using ScenePointer = std::shared_ptr<const scene::Scene>;

  void perform(const Edit& edit, const std::vector<scene::Override>& changes, bool continues);
  void repeat(Edit edit);
  void refuse_capture() const;
  void take_style(const scene::Scene& style);
  void start(const ScenePointer& scene, std::vector<analysis::Variant> variants,
             const Track::Script& script, bool keep_previous);
  /// The time that a command at the playhead carries: that of the step being shown.
  double present() const;
  /// Branches there if need be, and returns that time.
  double open_present();
  void share_budget();
  void follow_playhead();

  /// Returns whether work remains.
  bool work_on(Deadline deadline);
  bool advance(Deadline deadline);
  void keep_checkpoints();
  double loop_end() const;
  bool rests_at_end_of_loop(double frame_time);
  void play_stored(double frame_time);
  void play_live(double frame_time, Deadline deadline);
  void take_step(double forced_length);
  void align_stepper();

  SessionOptions options_;
  scene::Scene file_;
  ScenePointer start_;  ///< As the run began, without the variants' overrides.
  ScenePointer scene_;
  std::size_t changes_in_scene_ = 0;  ///< How many SetParameter commands `scene_` holds.
  std::vector<analysis::Variant> variants_;
  Comparison runs_;
  std::unique_ptr<Track> previous_;
  History history_;
  std::vector<replay::CameraSample> camera_path_;

  stepping::Stepper stepper_;
  Clocks clocks_;
  std::optional<Work> work_;
  double time_ = 0;
  std::optional<double> ahead_;  ///< The time beyond the end that it is on its way to.
  double set_out_ = 0;           ///< Where that way began.
  double lingered_ = 0;          ///< Wall time since the playhead last moved.
  bool preparing_ = false;
  double rested_ = 0;     ///< Wall time spent at the end of a loop.
  bool aligned_ = false;  ///< Whether the stepper's remainder matches the playhead.
  int steps_wanted_ = 0;  ///< Single steps that wait for a rebuild.
  bool replay_ = false;
  std::uint64_t revision_ = 0;
  std::uint64_t generation_ = 0;
};

}  // namespace impactlab::session
