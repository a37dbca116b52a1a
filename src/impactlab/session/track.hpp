#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "impactlab/analysis/expectations.hpp"
#include "impactlab/replay/replay.hpp"
#include "impactlab/session/checkpoints.hpp"
#include "impactlab/session/timeline.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::session {

using Deadline = std::chrono::steady_clock::time_point;
inline constexpr Deadline no_deadline = Deadline::max();

/// One run with its history: a scene, commands in order of time, and the frames so far. A command
/// applies at the first step boundary at or after its time, so one list suits any step rate.
class Track {
 public:
  using Script = session::Script;

  Track(scene::Scene scene, Script script, int threads, std::size_t budget);
  /// Shows the replay's own frames, and simulates only to go beyond them or to branch.
  Track(std::shared_ptr<const replay::Playback> replay, int threads, std::size_t budget);
  ~Track();
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;

  /// Sees each new last frame.
  std::function<void(const frame::Frame&)> on_frame;

  /// Takes one more step. Not while `is_rebuilding`.
  void step();
  /// Steps to the first boundary at or after `time`.
  void advance_to(double time);

  /// Whether `time` lies before the last step, so that a command there needs a `branch`.
  bool is_past(double time) const;
  /// The same run up to `time`, with all of the commands. It starts out rebuilding.
  std::unique_ptr<Track> branch(double time);
  /// Adds a command at a time that is not past.
  void add(double time, const sim::Command& command);
  /// Removes those of the commands after `time` that `unwanted` picks.
  void drop_after(double time, const std::function<bool(const sim::Command&)>& unwanted);

  /// Whether the simulation has yet to catch up with the stored frames.
  bool is_rebuilding() const;
  /// Works on that until the deadline, for at least a step. Returns the share that is done.
  double rebuild(Deadline deadline);

  /// Whether the frames around `time` have thinned out and can be simulated again.
  bool needs_refill(double time) const;
  /// Works on that until the deadline, for at least a step. Returns the share that is done.
  double refill(double time, Deadline deadline);

  /// Keeps spare simulations a little behind the end, farther behind, and just before `playhead`,
  /// wherever simulating from the start would take over `patience` seconds of wall time. They work
  /// in the background. Returns whether work remains.
  bool keep_checkpoints(std::optional<double> playhead, double patience);

  const scene::Scene& scene() const { return scene_; }
  const Script& script() const { return script_; }
  const Timeline& timeline() const { return timeline_; }
  Timeline& timeline() { return timeline_; }
  double end_time() const { return timeline_.last().time; }
  const std::vector<frame::Event>& events() const { return events_; }
  /// As measured up to the last step.
  std::span<const analysis::Expectation> expectations() const;
  /// At the last step, unless it is rebuilding.
  const sim::Simulation& simulation() const;
  /// Why the run cannot go on; empty while it can.
  const std::string& failure() const { return failure_; }

  /// Null unless it shows a capture, whose frames cannot be simulated.
  std::shared_ptr<const replay::Playback> capture() const;
  /// Reads a capture's frames after `time` anew, up to its present end.
  void read_capture_after(double time);

  /// Without a camera path.
  replay::Recording recording() const;

 private:
  Track(const Track& trunk, double time, std::unique_ptr<Player> player);
  void store();

  scene::Scene scene_;
  Script script_;
  int threads_;
  Timeline timeline_;
  std::vector<frame::Event> events_;
  std::vector<analysis::Expectation> recorded_expectations_;
  std::unique_ptr<Player> player_;
  std::unique_ptr<Player> scout_;  ///< Runs behind, to refill thin spans.
  double scout_goal_ = 0;
  Checkpoints checkpoints_{scene_, threads_};
  double goal_ = 0;  ///< The time that the player must reach to have caught up.
  std::shared_ptr<const replay::Playback> replay_;
  double recorded_until_ = 0;  ///< Frames up to here come from the replay.
  bool caught_up_ = false;
  std::string failure_;
};

}  // namespace impactlab::session
