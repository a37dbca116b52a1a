#pragma once

#include "impactlab/robust/joints/joint_rows.hpp"
#include "impactlab/robust/kernels/kernels.hpp"
#include "impactlab/robust/solver/solver_bodies.hpp"

namespace impactlab::robust::detail {

/// The joints of an island of ragdolls, iterated eight at a time.
class LimbBatches {
 public:
  /// Whether a batch can stand for this joint.
  static bool can_take(const State& state, const Joint& joint);

  /// `duration` is that of the first kick.
  void load(const State& state, const SolverBodies& bodies, std::span<const JointEnds> joints,
            double duration);
  /// See `Kernels::limbs`.
  double run(Pass pass, const State& state, SolverBodies& bodies, const Kick& kick);
  /// As `IslandRows::advance`.
  bool advance(const State& state, SolverBodies& bodies);
  void store(const SolverBodies& bodies, const Kick& last) const;

  /// A limb's orientation as of the last `advance`.
  Quat rotation_of(int index) const;

 private:
  void fill_lane(const State& state, const JointEnds& ends, double duration, LimbBatch& batch,
                 int lane) const;

  std::vector<LimbBatch> batches_;
  std::vector<std::array<Joint*, lane_count>> sources_;
  std::vector<PackedLimb> limbs_;  ///< By index.
  std::vector<LaneIndices> groups_;
  bool lies_ = false;
};

}  // namespace impactlab::robust::detail
