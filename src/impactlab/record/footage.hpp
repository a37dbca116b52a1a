#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/analysis/variants.hpp"
#include "impactlab/session/track.hpp"

namespace impactlab::record {

/// One run to film: its frames in order, from a simulation or from a store. It holds only the two
/// around the present moment.
class Take {
 public:
  /// Simulates a scene with these commands.
  static Take simulated(std::string label, scene::Scene scene, session::Track::Script commands,
                        int threads);
  static Take replayed(const std::shared_ptr<const replay::Playback>& replay);
  /// What the viewer has of a run from its start to `until`. It shares nothing that can change, so
  /// it may go to another thread. Where the stored frames have thinned out, it simulates again.
  static Take of_track(std::string label, const session::Track& track, double from, double until,
                       int threads);

  const std::string& label() const { return label_; }
  /// With the live changes up to the last moment asked for.
  const scene::Scene& scene() const { return scene_; }

  /// Moves on to `time`, showing `see` each frame on the way, and returns that moment. Throws
  /// std::runtime_error if the simulation fails.
  frame::Frame advance_to(double time, const std::function<void(const frame::Frame&)>& see = {});

  /// What its simulation has so far been asked for and could not do. The list outlives the take.
  std::shared_ptr<const std::vector<std::string>> warnings() const { return warnings_; }

  /// Shows it in another light and place.
  void restyle(const frame::Scenery& scenery) { start_.scenery = scene_.scenery = scenery; }

  /// The same run from its start, to look ahead with.
  Take rewound() const { return {label_, start_, commands_, open_}; }

 private:
  /// Gives the next frame on each call, and nothing after the last.
  using Reel = std::function<session::FramePointer()>;

  Take(std::string label, scene::Scene scene, session::Track::Script commands,
       std::function<Reel()> open);

  struct Change {
    double time;
    scene::Override change;
  };

  std::string label_;
  scene::Scene start_;
  session::Track::Script commands_;
  std::function<Reel()> open_;
  std::shared_ptr<std::vector<std::string>> warnings_ =
      std::make_shared<std::vector<std::string>>();
  Reel reel_;
  session::FramePointer earlier_;
  session::FramePointer later_;
  scene::Scene scene_;
  std::vector<Change> changes_;  ///< Those still to come, the next one last.
};

/// All that a video is made from.
struct Footage {
  std::vector<Take> takes;  ///< Shown side by side.
  scene::Scene scene;       ///< Its direction is the video's.
  double duration = 0;
  std::vector<replay::CameraSample> camera_path;  ///< If there is one, it replaces the shots.
};

/// One take for each variant, or one of the scene itself if there are none.
Footage footage_of(const scene::Scene& scene, const std::vector<analysis::Variant>& variants = {},
                   int threads = 0, const session::Track::Script& commands = {});

/// The replay's own frames and camera. Variants, or changes to more than the direction and the
/// duration, make it simulate the replay's commands again.
Footage footage_of(const std::shared_ptr<const replay::Playback>& replay,
                   const std::vector<scene::Override>& changes = {},
                   const std::vector<analysis::Variant>& variants = {}, int threads = 0);

}  // namespace impactlab::record
