#include "impactlab/robust/continuous/continuous.hpp"

#include <optional>
#include <queue>
#include <tuple>

#include "impactlab/robust/continuous/crowds.hpp"
#include "impactlab/robust/continuous/impact_solver.hpp"
#include "impactlab/robust/continuous/next_slice.hpp"
#include "impactlab/robust/continuous/time_of_impact.hpp"

namespace impactlab::robust::detail {
namespace {

/// Movement of less than this share of a body's half thickness is left to the next step's contacts.
constexpr double fast_share = 0.5;
constexpr int most_idle_impacts = 8;

/// An impact of two bodies, or the end of a body's slice, in which case B is A.
struct Event {
  double time;
  std::uint64_t id_a;
  std::uint64_t id_b;
  int a;
  int b;
  int version_a;
  int version_b;
  SeparationCache contact;  ///< As the search left it.

  auto order() const { return std::tuple(time, a == b, id_a, id_b, version_a, version_b); }
  bool operator>(const Event& other) const { return order() > other.order(); }
};

/// A sticky body's place on its partner.
struct Attachment {
  int follower;
  int leader;
  Pose pose;
  int impacts;  ///< That the follower had had by then.
};

class Stage {
 public:
  Stage(State& state, Solver& solver, std::vector<Track>& tracks)
      : state_(state), solver_(solver), tracks_(tracks), impact_solver_(state, tracks) {}

  void run() {
    const std::vector<int> bodies = state_.active;
    std::vector<Slots> candidates = find_candidates(bodies, state_.fast_pairs, 0);
    crowds_.emplace(state_, tracks_, candidates);
    schedule(bodies, candidates, 0);
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      if (tracks_[event.a].version != event.version_a ||
          tracks_[event.b].version != event.version_b) {
        continue;
      }
      if (event.a != event.b) {
        handle_impact(event);
        continue;
      }
      const Slice slice = solve_next_slice(state_, solver_, tracks_, event.a, event.time);
      schedule(slice.bodies, find_candidates(slice.bodies, slice.pairs, event.time), event.time);
    }
    for (const Attachment& attachment : attachments_) carry(attachment);
  }

 private:
  const Body& body(int slot) const { return state_.bodies[slot]; }

  /// Whether the cure that searches for this body's impacts is on.
  bool is_followed(int slot) const {
    return body(slot).kind == Kind::kinematic && body(slot).awake
               ? state_.fixes.kinematic_contact
               : state_.fixes.continuous_collision;
  }

  /// Until when both bodies have paths.
  double common_end(int a, int b) const {
    return std::min({state_.step, body(a).path.end, body(b).path.end});
  }

  Event event_at(double time, int a, int b, const SeparationCache& contact = {}) const {
    return {time, body(a).id, body(b).id, a, b, tracks_[a].version, tracks_[b].version, contact};
  }

  void start_track(int slot, double from) {
    const Body& own = body(slot);
    Track& track = tracks_[slot];
    if (!own.awake || own.sensor) return;
    track.solved_until = common_end(slot, slot);
    const double duration = track.solved_until - from;
    track.velocity = (own.pose.origin - own.path.position) / duration;
    track.swing = Swing::of(own).speed;
    track.is_fast = is_followed(slot) && (length(track.velocity) + track.swing) * duration >
                                             fast_share * own.collider->half_thickness;
    // Midway, the fast bodies around have already searched, and did not know this path.
    track.is_searching = track.is_fast || (from > 0 && is_followed(slot));
  }

  bool move_apart_fast(int a, int b, double from) const {
    const Track& first = tracks_[a];
    const Track& second = tracks_[b];
    if (first.is_struck || second.is_struck) return true;
    const double speed = distance(first.velocity, second.velocity) + first.swing + second.swing;
    return speed * (common_end(a, b) - from) > fast_share * half_thickness(body(a), body(b));
  }

