#pragma once

#include <span>
#include <vector>

#include "impactlab/audio/listener.hpp"
#include "impactlab/audio/mastering.hpp"
#include "impactlab/audio/scrape.hpp"
#include "impactlab/audio/sources.hpp"

namespace impactlab::audio {

/// A stretch of simulated time, as it is played.
struct Passage {
  double from = 0;
  double to = 0;
  double speed = 1;  ///< Simulated seconds for each second heard; 0 while paused.
};

/// Frames in, samples out. The same frames and passages give the same samples.
class Mixer {
 public:
  /// Give it a run's frames in order, up to the end of the passage that is to be played.
  void hear(const frame::Frame& frame) { hear(frame, frame.impacts, frame.events); }
  /// For a caller that skips frames, and has what happened since the last one.
  void hear(const frame::Frame& frame, std::span<const frame::Impact> impacts,
            std::span<const frame::Event> events);

  /// Fills `out` with a passage. Each sound starts as it reaches the listener. In slow motion it is
  /// also deeper and longer, though less so than the picture, or nothing would be left to hear.
  void play(const Passage& passage, const Listener& listener, std::span<Sample> out);

  /// After a jump in time: forgets what is on its way, and fades out what is sounding.
  void interrupt();
  /// Whether `play` would give only silence while the run stays paused.
  bool is_silent() const;

 private:
  struct Voice {
    Clip clip;
    glm::vec3 position{0};
    float loudness = 0;
    double at = 0;  ///< In the clip's samples; negative before it starts.
    Sample gains{0};
    Filter air;
    float level = 0;  ///< As heard lately.
    bool fading = false;

    bool has_ended() const { return at >= static_cast<double>(clip.size()); }
  };

  void start_arrivals(const Passage& passage, const Listener& listener, std::size_t samples);
  bool make_room(float level);
  void add(Voice& voice, const Listener& listener, std::span<Sample> block) const;

  Sources sources_;
  std::vector<Sound> travelling_;
  std::vector<Voice> voices_;
  std::vector<Scrape> scrapes_;
  Reverb reverb_;
  RumbleFilter rumble_filter_;
  Limiter limiter_;
  float pitch_ = 1;
  float spent_ = 0;                       ///< The recent starts that count against the budget.
  std::size_t silent_for_ = sample_rate;  ///< Samples.
};

}  // namespace impactlab::audio
