#pragma once

#include <memory>
#include <vector>

#include "impactlab/analysis/variants.hpp"
#include "impactlab/session/track.hpp"

namespace impactlab::session {

/// Variants of a scene in lockstep by simulated time. Each has the hash that it has alone.
class Comparison {
 public:
  /// With no variants it holds the scene itself, under an empty label. Every variant gets the
  /// commands. With no `budget`, in bytes for all, only the latest frames are kept, so memory stays
  /// flat. Throws files::InputError for a bad override.
  Comparison(const scene::Scene& scene, std::vector<analysis::Variant> variants, int threads = 0,
             const Track::Script& commands = {}, std::size_t budget = 0);
  explicit Comparison(std::unique_ptr<Track> only);

  std::size_t size() const { return tracks_.size(); }
  const analysis::Variant& variant(std::size_t index) const { return variants_.at(index); }
  /// Set its `on_frame` to see every step. A run that fails stops there, with its `failure`.
  Track& track(std::size_t index) { return *tracks_.at(index); }
  const Track& track(std::size_t index) const { return *tracks_.at(index); }

  /// Takes every variant to its first step at or after `time`.
  void advance_to(double time);
  /// A variant at the time that it was last advanced to, or at any stored one, blended.
  frame::Frame frame(std::size_t index, double time) const;

  /// Puts a branch at `time` in the place of a variant's track, and returns the old track.
  std::unique_ptr<Track> branch(std::size_t index, double time);
  std::unique_ptr<Track> release_first() &&;

 private:
  std::vector<analysis::Variant> variants_;
  std::vector<std::unique_ptr<Track>> tracks_;
};

}  // namespace impactlab::session
