#include "impactlab/robust/core/path.hpp"

#include <array>
#include <tuple>

namespace impactlab::robust::detail {

Inertia Inertia::of(const Vec3& inverse, bool gyroscopic) {
  Inertia inertia{.inverse = inverse};
  const auto order = [&](int& smaller, int& larger) {
    if (inverse[smaller] < inverse[larger]) std::swap(smaller, larger);
  };
  order(inertia.least, inertia.middle);
  order(inertia.middle, inertia.greatest);
  order(inertia.least, inertia.middle);
  const double lowest = inverse[inertia.greatest];
  inertia.tumbles = gyroscopic && lowest > 0 && inverse[inertia.least] > lowest * (1 + 1e-5);
  return inertia;
}

Vec3 Inertia::carried(const Vec3& spin, const Mat3& from, const Mat3& to) const {
  if (!tumbles) return spin;
  const Vec3 momentum = from * ((spin * from) / inverse);
  const Vec3 after = to * ((momentum * to) * inverse);
  const double energy = dot(after, momentum);
  const double allowed = dot(spin, momentum);
  return energy > allowed && allowed > 0 ? after * std::sqrt(allowed / energy) : after;
}

// The energy splits into that of a sphere with the middle moment, and a term for each other axis.
// Each alone is a plain rotation and keeps the angular momentum, so alternating them does too. The
// result is exact for a body with two equal moments.
Tumble::Tumble(const Inertia& inertia, const Quat& start, const Vec3& spin, double duration)
    : start_(start), steady_(spin), least_(inertia.least), greatest_(inertia.greatest) {
  if (!inertia.tumbles || spin == Vec3(0)) return;
  momentum_ = (conjugate(start) * spin) / inertia.inverse;
  steady_ = start * momentum_ * inertia.inverse[inertia.middle];
  excess_ = inertia.inverse - inertia.inverse[inertia.middle];

  // Momentum and energy together bound the momentum about each axis.
  const double energy = dot(momentum_ * momentum_, excess_);
  const double total = square(momentum_);
  const double fast = excess_[least_];
  const double slow = -excess_[greatest_];
  own_rates_[least_] = fast * std::sqrt(std::max(0.0, energy + slow * total) / (fast + slow));
  own_rates_[greatest_] = slow * std::sqrt(std::max(0.0, fast * total - energy) / (fast + slow));

  // Slices of 0.1 rad, and wider ones where that would take many.
  constexpr double most_slices = 128;
  const double angle = std::sqrt(own_rates_[least_] * own_rates_[greatest_]) * duration;
  slices_ = 1 + static_cast<int>(std::min({angle / 0.1, 7 + angle / 0.7, most_slices}));
}

Quat Tumble::at(double time) const {
  if (time == 0) return start_;
  if (slices_ == 0) return steady_ == Vec3(0) ? start_ : turn(steady_ * time) * start_;
  // The axes are taken in a right-handed order, so that a turn about one mixes the two after it.
  std::array<double, 3> axis{start_.x, start_.y, start_.z};
  std::array<double, 3> own{momentum_.x, momentum_.y, momentum_.z};
  double real = start_.w;
  const auto turn_about = [&](int i, double duration) {
    const int j = i == 2 ? 0 : i + 1;
    const int k = 3 - i - j;
    const double angle = own[i] * excess_[i] * duration;
    const auto [c, scale] = half_turn(angle * angle);
    const double s = scale * angle;
    std::tie(real, axis[i], axis[j], axis[k]) =
        std::tuple(real * c - axis[i] * s, axis[i] * c + real * s, axis[j] * c + axis[k] * s,
                   axis[k] * c - axis[j] * s);
    const double cosine = c * c - s * s;
    const double sine = 2 * c * s;
    std::tie(own[j], own[k]) =
        std::pair(own[j] * cosine + own[k] * sine, own[k] * cosine - own[j] * sine);
  };
  const double per_slice = time / slices_;
  for (int slice = 0; slice < slices_; ++slice) {
    turn_about(greatest_, slice == 0 ? per_slice / 2 : per_slice);
    turn_about(least_, per_slice);
  }
  turn_about(greatest_, per_slice / 2);
  Quat rotation(real, axis[0], axis[1], axis[2]);
  const Vec3 momentum(own[0], own[1], own[2]);

  // A slight turn down the energy's gradient removes what error is left.
  constexpr double greatest_correction = 0.05;
  const double surplus = dot(momentum * momentum - momentum_ * momentum_, excess_) / 2;
  const Vec3 gradient = cross(momentum, momentum * excess_);
  if (square(surplus) < square(greatest_correction) * square(gradient)) {
    rotation *= turn(gradient * (surplus / square(gradient)));
  }
  return turn(steady_ * time) * rotation;
}

}  // namespace impactlab::robust::detail
