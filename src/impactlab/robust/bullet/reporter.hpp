#pragma once

#include <mutex>
#include <set>
#include <vector>

#include "impactlab/robust/diagnostics.hpp"

namespace impactlab::robust::detail {

/// What the world cannot do as Bullet's own would.
enum class Concern : char {
  soft_body,
  multibody,
  distance_field,
  rolling_direction,
  not_finite,
  own_solver,
  own_broadphase,
  own_algorithm,
  global_cfm,
  skipped_stage,
};

/// Tells the game of each concern once.
class Reporter {
 public:
  void set_hook(DiagnosticsHook hook) { hook_ = std::move(hook); }

  /// From any thread.
  void note(Concern concern, const btCollisionObject* object = nullptr);
  /// Calls the hook for what has been noted.
  void report();

 private:
  DiagnosticsHook hook_ = print_diagnostic;
  std::mutex mutex_;
  std::set<Concern> noted_;
  std::vector<Diagnostic> unreported_;
};

}  // namespace impactlab::robust::detail
