#include "impactlab/robust/core/path.hpp"

#include <tuple>

#include "impactlab/robust/core/compiler.hpp"

namespace impactlab::robust::detail {
namespace {

/// An orientation and the angular momentum in its frame, as a body turns about its own axes. The
/// axis is a template argument so that all seven numbers stay in registers.
struct OwnTurns {
  double real;
  Vec3 axis;
  Vec3 momentum;

  template <int i>
  ROBUST_ALWAYS_INLINE void about(double angle_per_momentum) {
    constexpr int j = (i + 1) % 3;
    constexpr int k = (i + 2) % 3;
    const double angle = momentum[i] * angle_per_momentum;
    const auto [c, scale] = half_turn(angle * angle);
    const double s = scale * angle;
    std::tie(real, axis[i], axis[j], axis[k]) =
        std::tuple(real * c - axis[i] * s, axis[i] * c + real * s, axis[j] * c + axis[k] * s,
                   axis[k] * c - axis[j] * s);
    const double cosine = c * c - s * s;
    const double sine = 2 * c * s;
    std::tie(momentum[j], momentum[k]) = std::pair(momentum[j] * cosine + momentum[k] * sine,
                                                   momentum[k] * cosine - momentum[j] * sine);
  }
};

}  // namespace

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

Tumble Tumble::between(const Quat& start, const Quat& end, const Vec3& axle, double duration) {
  const Quat own = conjugate(start) * end;
  const Vec3 twist = rotation_vector({own.w, axle * dot(Vec3(own.x, own.y, own.z), axle)});
  Tumble tumble;
  tumble.start_ = start;
  tumble.axle_spin_ = twist / duration;
  tumble.steady_ = rotation_vector(end * turn(-twist) * conjugate(start)) / duration;
  return tumble;
}

Quat Tumble::at(double time) const {
  if (time == 0) return start_;
  if (axle_spin_ != Vec3(0)) return turn(steady_ * time) * start_ * turn(axle_spin_ * time);
  if (slices_ == 0) return steady_ == Vec3(0) ? start_ : turn(steady_ * time) * start_;
  const int next = (greatest_ + 1) % 3;
  const int last = (greatest_ + 2) % 3;
  const auto cycled = [&](const Vec3& v) { return Vec3(v[greatest_], v[next], v[last]); };
  const Vec3 rates = cycled(excess_) * (time / slices_);
  OwnTurns turns{start_.w, cycled({start_.x, start_.y, start_.z}), cycled(momentum_)};
  for (int slice = 0; slice < slices_; ++slice) {
    turns.about<0>(slice == 0 ? rates.x / 2 : rates.x);
    if (least_ == next) {
      turns.about<1>(rates.y);
    } else {
      turns.about<2>(rates.z);
    }
  }
  turns.about<0>(rates.x / 2);
  const auto restored = [&](const Vec3& v) {
    return Vec3(v[(3 - greatest_) % 3], v[(4 - greatest_) % 3], v[(5 - greatest_) % 3]);
  };
  Quat rotation(turns.real, restored(turns.axis));
  const Vec3 momentum = restored(turns.momentum);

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
