#include "impactlab/robust/continuous/continuous.hpp"

#include <queue>
#include <tuple>

#include "impactlab/robust/continuous/impact_solver.hpp"
#include "impactlab/robust/continuous/sweep.hpp"
#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

/// Movement of less than this share of a body's half thickness is left to the next step's contacts.
constexpr double fast_share = 0.5;
/// With more fast bodies than this, as in an explosion, collisions among dynamic bodies get tight
/// budgets, and what those leave out falls to ordinary contacts. Collisions with static and
/// kinematic bodies never have one.
constexpr std::size_t most_calm_bodies = 96;
constexpr std::size_t crowd_sweeps = 64;
constexpr int crowd_work = 100;
constexpr int calm_work = 6000;
/// A body with more impacts than this in one step waits for the next.
constexpr int most_impacts = 256;
constexpr int most_idle_impacts = 8;

struct Event {
  double time;
  int a;
  int b;
  int version_a;
  int version_b;
  GapCache contact;  ///< As the sweep left it.

  bool operator>(const Event& other) const {
    return std::tie(time, a, b, version_a, version_b) >
           std::tie(other.time, other.a, other.b, other.version_a, other.version_b);
  }
};

/// A sticky body's place on its partner.
struct Attachment {
  int follower;
  int leader;
  Pose pose;
  int version;
};

using Slots = std::pair<int, int>;

GapCache cache_of(const Pair* pair, int a) {
  return pair != nullptr && pair->a == a ? pair->cache : GapCache{};
}

class Stage {
 public:
  explicit Stage(State& state)
      : state_(state), tracks_(state.objects.size()), solver_(state, tracks_) {}

