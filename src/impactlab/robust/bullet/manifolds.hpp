#pragma once

#include <BulletCollision/BroadphaseCollision/btCollisionAlgorithm.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include "impactlab/robust/bullet/contact_points.hpp"
#include "impactlab/robust/bullet/materials.hpp"

namespace impactlab::robust::detail {

/// Shows the pairs' contacts as Bullet's manifolds, and calls its contact callbacks. While none of
/// those is set, a manifold is filled only when the game asks for it.
class Manifolds {
 public:
  Manifolds(State& state, const Links& links, const Materials& materials)
      : state_(state), links_(links), materials_(materials) {}

  static bool has_callbacks();

  /// Until `resume`, the engine's contacts are not fit to be shown.
  void pause();
  /// Notes that the active bodies' contacts have changed.
  void resume();
  void begin_step() { ++step_; }

  Review::Verdict review(const Review& contacts);
  /// Call before a pair is removed.
  void forget(int pair);

  /// Brings the manifolds up to date.
  void refresh();
  /// Replaces the first `count` of a list with all that have points, in the order of their bodies'
  /// ids. Does nothing if they are the same.
  void list(btManifoldArray& manifolds, int& count);
  void collect(int pair, btManifoldArray& manifolds);

 private:
  /// A pair's points, four to a manifold. The first one is what starts and ends.
  struct Record {
    std::vector<std::unique_ptr<btPersistentManifold>> manifolds;
    int count = 0;               ///< Of those in use.
    int listed = 0;              ///< That count, as `listing_` knows it.
    std::uint64_t reviewed = 0;  ///< In which step.
    bool is_cancelled = false;   ///< By the game in that step, so its points stay as it saw them.
  };

  struct Entry {
    std::pair<std::uint64_t, std::uint64_t> ids;
    int pair;
    btPersistentManifold* manifold;
  };

  static void load(const Record& record, Points& points);
  void store(int pair, const Points& points);
  void retire(int pair, btManifoldPoint& point, bool may_be_processed) const;
  void replace(int pair, Points& points, Points& old, bool is_review, std::vector<char>& known);
  void refresh_pair(int pair, Points& points, Points& old);
  void note_count(int pair);

  State& state_;
  const Links& links_;
  const Materials& materials_;
  std::vector<Record> records_;  ///< By pair.
  MovedSlots moved_;
  std::vector<const Impact*> impacts_;  ///< By pair, while refreshing.
  std::vector<Entry> listing_;
  std::vector<int> recounted_;  ///< Pairs whose entries there are out of date.
  std::uint64_t step_ = 1;
  bool is_paused_ = false;
  Points shown_;
  Points edited_;
  Points old_;
};

}  // namespace impactlab::robust::detail
