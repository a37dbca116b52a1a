#include "impactlab/robust/continuous/time_of_impact.hpp"

namespace impactlab::robust::detail {
namespace {

struct Interval {
  double from;
  double to;
};

/// The way of one body's bounding sphere through the frame of another, as a straight line.
class Passage {
 public:
  Passage(const Body& host, const Swing& swing, const Body& passer, const SearchLimits& limits)
      : times_{limits.from, limits.end} {
    const double duration = limits.end - limits.from;
    const Vec3 host_start = host.path.position_at(limits.from);
    const Vec3 start = passer.path.position_at(limits.from);
    // The host's orientation at the end is usually at hand; its turning widens the search instead.
    const Pose host_end = host.pose_at(limits.end);
    const Vec3 shift = (passer.pose_at(limits.end).origin - start) - (host_end.origin - host_start);
    start_ = (start - host_start) * host_end.basis;
    shift_ = shift * host_end.basis;
    const double bend = distance(host.path.acceleration, passer.path.acceleration);
    reach_ = passer.collider->radius + bend * square(duration) / 8 +
             std::min(swing.speed * duration, 2 * host.collider->radius);
  }

  double speed() const { return length(shift_) / (times_.to - times_.from); }

  /// When the passer is within reach of a box in the host's frame.
  std::optional<Interval> window(const Aabb& aabb) const {
    double enter = 0;
    double leave = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double low = aabb.low[axis] - reach_ - start_[axis];
      const double high = aabb.high[axis] + reach_ - start_[axis];
      if (std::abs(shift_[axis]) < 1e-12) {
        if (low > 0 || high < 0) return std::nullopt;
        continue;
      }
      const double first = low / shift_[axis];
      const double second = high / shift_[axis];
      enter = std::max(enter, std::min(first, second));
      leave = std::min(leave, std::max(first, second));
    }
    if (enter >= leave) return std::nullopt;
    const double duration = times_.to - times_.from;
    return Interval{times_.from + enter * duration,
                    leave < 1 ? times_.from + leave * duration : times_.to};
  }

  /// All that it may reach within those times.
  Aabb region(const Interval& times) const {
    const auto at = [&](double time) {
      return start_ + shift_ * ((time - times_.from) / (times_.to - times_.from));
    };
    return Aabb{}.joined(at(times.from)).joined(at(times.to)).grown(reach_);
  }

 private:
  Interval times_;
  Vec3 start_;
  Vec3 shift_;
  double reach_;
};

/// Searches along one axis at a time. While some axis keeps two solids apart they cannot have
/// crossed, so only the times between samples are taken on trust, and only for a graze.
class ImpactSearch {
 public:
  ImpactSearch(const Body& a, const Body& b, const SearchLimits& limits)
      : a_(a), b_(b), limits_(limits), swing_a_(Swing::of(a)), b_past_a_(a, swing_a_, b, limits) {}

  std::optional<double> run(SeparationCache& cache) {
    const Collider& a = *a_.collider;
    const std::optional<Interval> nearby = b_past_a_.window(a.aabb);
    if (!nearby) return std::nullopt;
    choose_sampling();
    if (a.is_convex() && b_.collider->is_convex()) {
      return touch(a.pieces[0], b_.collider->pieces[0], *nearby, cache);
    }
    const Aabb region = b_past_a_.region(*nearby);
    // A small body that spins sweeps all of a large compound through its frame, but passes few
    // pieces.
    const bool is_smaller = a_.is_simulated() && a.radius < b_.collider->radius;
    const std::optional<Passage> a_past_b =
        is_smaller ? std::optional(Passage(b_, Swing::of(b_), a_, limits_)) : std::nullopt;
    const std::vector<Convex>& others = b_.collider->pieces;
    const std::vector<Aabb> sweeps = sweeps_of_pieces(*nearby);
    constexpr std::size_t most_listed_sweeps = 32;
    AabbTree tree;
    if (sweeps.size() > most_listed_sweeps) tree.build(sweeps);
    std::optional<double> first;
    const auto try_piece = [&](const Convex& piece) {
      std::optional<Interval> times = b_past_a_.window(piece.aabb);
      if (!times) return;
      const auto try_pair = [&](std::size_t i) {
        if (!sweeps.empty() && !sweeps[i].overlaps(piece.aabb)) return;
        if (a_past_b && !a_past_b->window(others[i].aabb)) return;
        if (first) times->to = std::min(times->to, *first);
        if (times->to <= times->from) return;
        SeparationCache fresh;
        if (const std::optional<double> time = touch(piece, others[i], *times, fresh)) first = time;
      };
      if (tree.size() > 0) return tree.query(piece.aabb, try_pair);
      for (std::size_t i = 0; i < others.size(); ++i) try_pair(i);
    };
    a.find_pieces(region, [&](int index) { try_piece(a.pieces[index]); });
    std::vector<Facet> triangles;
    a.find_triangles(region, triangles);
    Convex piece;
    for (const Facet& facet : triangles) {
      piece.assign(facet.corners);
      try_piece(piece);
    }
    return first;
  }

