#include "impactlab/robust/collision/narrow_phase.hpp"

#include <optional>

#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int pairs_per_chunk = 64;
constexpr double sticking_speed = 0.02;
constexpr double slamming_speed = 1;

/// Hands each old point's force to the nearest new one, so that the total is kept.
void inherit_forces(std::span<Manifold> fresh, std::span<const Manifold> old) {
  constexpr double similar_normal = 0.9;
  for (const Manifold& before : old) {
    Manifold* heir = nullptr;
    double best = similar_normal;
    for (Manifold& candidate : fresh) {
      if (const double cosine = dot(candidate.normal, before.normal); cosine > best) {
        best = cosine;
        heir = &candidate;
      }
    }
    if (heir == nullptr) continue;
    heir->friction_force += before.friction_force;
    heir->friction_torque += before.friction_torque;
    for (const ContactPoint& point : before.points()) {
      ContactPoint& nearest = *std::ranges::min_element(
          heir->points(), {}, [&](const ContactPoint& p) { return square(p.on_b - point.on_b); });
      nearest.force += point.force;
      nearest.steady_force += point.steady_force;
      nearest.impulse += point.impulse;
      nearest.age = std::max(nearest.age, point.age);
    }
  }
}

void forget_forces(Manifold& manifold) {
  manifold.friction_force = manifold.friction_torque = glm::vec3(0);
  for (ContactPoint& point : manifold.points()) point.force = point.steady_force = 0;
}

class PairUpdate {
 public:
  PairUpdate(const State& state, Pair& pair, const BodyState& a, const BodyState& b, double time)
      : state_(state),
        pair_(pair),
        body_a_(state.bodies[pair.a]),
        body_b_(state.bodies[pair.b]),
        a_(a),
        b_(b),
        time_(time),
        duration_(state.step - time),
        was_touching_(pair.touching) {}

  void run(ContactFinder& finder) {
    // A blow that fell at the very end of the last step would be taken for a steady load.
    if (pair_.slams) std::ranges::for_each(pair_.manifolds, forget_forces);
    pair_.touching = pair_.solved = pair_.outruns = pair_.slams = false;
    pair_.rebound = pair_.steady_load = 0;
    const bool is_ignored = pair_.is_vetoed || ((body_a_.filters || body_b_.filters) &&
                                                state_.host.ignores(pair_.a, pair_.b));
    if (is_ignored || (pushes() && whirls())) {
      pair_.manifolds.clear();
      pair_.built_reach = -1;
      pair_.outruns = !is_ignored;
      return;
    }
    const Encounter encounter = make_encounter();
    update_manifolds(encounter, finder);
    if (!pair_.manifolds.empty()) {
      pair_.material = state_.host.material(pair_.a, pair_.b);
      const auto loaded =
          std::ranges::count_if(pair_.manifolds.front().points(),
                                [](const ContactPoint& point) { return point.force > 0; });
      if (loaded == 1 || loaded == 2) blunt_corners(state_, body_a_, body_b_, pair_.material);
      for (Manifold& manifold : pair_.manifolds) {
        find_surface(state_, pair_.a, pair_.b, a_.pose, b_.pose, manifold);
      }
      classify_points(encounter, time_ == 0 && duration_ > 0);
    }
    pair_.outruns =
        pushes() && length(encounter.drift) + encounter.swing > encounter.speculative_distance;
    // What leaned on a body that the game has moved away must wake.
    if (was_touching_ && (body_a_.changed || body_b_.changed)) pair_.touching = true;
  }

  /// After the game has changed the material.
  void classify_again() {
    pair_.solved = false;
    pair_.rebound = pair_.steady_load = 0;
    classify_points(make_encounter(), false);
  }

 private:
  bool pushes() const {
    return !body_a_.sensor && !body_b_.sensor && (body_a_.is_dynamic() || body_b_.is_dynamic());
  }

  /// Contacts hold for a whole step, so between flying bodies that turn by a radian in that time
  /// they would push in the wrong places. The time of impact alone does better, and for two that
  /// meet with nothing else near it is affordable at any brisk movement.
  bool whirls() const {
    const auto angle = [&](const Body& body, const BodyState& now) {
      return square(body.collider->visible_spin(now.velocity.angular, now.pose.basis) * duration_);
    };
    if (!body_a_.flies() || !body_b_.flies() || !state_.fixes.continuous_collision) return false;
    const double turn = std::max(angle(body_a_, a_), angle(body_b_, b_));
    const bool are_alone = body_a_.pairs.size() == 1 && body_b_.pairs.size() == 1 && !was_touching_;
    const double drift = distance(a_.velocity.linear, b_.velocity.linear) * duration_;
    return turn > 1 ||
           (are_alone && (turn > square(0.1) || drift > half_thickness(body_a_, body_b_)));
  }