  void run() {
    const std::vector<int> fast = start_tracks();
    std::vector<Slots> candidates = find_candidates(fast);
    for (const int index : state_.active_pairs) {
      const Pair& pair = state_.pairs[index];
      const bool is_covered = tracks_[pair.a].is_fast || tracks_[pair.b].is_fast;
      if (pair.rebound > 0 || (pair.outruns && !is_covered && sweeps(pair.a) && sweeps(pair.b))) {
        candidates.emplace_back(pair.a, pair.b);
      }
    }
    for (const Event& event : state_.workers.collect<Event>(
             candidates.size(), 16,
             [&](int i, std::vector<Event>& events) { first_sweep(candidates[i], events); })) {
      events_.push(event);
    }
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      if (tracks_[event.a].version == event.version_a &&
          tracks_[event.b].version == event.version_b) {
        handle(event);
      }
    }
    for (const Attachment& attachment : attachments_) carry(attachment);
    wake_islands(state_);
  }

 private:
  bool sweeps(int slot) const {
    const Object& object = state_.objects[slot];
    return object.kind == Kind::kinematic && object.awake ? state_.fixes.kinematic_contact
                                                          : state_.fixes.continuous_collision;
  }

  std::vector<int> start_tracks() {
    struct Fast {
      int slot;
      Box box;
    };
    const auto found = state_.workers.collect<Fast>(tracks_.size(), 512, [&](int slot, auto& list) {
      const Object& object = state_.objects[slot];
      if (object.source == nullptr) return;
      Track& track = tracks_[slot];
      track.is_dynamic = object.is_dynamic();
      track.half_thickness = object.collider->half_thickness;
      if (!object.awake || object.sensor) return;
      track.shift = object.pose.origin - object.path.position;
      track.swing = Swing::of(object).speed * state_.step;
      track.is_fast =
          sweeps(slot) && length(track.shift) + track.swing > fast_share * track.half_thickness;
      if (track.is_fast) list.push_back({slot, swept_box(object, 0, state_.step)});
    });
    std::vector<int> fast;
    for (const auto& [slot, box] : found) {
      fast.push_back(slot);
      fast_boxes_.push_back(box);
      state_.tree.grow(slot, box);
    }
    return fast;
  }

  bool move_apart_fast(const Track& a, const Track& b) const {
    const double thin = a.is_dynamic && b.is_dynamic ? std::min(a.half_thickness, b.half_thickness)
                                                     : (a.is_dynamic ? a : b).half_thickness;
    const double left = fast_share * thin - a.swing - b.swing;
    return left < 0 || square(a.shift - b.shift) > square(left);
  }

  std::vector<Slots> find_candidates(const std::vector<int>& fast) {
    auto found =
        state_.workers.collect<Slots>(fast.size(), 32, [&](int i, std::vector<Slots>& list) {
          const int slot = fast[i];
          const Track& own = tracks_[slot];
          state_.tree.query(fast_boxes_[i], [&](int other) {
            const Track& track = tracks_[other];
            // Where both are fast, the pair is the dynamic one's to find, or else the first one's.
            const bool is_theirs =
                track.is_fast &&
                (own.is_dynamic == track.is_dynamic ? other <= slot : track.is_dynamic);
            if (!is_theirs && (own.is_dynamic || track.is_dynamic) && move_apart_fast(own, track)) {
              list.emplace_back(slot, other);
            }
          });
        });
    if (fast.size() > most_calm_bodies) thin_out(found);
    return found;
  }

  /// Of the pairs of dynamic bodies, keeps those that are alone and the fastest of the others.
  void thin_out(std::vector<Slots>& pairs) {
    work_budget_ = crowd_work;
    const auto both_dynamic = [&](const Slots& pair) {
      return tracks_[pair.first].is_dynamic && tracks_[pair.second].is_dynamic;
    };
    std::vector<int> partners(tracks_.size());
    for (const Slots& pair : pairs) {
      if (!both_dynamic(pair)) continue;
      for (const int slot : {pair.first, pair.second})
        tracks_[slot].is_crowded = ++partners[slot] > 1;
    }
    std::vector<std::pair<double, Slots>> crowd;
    std::erase_if(pairs, [&](const Slots& pair) {
      const Track& a = tracks_[pair.first];
      const Track& b = tracks_[pair.second];
      if (!both_dynamic(pair) || !(a.is_crowded || b.is_crowded)) return false;
      crowd.emplace_back(-square(a.shift - b.shift), pair);
      return true;
    });
    const auto kept = crowd.begin() + static_cast<int>(std::min(crowd.size(), crowd_sweeps));
    std::ranges::partial_sort(crowd, kept);
    std::for_each(crowd.begin(), kept, [&](const auto& entry) { pairs.push_back(entry.second); });
  }

  SweepLimits limits_for(int a, int b, double from, bool is_exact) const {
    const double thin = half_thickness(state_.objects[a], state_.objects[b]);
    const double tolerance = overlap_tolerance(thin);
    return {from, state_.step, tolerance, is_exact ? tolerance : std::max(tolerance, thin / 4)};
  }

  /// Whether a shallow collision has to be resolved at its own time too.
  bool is_delicate(int a, int b) const {
    if (!tracks_[a].is_dynamic || !tracks_[b].is_dynamic) return true;
    const PairMaterial material = state_.material(state_.objects[a], state_.objects[b]);
    return material.restitution > 0 || material.sticky;
  }

  void first_sweep(const Slots& slots, std::vector<Event>& events) const {
    if (state_.objects[slots.second].source == nullptr) return;
    const auto [a, b] = state_.ordered(slots.first, slots.second);
    const Pair* pair = state_.find_pair(a, b);
    const bool bounces = pair != nullptr && pair->rebound > 0;
    const bool is_solved = pair != nullptr && pair->solved && !pair->outruns;
    const bool has_door =
        state_.objects[a].kind == Kind::kinematic || state_.objects[b].kind == Kind::kinematic;
    const SweepLimits limits =
        limits_for(a, b, 0, bounces || has_door || (!is_solved && is_delicate(a, b)));
    GapCache hint = cache_of(pair, a);
    if (const auto time = time_of_impact(state_.objects[a], state_.objects[b], limits, hint)) {
      events.push_back({*time, a, b, 0, 0, hint});
    }
    // Surfaces that touch already need no search, and may not overlap enough for one to succeed.
    const auto touches = [&](const Manifold& manifold) {
      return std::ranges::any_of(manifold.points(), [&](const ContactPoint& point) {
        return point.deferred && (point.separation < 2 * limits.tolerance || pair->material.sticky);
      });
    };
    if (bounces && pair->due < state_.step && std::ranges::any_of(pair->manifolds, touches)) {
      events.push_back({pair->due, a, b, 0, 0, cache_of(pair, a)});
    }
  }

  bool has_budget() const { return solver_.work() + sweep_count_ / 4 < work_budget_; }

  bool ignores(int slot, int other) const {
    const Track& own = tracks_[slot];
    if (own.stuck_to == other) return true;
    if (tracks_[other].is_dynamic) {
      return own.is_dynamic && (own.is_held || own.idle_impacts > most_idle_impacts ||
                                (own.version > 0 &&
                                 (!has_budget() || (own.is_crowded && tracks_[other].is_crowded))));
    }
    return (own.is_pinched || own.is_held) && state_.objects[other].kind == Kind::kinematic;
  }

  void sweep_again(int slot, const Event& cause) {
    const double from = cause.time;
    const Box box = swept_box(state_.objects[slot], from, state_.step);
    state_.tree.grow(slot, box);
    state_.tree.query(box, [&](int other) {
      if (other == slot || ignores(slot, other) || ignores(other, slot)) return;
      if (state_.objects[other].source == nullptr || !state_.may_collide(slot, other)) return;
      // Without the cure, only what the body already had contacts with can stop it.
      if (!sweeps(other) && state_.find_pair(slot, other) == nullptr) return;
      const auto [a, b] = state_.ordered(slot, other);
      ++sweep_count_;
      GapCache hint =
          a == cause.a && b == cause.b ? cause.contact : cache_of(state_.find_pair(a, b), a);
      if (const auto time = time_of_impact(state_.objects[a], state_.objects[b],
                                           limits_for(a, b, from, is_delicate(a, b)), hint)) {
        events_.push({*time, a, b, tracks_[a].version, tracks_[b].version, hint});
      }
    });
  }

  void handle(const Event& event) {
    const int a = event.a;
    const int b = event.b;
    if (ignores(a, b) || ignores(b, a) || !state_.may_collide(a, b)) return;
    const PairMaterial material = state_.material(state_.objects[a], state_.objects[b]);
    const bool waits = !state_.fixes.exact_bounce && material.restitution > 0 && !material.sticky &&
                       state_.objects[a].kind != Kind::kinematic &&
                       state_.objects[b].kind != Kind::kinematic;
    const std::size_t recorded = state_.impacts.size();
    std::vector<int> changed;
    if (!waits) changed = solver_.resolve(a, b, event.time, event.contact, has_budget());
    for (const int slot : {a, b}) {
      Track& track = tracks_[slot];
      if (!track.is_dynamic || !state_.objects[slot].awake) continue;
      ++track.impacts;
      if (waits || track.impacts > most_impacts || track.idle_impacts > 2 * most_idle_impacts) {
        track.is_held = true;
        hold_still(state_.objects[slot], event.time, state_.step);
        if (!waits) continue;
        // As in Bullet, it gains a whole step's speed however little of the step it flew.
        Object& object = state_.objects[slot];
        object.velocity.linear += object.acceleration * (state_.step - event.time);
        changed.push_back(slot);
      }
    }
    for (const int slot : changed) ++tracks_[slot].version;
    if (material.sticky && state_.impacts.size() > recorded) attach(a, b, event.time);
    for (const int slot : changed) sweep_again(slot, event);
  }

  /// Two paths with one velocity still part as they turn, so the lighter body is carried along.
  void attach(int a, int b, double time) {
    const auto weight = [&](int slot) {
      return tracks_[slot].is_dynamic && !solver_.is_jointed(slot) ? state_.objects[slot].mass
                                                                   : infinity;
    };
    const auto [follower, leader] = weight(a) < weight(b) ? Slots(a, b) : Slots(b, a);
    tracks_[follower].stuck_to = leader;
    if (weight(follower) == infinity) return;
    const Pose pose = pose_at(state_.objects[follower], time, infinity)
                          .seen_from(pose_at(state_.objects[leader], time, infinity));
    attachments_.push_back({follower, leader, pose, tracks_[follower].version});
  }

  void carry(const Attachment& attachment) {
    if (tracks_[attachment.follower].version != attachment.version) return;
    Object& follower = state_.objects[attachment.follower];
    const Object& leader = state_.objects[attachment.leader];
    const Pose pose = leader.pose * attachment.pose;
    follower.place(pose.origin, quat_cast(pose.basis));
    if (leader.is_dynamic()) return;
    follower.velocity = {leader.velocity.at(pose.origin - leader.pose.origin),
                         leader.velocity.angular};
  }

  State& state_;
  std::vector<Track> tracks_;
  std::vector<Box> fast_boxes_;
  ImpactSolver solver_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::vector<Attachment> attachments_;
  int sweep_count_ = 0;
  int work_budget_ = calm_work;
};

}  // namespace

void resolve_impacts(State& state) {
  Stage(state).run();
}

}  // namespace impactlab::robust::detail
