#pragma once

#include "impactlab/robust/core/pair.hpp"

namespace impactlab::robust::detail {

/// What the engine asks of, and tells, the world that it runs in. Bodies are named by their slots.
/// The const calls come from several threads at once.
class Host {
 public:
  virtual ~Host() = default;

  /// Whether the game's groups and masks let two bodies meet.
  virtual bool may_pair(int a, int b) const = 0;
  /// Whether one of them, which has `filters`, ignores the other.
  virtual bool ignores(int a, int b) const = 0;
  /// Whether the game wants to know what a body overlaps, though nothing is pushed.
  virtual bool watches(int slot) const = 0;
  virtual Material material(int a, int b) const = 0;

  virtual void pair_added(int a, int b) = 0;
  virtual void pair_removed(int a, int b) = 0;
  virtual void woke(int slot) = 0;
  virtual void fell_asleep(int slot) = 0;
};

}  // namespace impactlab::robust::detail