 private:
  struct Sample {
    double time;
    double separation;
  };

  /// The space in A's frame through which each of B's pieces moves: around the chord of its way,
  /// from which an acceleration c takes it by at most c t² / 8. None if A's turning is not known.
  std::vector<Aabb> sweeps_of_pieces(const Interval& times) const {
    if (a_.awake && (a_.collider->symmetry_axis != Vec3(0) || a_.collider->core_radius == 0))
      return {};
    const Pose start = b_.pose_at(times.from).seen_from(a_.pose_at(times.from));
    const Pose end = b_.pose_at(times.to).seen_from(a_.pose_at(times.to));
    const Swing swing_b = Swing::of(b_);
    const Tumble& tumble = a_.path.tumble;
    const double rate =
        a_.awake ? length(tumble.steady_spin()) + dot(tumble.own_rates(), Vec3(1)) : 0;
    const double duration = limits_.end - limits_.from;
    const double bend = distance(a_.path.acceleration, b_.path.acceleration);
    const double speed = b_past_a_.speed() + bend * duration / 2 + swing_b.speed;
    const double lever = length(start.origin) + speed * duration + b_.collider->radius;
    const double curving = swing_b.acceleration + bend + 2 * rate * (speed + rate * lever);
    const double room = curving * square(times.to - times.from) / 8;
    std::vector<Aabb> sweeps;
    sweeps.reserve(b_.collider->pieces.size());
    for (const Convex& piece : b_.collider->pieces) {
      sweeps.push_back(piece.aabb.placed(start).joined(piece.aabb.placed(end)).grown(room));
    }
    return sweeps;
  }

  void choose_sampling() {
    constexpr double most_samples = 32;
    const double duration = limits_.end - limits_.from;
    const double rate = length(a_.path.tumble.steady_spin());
    const Swing swing_b = Swing::of(b_);
    // A door's face turns with the door; a spinning body's outline is better seen from outside.
    turns_with_a_ = swing_a_.speed > 0 && a_.collider->symmetry_axis == Vec3(0) &&
                    (rate * duration < 1 || !a_.is_dynamic());
    const double relative_speed = b_past_a_.speed() + swing_b.speed;
    const double curving = swing_b.acceleration +
                           distance(a_.path.acceleration, b_.path.acceleration) +
                           swing_a_.acceleration + (turns_with_a_ ? 2 * rate * relative_speed : 0);
    sample_interval_ = std::max(std::sqrt(16 * limits_.allowance / std::max(curving, 1e-9)),
                                duration / most_samples);
  }

  void look_at(double time) {
    if (time == time_) return;
    time_ = time;
    const Pose a = a_.pose_at(time);
    basis_a_ = a.basis;
    b_in_a_ = b_.pose_at(time).seen_from(a);
  }

  /// Takes an axis in A's frame as of the last `look_at`.
  void hold(const Vec3& axis) { axis_ = turns_with_a_ ? axis : basis_a_ * axis; }

  Sample sample(double time) {
    look_at(time);
    return {time, separation_along(*piece_a_, *piece_b_, b_in_a_,
                                   turns_with_a_ ? axis_ : axis_ * basis_a_)};
  }

  Sample find_axis(double time, SeparationCache& cache) {
    look_at(time);
    hold(find_separation(*piece_a_, *piece_b_, b_in_a_, limits_.slop / 2, cache).normal);
    return sample(time);
  }

  /// Moves `clear` on while the separation stays above `level`, and returns the first sample below
  /// it.
  std::optional<Sample> march(Sample& clear, double to, double level) {
    while (clear.time < to) {
      const Sample next = sample(std::min(to, clear.time + sample_interval_));
      if (next.separation < level) return next;
      clear = next;
    }
    return std::nullopt;
  }

  /// When the separation falls to `level`: the secant and bisection in turn.
  double crossing(Sample above, Sample below, double level) {
    constexpr int most_rounds = 40;
    for (int round = 0; round < most_rounds; ++round) {
      const double share =
          round % 3 == 2 ? 0.5 : (above.separation - level) / (above.separation - below.separation);
      const Sample middle = sample(above.time + (below.time - above.time) * share);
      if (std::abs(middle.separation - level) < limits_.slop / 64) return middle.time;
      (middle.separation > level ? above : below) = middle;
    }
    return above.time;
  }

