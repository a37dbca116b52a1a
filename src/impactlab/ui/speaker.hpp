#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <span>

#include "impactlab/audio/signal.hpp"

namespace impactlab::ui {

/// A queue of samples on their way out of the system's sound device, through OpenAL.
class Speaker {
 public:
  /// Null if there is no device. There can be one speaker at a time.
  static std::unique_ptr<Speaker> open();
  ~Speaker();
  Speaker(const Speaker&) = delete;
  Speaker& operator=(const Speaker&) = delete;

  /// How many samples have yet to be heard.
  std::size_t backlog();
  void play(std::span<const audio::Sample> samples);

 private:
  struct Buffer {
    unsigned name;
    std::size_t samples;
  };

  Speaker() = default;
  void drop_played();

  unsigned source_ = 0;
  std::deque<Buffer> queue_;
};

}  // namespace impactlab::ui