  Encounter make_encounter() const {
    const double thin = half_thickness(body_a_, body_b_);
    const Vec3 spin_a = body_a_.collider->visible_spin(a_.velocity.angular, a_.pose.basis);
    const Vec3 spin_b = body_b_.collider->visible_spin(b_.velocity.angular - spin_a, b_.pose.basis);
    const Vec3 speed =
        b_.velocity.linear - a_.velocity.linear - cross(spin_a, b_.pose.origin - a_.pose.origin);
    return {.b_in_a = b_.pose.seen_from(a_.pose),
            .margin = state_.contact_margin(),
            .slop = state_.slop(thin),
            .shallow = thin / 16,
            .drift = speed * a_.pose.basis * duration_,
            .swing = length(spin_b) * body_b_.collider->core_radius * duration_,
            .speculative_distance = state_.speculative_distance(thin),
            .step = duration_,
            .smooth_meshes = state_.fixes.smooth_meshes};
  }

  /// Two slivers that lie along each other can touch in two places, of which a search finds the
  /// deeper. They would rock from one to the other for ever, so where the contact jumps though the
  /// bodies have hardly moved, the last manifold stays beside the new one. This takes it out of the
  /// pair's, if there is one.
  std::optional<Manifold> take_other_side(std::span<const Manifold> fresh) {
    constexpr double same_side = 0.999;
    const auto is_still_polyhedron = [](const Body& body) {
      return !body.changed && body.collider->is_convex() && body.collider->has_edges();
    };
    if (fresh.empty() || !state_.fixes.careful_sleep || !is_still_polyhedron(body_a_) ||
        !is_still_polyhedron(body_b_)) {
      return std::nullopt;
    }
    const Manifold& next = fresh.front();
    const auto other = std::ranges::find_if(pair_.manifolds, [&](const Manifold& last) {
      const bool jumps = dot(last.normal, next.normal) < same_side ||
                         (next.count == 1 && distance(last.storage[0].on_b, next.storage[0].on_b) >
                                                 body_b_.collider->half_thickness);
      return jumps && std::ranges::any_of(
                          last.points(), [](const ContactPoint& point) { return point.force > 0; });
    });
    if (other == pair_.manifolds.end()) return std::nullopt;
    const Manifold taken = *other;
    pair_.manifolds.erase(other);
    return taken;
  }

  void update_manifolds(const Encounter& encounter, ContactFinder& finder) {
    const Collider& shape_a = *body_a_.collider;
    const Collider& shape_b = *body_b_.collider;
    const Quat rotation = conjugate(a_.rotation) * b_.rotation;
    const Quat change = rotation * conjugate(pair_.built_rotation);
    const double moved = distance(encounter.b_in_a.origin, pair_.built_position) +
                         2 * length(Vec3(change.x, change.y, change.z)) * shape_b.core_radius;
    // A rolling body's contact must stay under its axis, or it would act as a flat spot.
    const bool rolls =
        shape_a.has_discs || shape_b.has_discs || shape_a.core_radius < shape_a.radius;
    const double allowed = encounter.slop * (rolls ? 0.02 : 1.0);
    const bool was_edited =
        pair_.parts && !shape_a.meshes.empty() && time_ == 0 &&
        pair_.parts->triangles.was_edited(shape_a, body_a_.changed ? infinity : duration_);
    if (moved < allowed && !was_edited &&
        encounter.greatest_reach() < pair_.built_reach + encounter.slop)
      return;
    if (!pair_.parts && !(shape_a.is_convex() && shape_b.is_convex()))
      pair_.parts = std::make_unique<PartCache>();

    const std::span<Manifold> fresh =
        finder.find(shape_a, shape_b, encounter, pair_.cache, pair_.parts.get());
    pair_.rocked = pair_.manifolds.size() > 1 ? pair_.rocked + moved : moved;
    const std::optional<Manifold> other_side =
        pair_.rocked < 8 * encounter.slop ? take_other_side(fresh) : std::nullopt;
    inherit_forces(fresh, pair_.manifolds);
    pair_.manifolds.assign(fresh.begin(), fresh.end());
    if (other_side) pair_.manifolds.push_back(*other_side);
    pair_.built_position = encounter.b_in_a.origin;
    pair_.built_rotation = rotation;
    // Only the margin holds in every direction.
    pair_.built_reach = finder.saw_near_miss() ? -1 : encounter.margin + encounter.swing;
  }

