#pragma once

#include <optional>

#include "impactlab/record/encoder.hpp"

namespace impactlab::record {

/// Records a window as it is used, against the wall clock. It never makes the window wait: pixels
/// are fetched a frame late, when the GPU is done with them, and if the encoder falls behind, a
/// picture is held for longer instead.
class LiveCapture {
 public:
  /// The window's context must be current here and in every other call.
  explicit LiveCapture(const Output& output);

  /// Call it in each frame, with the seconds since the capture began. An area of another size than
  /// the video's is scaled to fit.
  void grab(const render::Viewport& area, double seconds);

  /// Ends the capture. What is left to do is `Encoder::finish`, which suits another thread.
  std::unique_ptr<Encoder> stop(double seconds);

 private:
  void deliver(std::int64_t until_frame);

  Output output_;
  std::unique_ptr<Encoder> encoder_;
  render::Canvas canvas_;
  render::gl::Buffer pixels_;
  bool holding_ = false;  ///< Whether `pixels_` has a picture that the encoder has not.
  std::int64_t frames_ = 0;
};

}  // namespace impactlab::record
