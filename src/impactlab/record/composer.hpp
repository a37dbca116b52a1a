#pragma once

#include <optional>
#include <vector>

#include "impactlab/record/director.hpp"
#include "impactlab/record/footage.hpp"
#include "impactlab/record/live_plot.hpp"
#include "impactlab/render/renderer.hpp"

namespace impactlab::record {

/// Makes a video's pictures: the takes side by side, through the directed camera, with their text
/// and plots. An OpenGL context must be current for its lifetime.
class Composer {
 public:
  /// The plots span `from` to `to`.
  Composer(Footage footage, glm::ivec2 size, double from, double to);

  /// Times must not decrease. `speed` is for the clock, and `shutter` is in simulated seconds.
  render::Image compose(double time, double speed, double shutter);
  /// Moves on without drawing, and returns the camera of that moment.
  render::Camera skip_to(double time);

  /// Sees each frame of the take that the camera keeps to.
  std::function<void(const frame::Frame&)> on_frame;

 private:
  void see(std::size_t take, const frame::Frame& frame);
  render::Camera camera(const frame::Frame& frame, double time) const;
  void letter(render::Image& image, const std::vector<frame::Frame>& frames,
              const render::Camera& shared, double speed);

  Footage footage_;
  glm::ivec2 size_;
  float em_;  ///< The size of ordinary text, in pixels.
  frame::Overlays overlays_;
  std::vector<Box> views_;
  std::vector<render::Trails> trails_;
  std::vector<render::Aftermath> aftermaths_;
  std::vector<LivePlot> plots_;
  std::optional<Director> director_;
  render::Renderer renderer_;
  render::Canvas canvas_;
  Painter painter_;
};

}  // namespace impactlab::record
