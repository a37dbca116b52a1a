#include "impactlab/robust/bullet/manifolds.hpp"

#include <BulletCollision/CollisionDispatch/btManifoldResult.h>

#include <optional>

namespace impactlab::robust::detail {
namespace {

constexpr int points_per_manifold = MANIFOLD_CACHE_SIZE;

/// Takes the nearest of `old` that may be the same contact as `point` out of that list.
std::optional<btManifoldPoint> take_forerunner(const btManifoldPoint& point, Points& old) {
  const auto distance = [&](const btManifoldPoint& other) {
    return are_alike(point, other) ? point.m_localPointA.distance2(other.m_localPointA)
                                   : SIMD_INFINITY;
  };
  const auto nearest = std::ranges::min_element(old, {}, distance);
  if (nearest == old.end() || !are_alike(point, *nearest)) return std::nullopt;
  const btManifoldPoint taken = *nearest;
  old.erase(nearest);
  return taken;
}

}  // namespace

bool Manifolds::has_callbacks() {
  return gContactAddedCallback != nullptr || gContactProcessedCallback != nullptr ||
         gContactDestroyedCallback != nullptr || gContactStartedCallback != nullptr ||
         gContactEndedCallback != nullptr;
}

void Manifolds::pause() {
  is_paused_ = true;
}

void Manifolds::resume() {
  is_paused_ = false;
  moved_.add(state_.active);
}

void Manifolds::load(const Record& record, Points& points) {
  points.clear();
  for (const auto& manifold : std::span(record.manifolds).first(record.count)) {
    for (int i = 0; i < manifold->getNumContacts(); ++i)
      points.push_back(manifold->getContactPoint(i));
  }
}

/// Calls nothing back.
void Manifolds::store(int pair, const Points& points) {
  Record& record = records_[pair];
  const int total = static_cast<int>(points.size());
  record.count = (total + points_per_manifold - 1) / points_per_manifold;
  while (std::ssize(record.manifolds) < record.count) {
    record.manifolds.push_back(std::make_unique<btPersistentManifold>());
  }
  int next = 0;
  for (const auto& manifold : record.manifolds) {
    const int count = std::min(total - next, points_per_manifold);
    manifold->setBodies(links_[state_.pairs[pair].b].source, links_[state_.pairs[pair].a].source);
    manifold->setContactBreakingThreshold(to_bullet(reported_gap, state_.settings.length_unit));
    manifold->setContactProcessingThreshold(BT_LARGE_FLOAT);
    manifold->setNumContacts(count);
    for (int i = 0; i < count; ++i) manifold->getContactPoint(i) = points[next++];
  }
}

void Manifolds::note_count(int pair) {
  Record& record = records_[pair];
  if (record.listed < 0 || record.listed == record.count) return;
  record.listed = -1;
  recounted_.push_back(pair);
}

/// The processed callback sees a point's impulse a step later, as in Bullet. A bounce is over by
/// then, so it is shown once more before it goes.
void Manifolds::retire(int pair, btManifoldPoint& point, bool may_be_processed) const {
  if (may_be_processed && point.m_appliedImpulse > 0 && gContactProcessedCallback != nullptr) {
    gContactProcessedCallback(point, links_[state_.pairs[pair].b].source,
                              links_[state_.pairs[pair].a].source);
  }
  if (point.m_userPersistentData != nullptr && gContactDestroyedCallback != nullptr) {
    gContactDestroyedCallback(point.m_userPersistentData);
  }
}

/// Hands what the game has attached to the pair's points on to the new ones, and leaves those
/// without an heir in `old`. `known` says which the game has reviewed in this step already.
void Manifolds::replace(int pair, Points& points, Points& old, bool is_review,
                        std::vector<char>& known) {
  const Record& record = records_[pair];
  load(record, old);
  known.assign(points.size(), 0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::optional<btManifoldPoint> forerunner = take_forerunner(points[i], old);
    if (!forerunner) continue;
    points[i].m_userPersistentData = forerunner->m_userPersistentData;
    if (!is_review) continue;
    points[i].m_appliedImpulse = forerunner->m_appliedImpulse;
    known[i] = static_cast<char>(record.reviewed == step_);
    if (known[i] != 0) copy_material(*forerunner, points[i]);
  }
}

Review::Verdict Manifolds::review(const Review& contacts) {
  const int index = contacts.pair;
  const Pair& pair = state_.pairs[index];
  records_.resize(state_.pairs.size());
  Record& record = records_[index];
  if (record.is_cancelled && record.reviewed == step_) return Review::Verdict::cancelled;
  const bool has_formulas = !contacts.manifolds.empty() && Materials::has_own_formulas();
  if (has_formulas) {
    contacts.material = materials_.own(pair.a, pair.b);
    for (Manifold& manifold : contacts.manifolds) {
      Surface surface = manifold.surface;
      materials_.give_own_spring(pair.a, pair.b, surface);
      manifold.set_surface(surface);
    }
  }
  const Review::Verdict unedited =
      has_formulas ? Review::Verdict::edited : Review::Verdict::unchanged;
  shown_.clear();
  show_review(state_, contacts, shown_);
  record.is_cancelled = false;
  if (shown_.empty() && record.count == 0) return unedited;

  std::vector<char> known;
  edited_ = shown_;
  replace(index, edited_, old_, true, known);
  const bool was_touching = record.count > 0;
  // An impact has only some of the pair's points.
  if (!contacts.is_impact) {
    for (btManifoldPoint& point : std::exchange(old_, {})) retire(index, point, true);
  }
  btCollisionObject* first = links_[pair.b].source;
  btCollisionObject* second = links_[pair.a].source;
  const int flags = first->getCollisionFlags() | second->getCollisionFlags();
  const bool had_response = first->hasContactResponse() && second->hasContactResponse();
  const auto each_unknown = [&](const auto& call) {
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      btPersistentManifold& manifold = *record.manifolds[i / points_per_manifold];
      if (known[i] == 0) call(manifold.getContactPoint(static_cast<int>(i) % points_per_manifold));
    }
  };
  edited_.insert(edited_.end(), old_.begin(), old_.end());
  store(index, edited_);
  note_count(index);
  record.reviewed = step_;
  if (gContactAddedCallback != nullptr &&
      (flags & btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK) != 0) {
    each_unknown([&](btManifoldPoint& point) { call_contact_added(state_, links_, pair, point); });
  }
  if (was_touching != (record.count > 0)) {
    const auto callback = was_touching ? gContactEndedCallback : gContactStartedCallback;
    if (callback != nullptr) callback(record.manifolds.front().get());
  }
  each_unknown([&](btManifoldPoint& point) {
    if (gContactProcessedCallback != nullptr) gContactProcessedCallback(point, first, second);
    point.m_appliedImpulse = 0;
  });

