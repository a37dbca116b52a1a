#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "impactlab/platform/job.hpp"
#include "impactlab/record/recorder.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"

namespace impactlab::ui {

/// Renders a range of the timeline on another thread, so that the window stays live.
class RangeRender {
 public:
  RangeRender(const Lab& lab, const Viewpoint& viewpoint, const Display& display)
      : lab_(lab), viewpoint_(viewpoint), display_(display) {}

  /// Its form, or its progress. Returns whether the user asked to start.
  bool draw();
  /// `stem` is the file's path without an extension.
  void start(const std::filesystem::path& stem);

  /// Of the video, in pixels.
  glm::ivec2 size() const;

  bool is_running() const { return job_.is_pending(); }
  std::string caption() const;
  /// Returns the result once, when there is one, or throws what went wrong.
  std::optional<record::Result> take_result() { return job_.take(); }

 private:
  enum Lens : std::uint8_t { shots, view, path };

  void draw_range();
  void draw_picture();
  record::Footage footage() const;

  const Lab& lab_;
  const Viewpoint& viewpoint_;
  const Display& display_;
  std::uint64_t opening_ = ~std::uint64_t{0};
  double from_ = 0;
  double to_ = 0;
  int lens_ = shots;
  int size_ = 1;
  glm::dvec2 own_size_{1080, 1080};
  double fps_ = 60;
  int format_ = 0;
  int quality_ = 0;
  bool ramps_ = true;
  bool sound_ = true;
  double speed_ = 1;

  std::chrono::steady_clock::time_point started_;
  platform::Job<record::Result> job_;
};

}  // namespace impactlab::ui
