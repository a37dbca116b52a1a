#include "impactlab/capture/clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "impactlab/capture/bullet_access.hpp"

namespace impactlab::capture::detail {
namespace {

/// 0 if the game steps by whatever time has passed.
double fixed_step_of(const btDynamicsWorld& world) {
  const btDiscreteDynamicsWorld* discrete = as_discrete(world);
  return discrete != nullptr ? discrete->*WorldMembers::fixed_step() : 0;
}

double remainder_of(const btDynamicsWorld& world) {
  return fixed_step_of(world) > 0 ? as_discrete(world)->*WorldMembers::remainder() : 0;
}

}  // namespace

Clock::Clock(const btDynamicsWorld& world) : world_(world), remainder_(remainder_of(world)) {
  if (fixed_step_of(world) > 0) now_.step_length = static_cast<float>(fixed_step_of(world));
}

bool Clock::advance(double elapsed) {
  constexpr double shortest_step = 1e-7;
  constexpr double most_steps = 1e6;
  const double fixed = fixed_step_of(world_);
  const double before = std::exchange(remainder_, remainder_of(world_));
  const double length = fixed > 0 ? fixed : elapsed;
  if (length < shortest_step) return false;
  const double steps = fixed > 0 ? std::round((before + elapsed - remainder_) / fixed) : 1;
  if (!(steps >= 1)) return false;
  // A sixtieth in single precision is not one, and over a long game the difference would show.
  const double whole = std::round(1 / length);
  const double rate = std::abs(whole * length - 1) < 1e-6 ? whole : 1 / length;
  if (std::exchange(rate_, rate) != rate) {
    rate_since_ = now_.time;
    steps_at_rate_ = 0;
  }
  steps_at_rate_ += steps;
  now_.time = rate_since_ + steps_at_rate_ / rate;
  now_.steps = static_cast<std::uint32_t>(std::min(steps, most_steps));
  now_.step_length = static_cast<float>(length);
  return true;
}

}  // namespace impactlab::capture::detail