  /// Goes back from a confirmed overlap to where the surfaces met.
  double back_up(Sample overlapping, double last_clear, double from, double level,
                 SeparationCache& cache) {
    Sample clear = sample(last_clear);
    if (clear.separation <= level) clear = sample(from);
    if (clear.separation <= level) return overlapping.time;
    double time = crossing(clear, overlapping, level);
    // The surfaces may have met under another normal, and so later.
    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds; ++round) {
      clear = find_axis(time, cache);
      if (clear.separation <= level + limits_.slop / 16) break;
      overlapping = sample(overlapping.time);
      if (overlapping.separation >= level) break;
      time = crossing(clear, overlapping, level);
    }
    return time;
  }

  // Only a real overlap counts as a collision, so that sliding over a seam is none.
  std::optional<double> touch(const Convex& a, const Convex& b, Interval times,
                              SeparationCache& cache) {
    constexpr int most_axes = 48;
    piece_a_ = &a;
    piece_b_ = &b;
    look_at(times.from);
    if (cache.axis != Vec3(0) || a.faces.size() == 2) {
      const Vec3 axis = cache.axis != Vec3(0) ? cache.axis : a.faces[0].normal;
      hold(cache.axis != Vec3(0) || dot(b_in_a_(b.center) - a.center, axis) > 0 ? axis : -axis);
      Sample clear = sample(times.from);
      if (clear.separation > -limits_.allowance && !march(clear, times.to, -limits_.allowance)) {
        return std::nullopt;
      }
    }

    Sample clear = find_axis(times.from, cache);
    const bool gives_way = a_.kind != Kind::fixed && b_.kind != Kind::fixed;
    // A body that rides on a turning door dips into it a little in each step, and is still swept.
    const bool rides = a_.kind == Kind::kinematic || b_.kind == Kind::kinematic;
    const double dip =
        std::max(limits_.allowance + 4 * limits_.slop,
                 rides ? a_.collider->half_thickness + b_.collider->half_thickness : 0);
    if (gives_way && clear.separation < -dip) return std::nullopt;
    const double deep = std::min(-limits_.allowance, clear.separation - limits_.slop);
    const double surface = std::min(0.0, clear.separation - limits_.slop / 16);
    for (int round = 0; round < most_axes; ++round) {
      const std::optional<Sample> beyond = march(clear, times.to, deep);
      if (!beyond) return std::nullopt;
      const double last_clear = clear.time;
      clear = find_axis(crossing(clear, *beyond, deep), cache);
      if (clear.separation < deep + limits_.slop / 4) {
        return back_up(clear, last_clear, times.from, surface, cache);
      }
    }
    return clear.time;
  }

  const Body& a_;
  const Body& b_;
  const SearchLimits& limits_;
  Swing swing_a_;
  Passage b_past_a_;
  bool turns_with_a_ = false;
  double sample_interval_ = 0;

  const Convex* piece_a_ = nullptr;
  const Convex* piece_b_ = nullptr;
  Vec3 axis_{0};
  double time_ = -1;
  Mat3 basis_a_{1};
  Pose b_in_a_;
};

}  // namespace

Swing Swing::of(const Body& body) {
  if (!body.awake) return {};
  const Collider& collider = *body.collider;
  const Tumble& tumble = body.path.tumble;
  const double rate = length(tumble.steady_spin());
  if (collider.symmetry_axis != Vec3(0)) {
    const double speed =
        length(collider.visible_spin(tumble.steady_spin(), body.pose.basis)) * collider.core_radius;
    return {speed, speed * rate};
  }
  const Vec3 own = tumble.own_rates() * collider.reach_from_axes;
  const double own_speed = own.x + own.y + own.z;
  const double speed = rate * collider.core_radius;
  return {speed + own_speed, rate * (speed + 2 * own_speed) + dot(own, tumble.own_rates())};
}

Aabb swept_aabb(const Body& body, double from, double end) {
  const Collider& collider = *body.collider;
  const double duration = end - from;
  const Vec3 start = body.path.position_at(from);
  const double bend = length(body.path.acceleration) * square(duration) / 8;
  const Aabb ball = Aabb{}.joined(start).joined(body.pose.origin).grown(collider.radius + bend);
  const double swing = Swing::of(body).speed * duration;
  if (swing > collider.radius / 2) return ball;
  return collider.aabb_at(body.pose).swept(start - body.pose.origin).grown(swing + bend);
}

std::optional<double> time_of_impact(const Body& a, const Body& b, const SearchLimits& limits,
                                     SeparationCache& cache) {
  if (limits.from >= limits.end) return std::nullopt;
  return ImpactSearch(a, b, limits).run(cache);
}

}  // namespace impactlab::robust::detail
