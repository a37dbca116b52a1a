#include "impactlab/analysis/expectations.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::analysis {

using Take = scene::Expectation::Take;

Expectation::Expectation(const scene::Expectation& declared)
    : declared_(declared), measure_(declared.measure) {}

void Expectation::observe(const frame::Frame& frame) {
  constexpr double slack = 1e-9;
  if (frame.time < declared_.after - slack ||
      frame.time > declared_.before.value_or(HUGE_VAL) + slack)
    return;
  const std::optional<double> value = measure_.read(frame);
  if (!value) return;
  if (++samples_ == 1 || declared_.take == Take::last) {
    kept_ = *value;
  } else if (declared_.take == Take::mean) {
    kept_ += (*value - kept_) / samples_;
  } else {
    kept_ = declared_.take == Take::max ? std::max(kept_, *value) : std::min(kept_, *value);
  }
}

std::string Expectation::unit() const {
  return declared_.unit.value_or(std::string(measure_.unit()));
}

std::optional<double> Expectation::measured() const {
  if (samples_ == 0) return std::nullopt;
  return (kept_ - declared_.minus) / declared_.over;
}

bool Expectation::met() const {
  const std::optional<double> value = measured();
  return value && std::abs(*value - declared_.value) <= declared_.tolerance;
}

std::vector<Expectation> expectations_of(const scene::Scene& scene) {
  const double end = static_cast<double>(scene.steps()) / scene.world.step_hz;
  std::vector<Expectation> expectations;
  for (scene::Expectation declared : scene.expectations) {
    declared.before = declared.before.value_or(end);
    expectations.emplace_back(declared);
  }
  return expectations;
}

}  // namespace impactlab::analysis
