#include "impactlab/robust/bullet/reporter.hpp"

#include <array>
#include <utility>

namespace impactlab::robust::detail {
namespace {

/// In the order of `Concern`.
constexpr auto diagnostics = std::to_array<Diagnostic>({
    {"soft_body", "a soft body is not simulated, and nothing collides with it"},
    {"multibody", "a multibody is not simulated; its links are obstacles that stand still"},
    {"distance_field", "nothing collides with a btSdfCollisionShape; use a triangle mesh"},
    {"rolling_direction",
     "CF_ANISOTROPIC_ROLLING_FRICTION is not read; rolling friction acts about both axes"},
    {"not_finite",
     "an object's pose, velocity, force or mass has overflowed, so it was set to "
     "DISABLE_SIMULATION"},
    {"own_solver", "the solver given to setConstraintSolver is not used"},
    {"own_broadphase",
     "the broadphase given to setBroadphase is not kept up to date, so queries and ghost objects "
     "will be wrong"},
    {"own_algorithm",
     "an algorithm given to registerCollisionCreateFunc serves contact tests, but not the step"},
    {"global_cfm", "m_globalCfm is not read; set the CFM of each joint that should give"},
    {"skipped_stage",
     "an override of solveConstraints or integrateTransforms did not call the base class's, which "
     "was run anyway"},
});

}  // namespace

void Reporter::note(Concern concern, const btCollisionObject* object) {
  const std::scoped_lock lock(mutex_);
  if (!noted_.insert(concern).second) return;
  unreported_.emplace_back(diagnostics.at(static_cast<std::size_t>(concern))).object = object;
}

void Reporter::report() {
  for (const Diagnostic& diagnostic : std::exchange(unreported_, {})) {
    if (hook_) hook_(diagnostic);
  }
}

}  // namespace impactlab::robust::detail
