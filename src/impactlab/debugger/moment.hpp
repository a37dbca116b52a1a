#pragma once

#include <map>
#include <span>

#include "impactlab/debugger/figure.hpp"

namespace impactlab::debugger {

/// A body's pose and velocities.
struct Kinetics {
  frame::Pose pose;
  glm::vec3 velocity{0};
  glm::vec3 spin{0};

  glm::vec3 velocity_at(const glm::vec3& point) const {
    return velocity + glm::cross(spin, point - pose.position);
  }
};

Kinetics kinetics_of(const capture::Motion& motion);

/// Whether a dynamic body got from one pose to the next by the game's hand, since no velocity
/// between its two could have carried it there.
bool is_teleport(const Kinetics& before, const Kinetics& now, const capture::Step& step,
                 float thickness);

/// The same for any other body. Bullet derives its velocity from the jump, so only its past can
/// tell.
inline bool is_jump(float travel, float last_travel) {
  return travel > 3 * last_travel + 0.1F;
}

/// A body at one step and the one before.
struct Watch {
  Id id = no_id;
  const capture::Body* body = nullptr;
  std::shared_ptr<const Figure> figure;
  Id shape = no_id;
  Kinetics before;
  Kinetics now;
  bool is_sound = true;
  bool is_new = true;
  bool has_moved = false;
  bool teleported = false;
  bool is_reshaped = false;  ///< In the last step that had changes.
  float travel = 0;          ///< In this step, m.
  double placed_at = 0;      ///< When it last appeared or was teleported.
  double free_since = 0;     ///< When anything but gravity last changed its velocity,
  double free_before = 0;    ///< and the same as of the step before.

  const Properties& properties() const { return body->properties; }
  bool is_dynamic() const { return properties().has(Properties::dynamic); }
  /// Whether it is meant to stop others, and be stopped.
  bool is_solid() const {
    return is_sound && !properties().has(Properties::trigger | Properties::disabled);
  }
};

/// Walks through a capture, and holds what the checks need of each step.
class Moment {
 public:
  explicit Moment(capture::Reader& reader) : reader_(reader) {}

  /// Goes on to the next step, if there is one.
  bool advance();

  std::size_t steps_seen() const { return next_; }
  const capture::State& state() const { return *state_; }
  const capture::Step& step() const { return step_; }
  double time() const { return step_.time; }
  /// Of the step before.
  double earlier_time() const { return earlier_time_; }
  /// Whether anything but motion differs from the step before.
  bool has_changes() const { return has_changes_; }

  std::span<const Watch> bodies() const { return watches_; }
  /// Those that have moved or have just appeared.
  std::span<const Watch* const> stirring() const { return stirring_; }
  const Watch* find(Id id) const;
  std::string name(Id id) const { return name_of(reader_, id); }
  /// Whether the game drags a body by this joint: it keeps moving the joint's frames, or has
  /// clamped its impulse. Such a joint lags behind, and may well add energy.
  bool is_handle(const capture::Constraint& joint) const;

 private:
  struct Steering {
    std::array<capture::Pose, 2> frames;
    double time = -1e9;  ///< When they last changed.
  };

  void match_bodies();
  void match_joints();
  void follow(Watch& watch);

  capture::Reader& reader_;
  Figures figures_;
  const capture::State* state_ = nullptr;
  capture::Step step_;
  double earlier_time_ = 0;
  std::size_t next_ = 0;
  bool has_changes_ = false;
  std::vector<Watch> watches_;  ///< In step with the state's bodies.
  std::vector<const Watch*> stirring_;
  std::map<Id, Steering> steering_;
};

}  // namespace impactlab::debugger
