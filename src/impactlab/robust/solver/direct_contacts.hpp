#pragma once

#include "impactlab/robust/joints/joint_rows.hpp"
#include "impactlab/robust/solver/direct_solver.hpp"
#include "impactlab/robust/solver/plan.hpp"
#include "impactlab/robust/solver/solver_bodies.hpp"

namespace impactlab::robust::detail {

/// Marks as many of an island's contacts as can be solved directly, together with its joints, and
/// has `solver` analyse them. The others are left to the batches. False if not even the joints can
/// be.
bool choose_direct_contacts(const State& state, const SolverBodies& bodies, const Plan& plan,
                            std::span<Contact> contacts, std::span<const JointRows> joints,
                            const ConstraintSystem& system, DirectSolver& solver);

}  // namespace impactlab::robust::detail