  load(record, edited_);
  // A callback may also have emptied the manifold, or made a body a sensor.
  const bool is_refused =
      edited_.size() < shown_.size() ||
      (had_response && !(first->hasContactResponse() && second->hasContactResponse()));
  edited_.resize(shown_.size());
  const Review::Verdict verdict =
      is_refused ? Review::Verdict::cancelled : take_edits(state_, contacts, shown_, edited_);
  record.is_cancelled = verdict == Review::Verdict::cancelled;
  return verdict == Review::Verdict::unchanged ? unedited : verdict;
}

void Manifolds::forget(int pair) {
  if (pair >= std::ssize(records_)) return;
  Record& record = records_[pair];
  record.is_cancelled = false;
  record.reviewed = 0;
  if (record.count > 0) {
    Points points;
    load(record, points);
    for (btManifoldPoint& point : points) retire(pair, point, is_paused_);
    store(pair, {});
    if (gContactEndedCallback != nullptr) gContactEndedCallback(record.manifolds.front().get());
  }
  // Another pair may have this index, and as many manifolds, by the time of the next listing.
  if (record.listed > 0) note_count(pair);
}

void Manifolds::refresh_pair(int pair, Points& points, Points& old) {
  Record& record = records_[pair];
  if (record.is_cancelled && record.reviewed == step_) return;
  const auto impacts = std::ranges::equal_range(impacts_, pair, {}, &Impact::pair);
  points.clear();
  show_outcome(state_, state_.pairs[pair], {impacts.begin(), impacts.end()}, points);
  const bool was_touching = record.count > 0;
  if (points.empty() && !was_touching) return;
  const auto has_user_data = [](const std::unique_ptr<btPersistentManifold>& manifold) {
    for (int i = 0; i < manifold->getNumContacts(); ++i) {
      if (manifold->getContactPoint(i).m_userPersistentData != nullptr) return true;
    }
    return false;
  };
  if (std::ranges::any_of(record.manifolds, has_user_data)) {
    std::vector<char> known;
    replace(pair, points, old, false, known);
    for (btManifoldPoint& point : old) retire(pair, point, false);
  }
  store(pair, points);
  if (was_touching == (record.count > 0)) return;
  const auto callback = was_touching ? gContactEndedCallback : gContactStartedCallback;
  if (callback != nullptr) callback(record.manifolds.front().get());
}