  /// Adds the pairs of a searching body that are its own to find.
  void list_partners(int slot, const Aabb& swept, double from, std::vector<Slots>& list) {
    const Body& own = body(slot);
    const auto first = std::ssize(list);
    const auto is_peer = [&](int other) {
      return from == 0 && own.is_dynamic() && tracks_[other].is_fast && state_.is_simulated(other);
    };
    Swarm swarm(state_, tracks_, slot);
    state_.aabbs.query(swept, [&](int other) {
      // An explosion's pairs were chosen at the start of the step.
      if (other == slot || (from > 0 && tracks_[slot].is_crowded && tracks_[other].is_crowded))
        return;
      if (is_peer(other)) {
        swarm.meet(other);
        if (swarm.is_explosion()) return;
      }
      const Body& partner = body(other);
      // Where both search, the pair is the dynamic one's to find, or else the first one's.
      const bool is_theirs =
          tracks_[other].is_searching &&
          (own.is_dynamic() == partner.is_dynamic() ? partner.id <= own.id : partner.is_dynamic());
      if (!is_theirs && (own.is_dynamic() || partner.is_dynamic()) &&
          move_apart_fast(slot, other, from) && state_.may_collide(slot, other)) {
        list.emplace_back(slot, other);
      }
    });
    if (swarm.is_explosion()) {
      const auto is_surplus = [&](const Slots& slots) { return is_peer(slots.second); };
      list.erase(std::remove_if(list.begin() + first, list.end(), is_surplus), list.end());
      swarm.add_candidates(list);
      tracks_[slot].is_crowded = true;
    }
    std::ranges::sort(list.begin() + first, list.end(), {},
                      [&](const Slots& slots) { return body(slots.second).id; });
  }

  /// The pairs that may collide, now that the solver has given `bodies` paths from `from`.
  std::vector<Slots> find_candidates(std::span<const int> bodies, std::span<const int> pairs,
                                     double from) {
    using Search = std::pair<int, Aabb>;
    const auto searches =
        state_.workers.collect<Search>(bodies.size(), 512, [&](int i, std::vector<Search>& list) {
          start_track(bodies[i], from);
          if (!tracks_[bodies[i]].is_searching) return;
          list.emplace_back(bodies[i],
                            swept_aabb(body(bodies[i]), from, tracks_[bodies[i]].solved_until));
        });
    for (const auto& [slot, aabb] : searches) state_.aabbs.extend(slot, aabb);

    auto found = state_.workers.collect<Slots>(searches.size(), 32, [&](int i, auto& list) {
      list_partners(searches[i].first, searches[i].second, from, list);
    });
    for (const int index : pairs) {
      const Pair& pair = state_.pairs[index];
      const bool is_covered = tracks_[pair.a].is_searching || tracks_[pair.b].is_searching;
      if (pair.rebound > 0) bounces_.emplace_back(pair.a, pair.b);
      if (pair.outruns && !is_covered && is_followed(pair.a) && is_followed(pair.b)) {
        bounces_.emplace_back(pair.a, pair.b);
      }
    }
    for (const auto& search : searches) tracks_[search.first].is_searching = false;
    return found;
  }

  void schedule(std::span<const int> bodies, std::vector<Slots> candidates, double from) {
    candidates.insert(candidates.end(), bounces_.begin(), bounces_.end());
    bounces_.clear();
    for (const Event& event : state_.workers.collect<Event>(
             candidates.size(), 16, [&](int i, std::vector<Event>& events) {
               search_first(candidates[i], from, events);
             })) {
      events_.push(event);
    }
    for (const int slot : bodies) schedule_next_slice(slot);
  }

  void schedule_next_slice(int slot) {
    if (body(slot).is_simulated() && body(slot).path.end < state_.step) {
      events_.push(event_at(body(slot).path.end, slot, slot));
    }
  }

  SearchLimits limits_for(int a, int b, double from, bool is_exact) const {
    const double thin = half_thickness(body(a), body(b));
    const double slop = state_.slop(thin);
    // A soft contact is there to be sunk into.
    const bool has_surface = body(a).has_surface || body(b).has_surface || state_.has_reviews;
    if (const Pair* pair = has_surface ? pair_of(a, b) : nullptr;
        pair != nullptr && pair->is_soft() && pair->rebound == 0) {
      return {from, common_end(a, b), slop, std::max(slop, thin)};
    }
    return {from, common_end(a, b), slop, is_exact ? slop : std::max(slop, thin / 4)};
  }

