#pragma once

#include <memory>

#include "impactlab/audio/mixer.hpp"
#include "impactlab/render/camera.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/preferences.hpp"
#include "impactlab/ui/speaker.hpp"

namespace impactlab::ui {

/// Plays what the playhead passes over. Without a sound device it does nothing.
class Soundtrack {
 public:
  Soundtrack(const Lab& lab, Preferences& preferences, Notices& notices)
      : lab_(lab), preferences_(preferences), notices_(notices) {}

  bool has_device() const { return speaker_ != nullptr; }
  bool is_muted() const;
  void toggle_mute();

  /// Call it in each frame, once the playhead has moved.
  void update(const render::Camera& camera, double frame_time);
  /// Whether something still rings, so that the window must keep up its pace.
  bool is_sounding() const { return has_device() && !mixer_.is_silent(); }

 private:
  void hear(double from, double to);

  const Lab& lab_;
  Preferences& preferences_;
  Notices& notices_;
  std::unique_ptr<Speaker> speaker_ = Speaker::open();
  audio::Mixer mixer_;
  std::uint64_t opening_ = 0;
  double heard_until_ = 0;   ///< The simulated time that the mixer knows of,
  double played_until_ = 0;  ///< and that it has played.
  double slow_frame_ = 0;    ///< The longest of the recent frames, s.
};

}  // namespace impactlab::ui
