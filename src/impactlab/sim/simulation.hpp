#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/scene.hpp"
#include "impactlab/sim/actions.hpp"
#include "impactlab/sim/command.hpp"

namespace impactlab::sim {

class Behaviour;
class Diagnostics;
class Histories;
class ImpactFinder;
class Regions;
class StateHash;
class World;

/// One Bullet world, advanced a step at a time. It knows no clock, window or OpenGL. Several can
/// run at once, each on one thread at a time. The same scene and the same commands at the same
/// steps give the same bits; reading frames changes nothing.
class Simulation {
 public:
  /// `threads` bounds the robust world's threads; 0 means all cores.
  explicit Simulation(scene::Scene scene, int threads = 0);
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Applies a command now and records it. Throws files::InputError, and changes nothing, for a bad
  /// value or a parameter that is not live.
  void apply(const Command& command);

  /// Throws std::runtime_error, naming the body, if the state stops being finite.
  void step();

  /// A step of the length that a stepping::Plan asks for. A change of length is recorded.
  void step(double length);

  /// The length of the next step, in seconds.
  double step_length() const;
  std::int64_t steps() const;
  double time() const;

  /// The scene, with the live changes so far.
  const scene::Scene& scene() const;
  /// What `apply` was given. The scene's own actions are not among them.
  const std::vector<TimedCommand>& commands() const { return commands_; }
  /// Every event so far.
  const std::vector<frame::Event>& events() const;
  /// The collisions of the last step, as in its frame. They are found even where contacts are
  /// skipped.
  const std::vector<frame::Impact>& impacts() const;
  /// The name of what a body first collided with; empty if nothing.
  const std::string& first_hit_of(frame::BodyId id) const;

  /// A line for each command or action so far that could not be carried out.
  const std::vector<std::string>& warnings() const;

  frame::Frame frame() const;
  /// Saves time by leaving contacts and overlaps out of frames before this time.
  void skip_contacts_until(double time);

  /// Covers the exact bits of the state.
  std::uint64_t hash() const;

  /// Of the last step, and the mean and the worst of all so far.
  const frame::Timing& timing() const { return timing_; }
  double mean_step_ms() const;
  double worst_step_ms() const { return worst_step_ms_; }

 private:
  void execute(const Command& command);
  void settle();
  void run_actions();
  void follow_projectiles(double length);

  std::unique_ptr<World> world_;
  std::vector<std::unique_ptr<Behaviour>> behaviours_;
  std::unique_ptr<Diagnostics> diagnostics_;
  std::unique_ptr<ImpactFinder> impact_finder_;
  std::unique_ptr<Histories> histories_;
  std::unique_ptr<Regions> regions_;
  std::unique_ptr<StateHash> hash_;
  std::vector<TimedCommand> commands_;
  ActionSchedule schedule_;
  std::size_t first_recent_event_ = 0;
  frame::Timing timing_;
  double total_ms_ = 0;
  double worst_step_ms_ = 0;
};

}  // namespace impactlab::sim