void Manifolds::refresh() {
  if (is_paused_ || moved_.all().empty()) return;
  is_paused_ = true;
  records_.resize(state_.pairs.size());
  impacts_.clear();
  for (const Impact& impact : state_.impacts) impacts_.push_back(&impact);
  std::ranges::stable_sort(impacts_, {}, &Impact::pair);
  std::vector<int> pairs;
  for (const int slot : moved_.all()) {
    for (const auto [other, pair] : state_.bodies[slot].pairs) {
      const bool is_empty =
          state_.statuses[pair] == PairStatus::dormant && records_[pair].count == 0;
      if (!is_empty && (!moved_.contains(other) || slot < other)) pairs.push_back(pair);
    }
  }
  moved_.clear();
  constexpr int pairs_per_chunk = 128;
  const int chunk = has_callbacks() ? static_cast<int>(pairs.size()) : pairs_per_chunk;
  state_.workers.chunks(pairs.size(), chunk, [&](int begin, int end) {
    Points points;
    Points old;
    for (int i = begin; i < end; ++i) refresh_pair(pairs[i], points, old);
  });
  for (const int pair : pairs) note_count(pair);
  is_paused_ = false;
}

void Manifolds::list(btManifoldArray& manifolds, int& count) {
  refresh();
  if (recounted_.empty()) return;
  std::erase_if(listing_, [&](const Entry& entry) { return records_[entry.pair].listed < 0; });
  const auto kept = std::ssize(listing_);
  for (const int index : std::exchange(recounted_, {})) {
    Record& record = records_[index];
    record.listed = record.count;
    for (const auto& manifold : std::span(record.manifolds).first(record.count)) {
      const Pair& pair = state_.pairs[index];
      listing_.push_back(
          {{state_.bodies[pair.b].id, state_.bodies[pair.a].id}, index, manifold.get()});
    }
  }
  std::ranges::stable_sort(listing_.begin() + kept, listing_.end(), {}, &Entry::ids);
  std::ranges::inplace_merge(listing_, listing_.begin() + kept, {}, &Entry::ids);

  std::vector<btPersistentManifold*> others;
  for (int i = count; i < manifolds.size(); ++i) others.push_back(manifolds[i]);
  count = static_cast<int>(listing_.size());
  manifolds.resize(0);
  for (const Entry& entry : listing_) manifolds.push_back(entry.manifold);
  for (btPersistentManifold* manifold : others) {
    manifold->m_index1a = manifolds.size();
    manifolds.push_back(manifold);
  }
}

void Manifolds::collect(int pair, btManifoldArray& manifolds) {
  refresh();
  if (pair >= std::ssize(records_)) return;
  const Record& record = records_[pair];
  for (const auto& manifold : std::span(record.manifolds).first(record.count)) {
    manifolds.push_back(manifold.get());
  }
}

}  // namespace impactlab::robust::detail
