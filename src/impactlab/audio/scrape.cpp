#include "impactlab/audio/scrape.hpp"

#include <glm/common.hpp>

namespace impactlab::audio {
namespace {

constexpr float scrape_response = 0.015F;  // s
constexpr float bumps_per_metre = 45;

}  // namespace

Scrape::Scrape(frame::Material material)
    : heard_{material}, noise_(static_cast<std::uint64_t>(material) << 48U) {}

void Scrape::change(double time, const Rubbing& rubbing) {
  const Rubbing& last = changes_.empty() ? heard_ : changes_.back().rubbing;
  if (rubbing.power == 0 && last.power == 0) return;
  Change next{time, rubbing.power > 0 ? rubbing : last};
  next.rubbing.power = rubbing.power;  // It ends where it was.
  changes_.push_back(next);
}

void Scrape::stop() {
  changes_.clear();
  heard_.power = 0;
}

void Scrape::add_to(std::span<Sample> block, double time, float pitch, const Listener& listener) {
  for (; !changes_.empty(); changes_.pop_front()) {
    const Change& next = changes_.front();
    if (listener.arrival(next.time, next.rubbing.position) > time) break;
    heard_ = next.rubbing;
  }
  const Substance& substance = substance_of(heard_.material);
  const float level =
      pitch > 0 ? 0.012F * (0.4F + substance.grit) * std::pow(heard_.power, 0.35F) : 0;
  const Sample goal = level * listener.gains(heard_.position);
  if (level == 0 && gains_.x + gains_.y < 1e-5F) {
    gains_ = Sample(0);
    return;
  }

  // The faster it goes, the more of the surface's grains it meets each second.
  const float pace = std::max(pitch, 0.1F) * std::clamp(std::sqrt(heard_.speed / 2), 0.4F, 1.8F);
  const float quality = std::clamp(0.15F / std::sqrt(substance.loss), 0.7F, 4.0F);
  const float center =
      std::min(0.35F * substance.hardness * pace, listener.clarity(heard_.position));
  const float bump_rate = std::clamp(bumps_per_metre * heard_.speed * pace, 8.0F, 300.0F);
  hiss_.tune(center, quality);
  rumble_.tune(170 * pace, 1);
  bumps_.tune(bump_rate);
  // A filter passes noise in proportion to the root of its bandwidth.
  const auto restored = [](float bandwidth) { return std::sqrt(0.25F * sample_rate / bandwidth); };
  const float hiss = heard_.slip * restored(center * quality);
  const float rumble = (1 - 0.5F * heard_.slip) * restored(170 * pace);
  const float roughness = 0.9F * restored(bump_rate);
  const float follow = 1 - decay_factor(scrape_response);
  for (Sample& sample : block) {
    gains_ += follow * (goal - gains_);
    const float noise = noise_();
    sample += gains_ * (1 + roughness * bumps_.low_pass(noise_())) *
              (hiss * hiss_.band_pass(noise) + rumble * rumble_.band_pass(noise));
  }
}

}  // namespace impactlab::audio
