#pragma once

#include <deque>
#include <span>

#include "impactlab/audio/listener.hpp"
#include "impactlab/audio/sources.hpp"

namespace impactlab::audio {

/// The lasting noise of sliding and rolling on one material.
class Scrape {
 public:
  explicit Scrape(frame::Material material);

  frame::Material material() const { return heard_.material; }

  /// How it is from this simulated time on.
  void change(double time, const Rubbing& rubbing);
  void stop();

  /// Adds a short block as heard at `time`. With a `pitch` of 0 it fades out.
  void add_to(std::span<Sample> block, double time, float pitch, const Listener& listener);

 private:
  struct Change {
    double time;
    Rubbing rubbing;
  };

  std::deque<Change> changes_;  ///< Those still on their way to the listener.
  Rubbing heard_;
  Noise noise_;
  Filter hiss_;
  Filter rumble_;
  Filter bumps_;
  Sample gains_{0};
};

}  // namespace impactlab::audio