  void classify_points(const Encounter& encounter, bool is_new_step) {
    const bool may_bounce = pair_.material.restitution > 0 || pair_.material.sticky;
    const bool is_pushing = pushes();
    // Between two dynamic bodies gravity cancels, unless something holds one of them.
    const auto falls = [](const Body& body) {
      return body.supported ? Vec3(0) : body.acceleration;
    };
    for (Manifold& manifold : pair_.manifolds) {
      const Vec3 normal = a_.pose.basis * manifold.normal;
      const double pull = std::max(0.0, dot(falls(body_a_) - falls(body_b_), normal));
      int slamming = 0;
      for (ContactPoint& point : manifold.points()) {
        const double separation = manifold.separation(point, encounter.b_in_a);
        const Vec3 arm = Manifold::arm(point, b_.pose, normal);
        const double approach = dot(
            a_.velocity.at(arm + b_.pose.origin - a_.pose.origin) - b_.velocity.at(arm), normal);
        point.separation = static_cast<float>(separation);
        const double nearest = separation - std::max(0.0, approach) * duration_;
        const bool touches = nearest < encounter.margin / 2;
        const bool is_shown = nearest < encounter.margin;
        if (is_new_step) {
          point.impulse = 0;
          point.age =
              is_shown ? static_cast<std::uint16_t>(std::min(point.age + 1, int{UINT16_MAX})) : 0;
        } else if (is_shown && point.age == 0) {
          point.age = 1;
        }
        point.deferred = false;
        if (!is_pushing) continue;
        pair_.touching = pair_.touching || touches;
        if (may_bounce && (approach > 0 || separation > encounter.slop)) {
          defer_if_it_bounces(point, approach, pull);
        }
        pair_.solved = pair_.solved || !point.deferred;
        pair_.steady_load += point.steady_force;
        const bool is_level =
            std::abs(separation - manifold.storage[0].separation) < encounter.margin;
        if (is_level && !point.deferred && approach > slamming_speed) ++slamming;
      }
      pair_.slams = pair_.slams || slamming > 2;
    }
  }

  void defer_if_it_bounces(ContactPoint& point, double approach, double pull) {
    const Material& material = pair_.material;
    const double room = std::max(0.0F, point.separation);
    const double arrival = std::sqrt(square(approach) + 2 * pull * room);
    point.deferred = material.sticky ? arrival > sticking_speed : state_.bounces(material, arrival);
    if (!point.deferred) return;
    const double rebound = arrival * (material.sticky ? 1e3 : material.restitution);
    const auto due = static_cast<float>(time_ + 2 * room / (approach + arrival));
    pair_.due = pair_.rebound > 0 ? std::min(pair_.due, due) : due;
    pair_.rebound = std::max(pair_.rebound, static_cast<float>(rebound));
    point.force = point.steady_force = 0;
  }

  const State& state_;
  Pair& pair_;
  const Body& body_a_;
  const Body& body_b_;
  const BodyState& a_;
  const BodyState& b_;
  double time_;
  double duration_;
  bool was_touching_;
};

/// A large pile spends more time waiting for memory than computing.
void prefetch_pair(const State& state, const Pair& pair) {
  if (!pair.manifolds.empty()) prefetch(*pair.manifolds.data());
  for (const int slot : {pair.a, pair.b}) prefetch<256>(state.bodies[slot]);
}

void wake_touched(State& state, const Pair& pair) {
  const Body& a = state.bodies[pair.a];
  const Body& b = state.bodies[pair.b];
  // A body that was added asleep stays so.
  const auto disturbs = [&](const Body& body, const Body& sleeper) {
    return body.awake || (body.changed && !sleeper.changed && state.fixes.careful_sleep);
  };
  if (!b.awake && disturbs(a, b)) wake(state, pair.b);
  if (!a.awake && disturbs(b, a)) wake(state, pair.a);
}

}  // namespace

void blunt_corners(const State& state, const Body& a, const Body& b, Material& material) {
  constexpr double slenderness = 8;
  const Collider& own = *(b.is_dynamic() ? b : a).collider;
  if (!state.fixes.careful_sleep || !own.has_edges() ||
      own.radius < slenderness * own.half_thickness)
    return;
  const float arm = material.friction * static_cast<float>(std::min(state.settings.corner_radius,
                                                                    own.half_thickness / 4));
  material.rolling_friction = std::max(material.rolling_friction, arm);
  material.spinning_friction = std::max(material.spinning_friction, arm);
}

void update_pair(const State& state, Pair& pair, const BodyState& a, const BodyState& b,
                 double time, ContactFinder& finder) {
  PairUpdate(state, pair, a, b, time).run(finder);
}

