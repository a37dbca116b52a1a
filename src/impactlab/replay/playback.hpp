#pragma once

#include <glm/vec3.hpp>

#include <functional>
#include <memory>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/scene.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::replay {

/// Where the camera was at a moment of simulated time.
struct CameraSample {
  double time = 0;
  glm::vec3 eye{0};
  glm::vec3 target{0};
  float fov = 45;  ///< Degrees.
};

/// Is told the share of the work that is done, 0 to 1, and returns false to cancel.
using Progress = std::function<bool(double)>;

/// The stored frames of a run: a replay, or a capture of a game.
class Playback {
 public:
  virtual ~Playback() = default;

  /// Whether its scene and commands make the run again. A capture's scene only says how to show it.
  virtual bool is_repeatable() const = 0;
  /// The scene as it was at the start.
  virtual const scene::Scene& scene() const = 0;
  virtual const std::vector<sim::TimedCommand>& commands() const = 0;
  virtual const std::vector<frame::Event>& events() const = 0;
  /// In order of time; empty for a run that had no viewer.
  virtual const std::vector<CameraSample>& camera_path() const = 0;
  /// The time of the last frame, which need not be the scene's duration.
  virtual double duration() const = 0;

  /// At least 1. A stored frame holds the events and impacts since the stored frame before it.
  virtual std::size_t frame_count() const = 0;
  virtual double frame_time(std::size_t index) const = 0;
  /// The first frame at or after `time`, or else the last.
  virtual std::size_t frame_index(double time) const = 0;
  virtual std::shared_ptr<const frame::Frame> frame(std::size_t index) const = 0;
};

}  // namespace impactlab::replay
