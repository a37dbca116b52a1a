#pragma once

#include <deque>

#include "impactlab/robust/collision/contact_finder.hpp"
#include "impactlab/robust/continuous/track.hpp"
#include "impactlab/robust/joints/joint_rows.hpp"
#include "impactlab/robust/solver/contact_rows.hpp"
#include "impactlab/robust/solver/direct_solver.hpp"
#include "impactlab/robust/solver/pinch.hpp"

namespace impactlab::robust::detail {

/// Resolves one collision at its own time, together with the joints and the resting contacts of the
/// bodies in it, and gives those bodies new paths. A jointed body's is short, and ends where its
/// island is to be solved again.
class ImpactSolver {
 public:
  ImpactSolver(State& state, std::vector<Track>& tracks) : state_(state), tracks_(tracks) {}

  /// `a` and `b` are in the order of a Pair. Returns the slots whose paths have changed. Without
  /// `spread`, no other dynamic body takes part unless it is jointed to one that does.
  std::vector<int> resolve(int a, int b, double time, const SeparationCache& hint, bool spread);

  /// Whether the game refused the last call's impact, so that the bodies pass through each other.
  bool was_vetoed() const { return was_vetoed_; }

  /// What the last call cost, in searches for a time of impact.
  int work() const { return work_; }

 private:
  /// A slighter change of speed counts as none.
  static constexpr double least_speed = 1e-5;

  /// Has the same index in the system.
  struct Member {
    int slot;
    BodyState state;
  };

  struct Touch {
    int pair;
    int a;
    int b;
    Material material;
    Manifold manifold;
    ContactRows rows;
    double restitution = 0;
  };

  int enrol(int slot);
  Side side_of(int slot);
  std::span<Manifold> find_manifolds(int a, int b, double margin, SeparationCache cache = {});
  int admit(int a, int b);
  Pose pose_of(int slot) const;
  bool add_touches(int a, int b, bool is_the_impact, const SeparationCache& hint = {});
  const std::vector<int>& neighbours_of(int member, double margin);
  void add_neighbours(int member, std::pair<int, int> struck, bool spread);
  void add_rows();
  void find_pinch();
  void solve_rows();
  void bound_energy(const std::vector<double>& speeds_before, const std::vector<double>& safe);
  void solve();
  void record();
  void bring_flush(int a, int b);
  Vec3 acceleration_of(const Member& member, const Twist& velocity) const;
  double end_of_jointed_paths() const;
  double change_of(std::size_t index) const;
  bool do_joints_shrug() const;
  std::vector<int> give_paths(int a, int b);

  State& state_;
  std::vector<Track>& tracks_;
  ContactFinder finder_;
  ConstraintSystem system_;
  DirectSolver direct_;
  double time_ = 0;
  double total_mass_ = 0;
  int dynamic_members_ = 0;
  int work_ = 0;
  std::deque<Member> members_;
  std::deque<Touch> touches_;
  std::vector<JointRows> joints_;
  std::vector<int> neighbours_;
  Pinch pinch_;
  bool is_pinched_ = false;
  bool was_vetoed_ = false;
};

/// Keeps a body where it is at `time` until `end`, with the velocity that it has then.
void hold_still(Body& body, double time, double end);

}  // namespace impactlab::robust::detail