void find_surface(const State& state, int a, int b, const Pose& pose_a, const Pose& pose_b,
                  Manifold& manifold) {
  if (state.bodies[a].has_surface || state.bodies[b].has_surface) {
    const Vec3 normal = pose_a.basis * manifold.normal;
    Vec3 arm(0);
    for (const ContactPoint& point : manifold.points()) arm += Manifold::arm(point, pose_b, normal);
    manifold.set_surface(
        state.host.surface(a, b, pose_b.origin + arm * (1.0 / manifold.count), normal));
  } else if (manifold.has_surface) {
    manifold.set_surface({});
  }
}

void review_pair(State& state, int index, const BodyState& a, const BodyState& b, double time) {
  Pair& pair = state.pairs[index];
  const Review::Verdict verdict =
      state.host.review({index, pair.manifolds, pair.material, a.pose, b.pose, false});
  if (verdict == Review::Verdict::unchanged) return;
  if (verdict == Review::Verdict::cancelled) {
    pair.is_vetoed = true;
    ContactFinder unused;
    update_pair(state, pair, a, b, time, unused);
    return;
  }
  // The game may have struck out some points.
  std::erase_if(pair.manifolds, [](const Manifold& manifold) { return manifold.count == 0; });
  pair.built_reach = -1;
  PairUpdate(state, pair, a, b, time).classify_again();
}

void update_contacts(State& state) {
  struct Outcome {
    bool is_fast;
    bool wakes;
  };
  state.fast_pairs.clear();
  std::vector<int> round;
  std::vector<Outcome> outcomes;
  // Each round may wake bodies, whose own pairs then need a round. A body's mark says that an
  // earlier turn has taken its pairs.
  for (std::size_t done = 0; done < state.active.size();) {
    round.clear();
    for (; done < state.active.size(); ++done) {
      const int slot = state.active[done];
      if (done + 8 < state.active.size()) prefetch(state.bodies[state.active[done + 8]].pairs);
      if (done + 4 < state.active.size()) prefetch_links(state.bodies[state.active[done + 4]]);
      state.marks[slot] = 0;
      for (const auto [other, pair] : state.bodies[slot].pairs) {
        const bool is_dormant = state.statuses[pair] == PairStatus::dormant &&
                                state.stirs[slot] == 0 && state.stirs[other] == 0;
        if (state.marks[other] < 0 && !is_dormant) round.push_back(pair);
      }
    }
    const bool has_vetoes = state.has_vetoes || state.has_had_vetoing_body;
    for (std::size_t i = 0; has_vetoes && i < round.size(); ++i) {
      Pair& pair = state.pairs[round[i]];
      pair.is_vetoed = state.needs_permit(pair) && !state.host.permits(round[i]);
    }
    outcomes.resize(round.size());
    const auto conclude = [&](std::size_t i) {
      const Pair& pair = state.pairs[round[i]];
      const Body& a = state.bodies[pair.a];
      const Body& b = state.bodies[pair.b];
      state.statuses[round[i]] = pair.status();
      const bool has_sleeper = (a.is_dynamic() && !a.awake) || (b.is_dynamic() && !b.awake);
      outcomes[i] = {pair.is_fast(), pair.touching && has_sleeper};
    };
    state.workers.chunks(round.size(), pairs_per_chunk, [&](int begin, int end) {
      ContactFinder finder;
      for (int i = begin; i < end; ++i) {
        const auto ahead = [&](std::size_t by) -> const Pair& {
          return state.pairs[round[std::min(i + by, round.size() - 1)]];
        };
        prefetch(ahead(12));
        prefetch_pair(state, ahead(6));
        for (const int slot : {ahead(2).a, ahead(2).b}) prefetch<128>(*state.bodies[slot].collider);
        Pair& pair = state.pairs[round[i]];
        if (!has_vetoes) pair.is_vetoed = false;
        update_pair(state, pair, state.bodies[pair.a], state.bodies[pair.b], 0, finder);
        conclude(i);
      }
    });
    for (std::size_t i = 0; i < round.size(); ++i) {
      if (state.has_reviews) {
        const Pair& pair = state.pairs[round[i]];
        review_pair(state, round[i], state.bodies[pair.a], state.bodies[pair.b], 0);
        conclude(i);
      }
      if (outcomes[i].is_fast) state.fast_pairs.push_back(round[i]);
      if (outcomes[i].wakes) wake_touched(state, state.pairs[round[i]]);
    }
    for (std::size_t i = 0; i < done; ++i) {
      const int slot = state.active[i];
      if (!state.bodies[slot].awake) continue;
      for (const Joint* joint : state.bodies[slot].joints) wake(state, joint->other(slot));
    }
  }
  for (const int slot : state.active) {
    state.marks[slot] = -1;
    state.stirs[slot] = 0;
  }
}

}  // namespace impactlab::robust::detail
