#pragma once

#include <span>

#include "impactlab/robust/core/pair.hpp"

namespace impactlab::robust::detail {

/// Contacts that are about to act, for the game to see and change.
struct Review {
  enum class Verdict : char { unchanged, edited, cancelled };

  int pair;
  std::span<Manifold> manifolds;  ///< Only points with an age count.
  Material& material;
  const Pose& a;
  const Pose& b;
  bool is_impact;  ///< Otherwise these are all of the pair's contacts.
};

/// What the engine asks of, and tells, the world that it runs in. Bodies are named by their slots.
/// The const calls come from several threads at once, and all others from the stepping thread.
class Host {
 public:
  virtual ~Host() = default;

  /// Whether the game's groups and masks let two bodies meet.
  virtual bool may_pair(int a, int b) const = 0;
  /// Whether one of them, which has `filters`, ignores the other.
  virtual bool ignores(int a, int b) const = 0;
  /// Whether the game wants to know what a body touches, though nothing is pushed.
  virtual bool watches(int slot) const = 0;
  virtual Material material(int a, int b) const = 0;
  /// Where one of them `has_surface`. The point and the normal are in world axes.
  virtual Surface surface(int a, int b, const Vec3& point, const Vec3& normal) const = 0;

  /// Whether the game's own code lets two bodies become a pair.
  virtual bool accepts(int a, int b) = 0;
  /// Whether it lets a pair touch in this step. Asked only where `State::needs_permit`.
  virtual bool permits(int pair) = 0;
  /// Only while `State::has_reviews`.
  virtual Review::Verdict review(const Review& contacts) = 0;

  virtual void pair_added(int pair) = 0;
  virtual void pair_removed(int pair) = 0;
  virtual void woke(int slot) = 0;
  virtual void fell_asleep(int slot) = 0;
};

}  // namespace impactlab::robust::detail
