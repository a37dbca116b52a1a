#pragma once

#include "impactlab/robust/solver/contact_batches.hpp"
#include "impactlab/robust/solver/island_rows.hpp"
#include "impactlab/robust/solver/limb_batches.hpp"

namespace impactlab::robust::detail {

/// Takes islands through a slice: the time for which one look at their contacts serves. That is the
/// rest of the step, unless jointed or hooked bodies turn too far in it.
class IslandSolver {
 public:
  /// Several islands are solved together, to fill the lanes of the batches, only if they have no
  /// joints and `plan` is to iterate. The slice starts at `from`, where the bodies are, and is
  /// no shorter than `shortest` unless the step ends first. The bodies' paths say where it ended.
  void solve(State& state, std::span<const Island> islands, const Plan& plan, double from,
             double shortest);

 private:
  void load(std::span<const Island> islands);
  int index_of(int slot);
  int choose_substeps(double duration, double shortest) const;
  void load_velocities(double duration);
  void kick(const Kick& kick, const Plan& plan);
  Kick run_substeps(const Plan& plan, int count, double shortest);
  bool has_sunk(bool is_crowded) const;
  void find_support();
  bool separate(const Kick& last, const Plan& plan);
  void store(const Kick& last);

  State* state_ = nullptr;
  SolverBodies bodies_;
  std::vector<Contact> contacts_;
  std::vector<JointEnds> joints_;
  std::vector<float> loads_;  ///< By index: the sum of the steady forces at its contacts.
  std::vector<PackedTwist> accelerations_;
  std::vector<PackedTwist> dampings_;
  ContactBatches batches_;
  IslandRows rows_;
  LimbBatches limbs_;
  std::vector<PackedTwist> unprojected_;  ///< The displacements as the substeps left them.
  bool has_limbs_ = false;                ///< In batches.
  bool has_rows_ = false;
  bool fell_short_ = false;  ///< Of what the plan asked for, because of a budget.
};

}  // namespace impactlab::robust::detail
