#include "impactlab/session/comparison.hpp"

#include <utility>

namespace impactlab::session {

Comparison::Comparison(const scene::Scene& scene, std::vector<analysis::Variant> variants,
                       int threads, const Track::Script& commands, std::size_t budget)
    : variants_(std::move(variants)) {
  if (variants_.empty()) variants_.emplace_back();
  tracks_.reserve(variants_.size());
  for (const analysis::Variant& variant : variants_) {
    tracks_.push_back(std::make_unique<Track>(
        variant.overrides.empty() ? scene : scene::with(scene, variant.overrides), commands,
        threads, budget / variants_.size()));
  }
}

Comparison::Comparison(std::unique_ptr<Track> only) : variants_(1) {
  tracks_.push_back(std::move(only));
}

void Comparison::advance_to(double time) {
  for (const std::unique_ptr<Track>& track : tracks_) {
    track->timeline().focus_on(time);
    track->advance_to(time);
  }
}

frame::Frame Comparison::frame(std::size_t index, double time) const {
  return track(index).timeline().at(time);
}

std::unique_ptr<Track> Comparison::branch(std::size_t index, double time) {
  return std::exchange(tracks_.at(index), track(index).branch(time));
}

std::unique_ptr<Track> Comparison::release_first() && {
  return std::move(tracks_.front());
}

}  // namespace impactlab::session