  /// Whether a shallow collision has to be resolved at its own time too.
  bool is_delicate(int a, int b) const {
    if (!body(a).is_dynamic() || !body(b).is_dynamic()) return true;
    const Material material = state_.host.material(a, b);
    return material.restitution > 0 || material.sticky;
  }

  const Pair* pair_of(int a, int b) const {
    const int index = state_.find_pair(a, b);
    return index < 0 ? nullptr : &state_.pairs[index];
  }

  static SeparationCache cache_of(const Pair* pair, int a) {
    return pair != nullptr && pair->a == a ? pair->cache : SeparationCache{};
  }

  /// Whether the solver has kept two convex bodies on their own sides of their contact. Their paths
  /// only sketch how, and may cross where the bodies did not.
  bool has_held(const Pair& pair, const SearchLimits& limits) const {
    constexpr double slight_turn = 0.25;
    const Body& a = body(pair.a);
    const Body& b = body(pair.b);
    const auto turns_little = [&](int slot) {
      return tracks_[slot].swing * (limits.end - limits.from) <=
             slight_turn * body(slot).collider->radius;
    };
    return a.collider->is_convex() && b.collider->is_convex() && turns_little(pair.a) &&
           turns_little(pair.b) &&
           separation_along(a.collider->pieces[0], b.collider->pieces[0],
                            b.pose_at(limits.end).seen_from(a.pose_at(limits.end)),
                            pair.manifolds.front().normal) > -limits.allowance;
  }

  void search_first(const Slots& slots, double from, std::vector<Event>& events) const {
    const auto [a, b] = state_.ordered(slots.first, slots.second);
    const Pair* pair = pair_of(a, b);
    const bool bounces = pair != nullptr && pair->rebound > 0;
    const bool is_solved = pair != nullptr && pair->solved && !pair->outruns;
    const bool has_door = body(a).kind == Kind::kinematic || body(b).kind == Kind::kinematic;
    const SearchLimits limits =
        limits_for(a, b, from, bounces || has_door || (!is_solved && is_delicate(a, b)));
    if (is_solved && !bounces && !has_door && has_held(*pair, limits)) return;
    SeparationCache hint = cache_of(pair, a);
    if (const auto time = time_of_impact(body(a), body(b), limits, hint)) {
      events.push_back(event_at(*time, a, b, hint));
    }
    // Surfaces that touch already need no search, and may not overlap enough for one to succeed.
    const auto touches = [&](const Manifold& manifold) {
      return std::ranges::any_of(manifold.points(), [&](const ContactPoint& point) {
        return point.deferred && (point.separation < 2 * limits.slop || pair->material.sticky);
      });
    };
    if (bounces && pair->due < limits.end && std::ranges::any_of(pair->manifolds, touches)) {
      events.push_back(event_at(std::max<double>(pair->due, from), a, b, cache_of(pair, a)));
    }
  }

  bool ignores(int slot, int other) const {
    const Track& own = tracks_[slot];
    if (own.stuck_to == other) return true;
    if (body(other).is_dynamic()) {
      return body(slot).is_dynamic() &&
             (own.idle_impacts > most_idle_impacts || (own.is_held && body(slot).joints.empty()) ||
              (own.is_struck &&
               (!crowds_->has_budget(slot) || (own.is_crowded && tracks_[other].is_crowded))));
    }
    return (own.is_pinched || own.is_held) && body(other).kind == Kind::kinematic;
  }

  void search_again(int slot, const Event& cause) {
    const double from = cause.time;
    const Aabb aabb = swept_aabb(body(slot), from, common_end(slot, slot));
    state_.aabbs.extend(slot, aabb);
    int work = 0;
    state_.aabbs.query(aabb, [&](int other) {
      if (other == slot || ignores(slot, other) || ignores(other, slot)) return;
      if (!state_.may_collide(slot, other)) return;
      const auto [a, b] = state_.ordered(slot, other);
      const Pair* pair = pair_of(a, b);
      // Without the cure, only what the body already had contacts with can stop it.
      if (!is_followed(other) && pair == nullptr) return;
      ++work;
      SeparationCache hint = a == cause.a && b == cause.b ? cause.contact : cache_of(pair, a);
      if (const auto time =
              time_of_impact(body(a), body(b), limits_for(a, b, from, is_delicate(a, b)), hint)) {
        events_.push(event_at(*time, a, b, hint));
      }
    });
    crowds_->charge(slot, slot, work);
  }

