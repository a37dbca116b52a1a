#include "impactlab/robust/continuous/crowds.hpp"

#include <tuple>

#include "impactlab/geometry/disjoint_sets.hpp"

namespace impactlab::robust::detail {
namespace {

/// Work is counted in searches for a time of impact; solving an impact takes a few dozen.
constexpr int calm_work = 24000;
/// With more fast bodies than this, a crowd is on its way to being an explosion, and its budget
/// falls in proportion.
constexpr int calm_bodies = 16;
constexpr int explosion_work = 400;
constexpr int explosion_candidates = 64;

}  // namespace

void Swarm::meet(int other) {
  const std::uint64_t id = state_.bodies[other].id;
  const std::pair rank(square(tracks_[slot_].velocity - tracks_[other].velocity), id);
  const bool is_first = id < first_id_;
  const bool is_fastest = rank > fastest_rank_;
  if ((is_explosion() && !is_first && !is_fastest) || !state_.may_collide(slot_, other)) return;
  ++count_;
  if (is_first) std::tie(first_, first_id_) = std::pair(other, id);
  if (is_fastest) std::tie(fastest_, fastest_rank_) = std::pair(other, rank);
}

void Swarm::add_candidates(std::vector<Slots>& candidates) const {
  candidates.emplace_back(slot_, first_);
  if (fastest_ != first_) candidates.emplace_back(slot_, fastest_);
}

Crowds::Crowds(State& state, std::vector<Track>& tracks, std::vector<Slots>& candidates)
    : state_(state), tracks_(tracks) {
  std::vector<int> slots;
  geometry::DisjointSets sets(2 * candidates.size());
  const auto node = [&](int slot) {
    if (tracks[slot].crowd < 0) {
      tracks[slot].crowd = static_cast<int>(slots.size());
      slots.push_back(slot);
    }
    return tracks[slot].crowd;
  };
  for (const auto& [a, b] : candidates) {
    if (!state.is_simulated(a) || !state.is_simulated(b)) continue;
    const int first = node(a);
    sets.join(first, node(b));
  }
  crowds_.assign(slots.size(), {.budget = calm_work});
  bool any_explosion = false;
  for (const int slot : slots) {
    Crowd& crowd = crowds_[tracks[slot].crowd = sets.find(tracks[slot].crowd)];
    if (tracks[slot].is_fast) ++crowd.fast_bodies;
    const bool is_many =
        tracks[slot].is_crowded || crowd.fast_bodies > state.settings.max_fast_bodies;
    if (is_many && !std::exchange(crowd.is_explosion, true)) ++state.over_budget;
    any_explosion = any_explosion || is_many;
    crowd.budget = crowd.is_explosion
                       ? explosion_work
                       : calm_work * calm_bodies / std::max(calm_bodies, crowd.fast_bodies);
  }
  if (any_explosion) thin_out(candidates);
}

/// Of an explosion's pairs, keeps the fastest.
void Crowds::thin_out(std::vector<Slots>& candidates) {
  std::vector<std::tuple<int, double, int>> ranking;
  for (int i = 0; i < std::ssize(candidates); ++i) {
    Track& a = tracks_[candidates[i].first];
    Track& b = tracks_[candidates[i].second];
    if (a.crowd < 0 || b.crowd < 0) continue;
    if (!crowds_[a.crowd].is_explosion) continue;
    a.is_crowded = b.is_crowded = true;
    ranking.emplace_back(a.crowd, -square(a.velocity - b.velocity), i);
  }
  std::ranges::sort(ranking);
  std::vector<int> kept(crowds_.size());
  for (const auto& [crowd, speed, index] : ranking) {
    if (++kept[crowd] > explosion_candidates) candidates[index].first = -1;
  }
  std::erase_if(candidates, [](const Slots& slots) { return slots.first < 0; });
}

bool Crowds::has_budget(int slot) const {
  return tracks_[slot].crowd < 0 || crowds_[tracks_[slot].crowd].budget > 0;
}

void Crowds::charge(int a, int b, int work) {
  int shared = tracks_[a].crowd;
  if (shared < 0) shared = tracks_[b].crowd;
  if (shared < 0) {
    shared = static_cast<int>(crowds_.size());
    crowds_.push_back({.budget = calm_work});
  }
  int charged = -1;
  for (const int slot : {a, b}) {
    if (!state_.is_simulated(slot)) continue;
    int& index = tracks_[slot].crowd;
    if (index < 0) index = shared;
    if (std::exchange(charged, index) == index) continue;
    Crowd& crowd = crowds_[index];
    const bool runs_out = crowd.budget > 0 && crowd.budget <= work;
    if (runs_out && !crowd.is_explosion) ++state_.over_budget;
    crowd.budget -= work;
  }
}

}  // namespace impactlab::robust::detail
