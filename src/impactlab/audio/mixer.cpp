#include "impactlab/audio/mixer.hpp"

#include <glm/common.hpp>

namespace impactlab::audio {
namespace {

constexpr std::size_t block_size = 256;

// The budget. A blast is always heard.
constexpr std::size_t most_voices = 48;
constexpr float starts_per_second = 200;
constexpr float starts_at_once = 16;
constexpr float knocks_per_crack = 6;
constexpr float faintest = 2e-4F;

/// A sound that should have started longer ago than this (s) is dropped, unless it is a blast.
constexpr double latest_start = 0.15;
constexpr double farthest_travel = 30;  // s

/// An octave down at a fifth of the speed.
float pitch_at(double speed) {
  return std::clamp(std::pow(static_cast<float>(speed), 0.43F), 0.3F, 1.6F);
}

/// Catmull-Rom, with silence on both sides of the clip.
float sample_at(const Clip& clip, double at) {
  const auto index = static_cast<std::size_t>(at);
  const auto value = [&](std::size_t i) { return i < clip.size() ? clip[i] : 0; };
  const float t = static_cast<float>(at - static_cast<double>(index));
  const float before = index > 0 ? value(index - 1) : 0;
  const float from = value(index);
  const float to = value(index + 1);
  const float after = value(index + 2);
  return from + t / 2 *
                    (to - before +
                     t * (2 * before - 5 * from + 4 * to - after +
                          t * (3 * (from - to) + after - before)));
}

}  // namespace

void Mixer::hear(const frame::Frame& frame, std::span<const frame::Impact> impacts,
                 std::span<const frame::Event> events) {
  const std::vector<Sound> sounds = sources_.sounds(frame, impacts, events);
  travelling_.insert(travelling_.end(), sounds.begin(), sounds.end());
  if (!travelling_.empty() && travelling_.front().time < frame.time - 2 * farthest_travel) {
    std::erase_if(travelling_,
                  [&](const Sound& sound) { return sound.time < frame.time - farthest_travel; });
  }

  const std::vector<Rubbing> rubbings = rubbing_in(frame);
  for (const Rubbing& rubbing : rubbings) {
    if (std::ranges::count(scrapes_, rubbing.material, &Scrape::material) == 0)
      scrapes_.emplace_back(rubbing.material);
  }
  for (Scrape& scrape : scrapes_) {
    const auto found = std::ranges::find(rubbings, scrape.material(), &Rubbing::material);
    scrape.change(frame.time, found != rubbings.end() ? *found : Rubbing{});
  }
}

bool Mixer::make_room(float level) {
  const auto sounding = std::ranges::count(voices_, false, &Voice::fading);
  if (static_cast<std::size_t>(sounding) < most_voices) return true;
  Voice& quietest = *std::ranges::min_element(
      voices_, {}, [](const Voice& voice) { return voice.fading ? HUGE_VALF : voice.level; });
  quietest.fading = quietest.level < level;
  return quietest.fading;
}

void Mixer::start_arrivals(const Passage& passage, const Listener& listener, std::size_t samples) {
  const auto level_of = [&](const Sound& sound) {
    return sound.loudness() * listener.attenuation(sound.position);
  };
  const auto arrived = std::ranges::stable_partition(travelling_, [&](const Sound& sound) {
    return listener.arrival(sound.time, sound.position) >= passage.to;
  });
  std::ranges::stable_sort(arrived, std::greater{}, level_of);
  spent_ -= starts_per_second * sample_time * static_cast<float>(samples);
  for (const Sound& sound : arrived) {
    const double wait = listener.arrival(sound.time, sound.position) - passage.from;
    const float level = level_of(sound);
    if (sound.kind != Sound::Kind::blast) {
      if (wait < -latest_start || level < faintest) continue;
      // What stands out from all that is sounding may overdraw the budget.
      const bool stands_out =
          std::ranges::all_of(voices_, [&](const Voice& voice) { return voice.level < level; });
      if ((spent_ >= starts_at_once && !stands_out) || !make_room(level)) continue;
      spent_ += sound.kind == Sound::Kind::crack ? knocks_per_crack : 1;
    }
    const double delay = wait > 0
                             ? wait / (passage.to - passage.from) * static_cast<double>(samples)
                         : wait < -latest_start ? wait * sample_rate / pitch_
                                                : 0;
    voices_.push_back({.clip = synthesize(sound),
                       .position = sound.position,
                       .loudness = sound.loudness(),
                       .at = -delay * pitch_,
                       .gains = sound.loudness() * listener.gains(sound.position),
                       .air = Filter(listener.clarity(sound.position)),
                       .level = level});
  }
  spent_ = std::max(spent_, 0.0F);
  travelling_.erase(arrived.begin(), arrived.end());
}

void Mixer::add(Voice& voice, const Listener& listener, std::span<Sample> block) const {
  const Sample goal = voice.fading ? Sample(0) : voice.loudness * listener.gains(voice.position);
  const Sample slope = (goal - voice.gains) / static_cast<float>(block.size());
  float peak = 0;
  for (Sample& sample : block) {
    voice.gains += slope;
    if (voice.at >= 0) {
      const float value = voice.air.low_pass(sample_at(voice.clip, voice.at));
      peak = std::max(peak, std::abs(value));
      sample += voice.gains * value;
    }
    voice.at += pitch_;
  }
  if (voice.at > block_size) voice.level = std::max(peak * glm::length(goal), 0.8F * voice.level);
  if (voice.fading) voice.at = static_cast<double>(voice.clip.size());
}

void Mixer::play(const Passage& passage, const Listener& listener, std::span<Sample> out) {
  if (out.empty()) return;
  if (passage.speed > 0) pitch_ = pitch_at(passage.speed);
  if (passage.to > passage.from) start_arrivals(passage, listener, out.size());
  std::ranges::fill(out, Sample(0));
  for (std::size_t first = 0; first < out.size(); first += block_size) {
    const std::span<Sample> block = out.subspan(first, std::min(block_size, out.size() - first));
    const double time = std::lerp(passage.from, passage.to,
                                  static_cast<double>(first) / static_cast<double>(out.size()));
    for (Voice& voice : voices_) add(voice, listener, block);
    std::erase_if(voices_, [](const Voice& voice) { return voice.has_ended(); });
    for (Scrape& scrape : scrapes_)
      scrape.add_to(block, time, passage.speed > 0 ? pitch_ : 0, listener);
    for (Sample& sample : block) {
      sample = limiter_(rumble_filter_(reverb_(sample)));
      silent_for_ = std::abs(sample.x) + std::abs(sample.y) > faintest / 10 ? 0 : silent_for_ + 1;
    }
  }
}

void Mixer::interrupt() {
  travelling_.clear();
  for (Voice& voice : voices_) voice.fading = true;
  for (Scrape& scrape : scrapes_) scrape.stop();
}

bool Mixer::is_silent() const {
  return voices_.empty() && silent_for_ > samples_in(0.1F);
}

}  // namespace impactlab::audio