  void hold(int slot, double time) {
    tracks_[slot].is_held = true;
    hold_still(state_.bodies[slot], time,
               body(slot).path.end < infinity ? body(slot).path.end : state_.step);
  }

  void handle_impact(const Event& event) {
    const int a = event.a;
    const int b = event.b;
    if (ignores(a, b) || ignores(b, a)) return;
    const Material material = state_.host.material(a, b);
    const bool waits = !state_.fixes.exact_bounce && material.restitution > 0 && !material.sticky &&
                       body(a).kind != Kind::kinematic && body(b).kind != Kind::kinematic;
    const std::size_t recorded = state_.impacts.size();
    std::vector<int> changed;
    if (!waits) {
      changed = impact_solver_.resolve(a, b, event.time, event.contact,
                                       crowds_->has_budget(a) && crowds_->has_budget(b));
      crowds_->charge(a, b, impact_solver_.work());
      if (impact_solver_.was_vetoed()) return;
    }
    for (const int slot : {a, b}) {
      Track& track = tracks_[slot];
      if (!body(slot).is_simulated()) continue;
      const bool has_too_many = ++track.impacts > state_.settings.max_impacts;
      if (has_too_many && !track.is_held) ++state_.over_budget;
      if (waits || has_too_many || track.idle_impacts > 2 * most_idle_impacts)
        hold(slot, event.time);
      if (!waits) continue;
      // As in Bullet, it gains a whole step's speed however little of the step it flew.
      state_.bodies[slot].velocity.linear += body(slot).acceleration * (state_.step - event.time);
      changed.push_back(slot);
    }
    for (const int slot : changed) {
      ++tracks_[slot].version;
      tracks_[slot].is_struck = true;
    }
    if (material.sticky && state_.impacts.size() > recorded) attach(a, b, event.time);
    for (const int slot : changed) {
      search_again(slot, event);
      schedule_next_slice(slot);
    }
  }

  /// Two paths with one velocity still part as they turn, so the lighter body is carried along.
  void attach(int a, int b, double time) {
    const auto weight = [&](int slot) {
      return body(slot).is_dynamic() && body(slot).joints.empty() ? body(slot).mass : infinity;
    };
    const auto [follower, leader] = weight(a) < weight(b) ? Slots(a, b) : Slots(b, a);
    if (body(follower).awake) tracks_[follower].stuck_to = leader;
    if (weight(follower) == infinity) return;
    const Pose pose = body(follower).pose_at(time).seen_from(body(leader).pose_at(time));
    attachments_.push_back({follower, leader, pose, tracks_[follower].impacts});
  }

  void carry(const Attachment& attachment) {
    if (tracks_[attachment.follower].impacts != attachment.impacts) return;
    Body& follower = state_.bodies[attachment.follower];
    const Body& leader = body(attachment.leader);
    const Pose pose = leader.pose * attachment.pose;
    follower.place(pose.origin, quat_cast(pose.basis));
    if (leader.is_dynamic()) return;
    follower.velocity = {leader.velocity.at(pose.origin - leader.pose.origin),
                         leader.velocity.angular};
  }

  State& state_;
  Solver& solver_;
  std::vector<Track>& tracks_;
  ImpactSolver impact_solver_;
  std::optional<Crowds> crowds_;
  std::vector<Slots> bounces_;  ///< Candidates from the narrow phase, which no budget drops.
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::vector<Attachment> attachments_;
};

}  // namespace

void resolve_impacts(State& state, Solver& solver, std::span<const Island> islands,
                     std::vector<Track>& tracks) {
  tracks.resize(state.bodies.size());
  for (const Island& island : islands) {
    for (const int slot : island.bodies)
      tracks[slot].island_size = static_cast<int>(island.bodies.size());
  }
  Stage(state, solver, tracks).run();
  for (const int slot : state.active) {
    ROBUST_ASSERT(!state.is_simulated(slot) || state.bodies[slot].path.end >= state.step);
    tracks[slot] = {};
  }
}

}  // namespace impactlab::robust::detail
