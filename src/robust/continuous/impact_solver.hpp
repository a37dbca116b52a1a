#pragma once

#include <deque>

#include "impactlab/robust/collision/contact_finder.hpp"
#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/solver/contact_rows.hpp"

namespace impactlab::robust::detail {

/// What the continuous stage knows about an object within one step.
struct Track {
  Vec3 shift{0};     ///< From the start of the step to its end, as the solver left it.
  double swing = 0;  ///< How far turning moves its surface in that time.
  double half_thickness = 0;
  bool is_dynamic = false;
  bool is_fast = false;
  bool is_crowded = false;  ///< In an explosion, with several others in its way.
  bool is_pinched = false;  ///< Kinematic bodies may overlap it.
  bool is_held = false;     ///< Stays where it is for the rest of the step.
  int version = 0;          ///< Of its path.
  int impacts = 0;
  int idle_impacts = 0;  ///< Those that pushed nothing.
  int stuck_to = -1;
  int member = -1;  ///< In the impact that is being solved.
};

/// Resolves one collision at its own time, together with the joints and the resting contacts of the
/// bodies in it, and gives those bodies new paths for the rest of the step.
class ImpactSolver {
 public:
  ImpactSolver(State& state, std::vector<Track>& tracks);

  /// `a` and `b` are in the order of a Pair. Returns the slots whose paths have changed. Without
  /// `spread`, no other dynamic body takes part unless it is jointed to one that does.
  std::vector<int> resolve(int a, int b, double time, const GapCache& hint, bool spread);

  /// A measure of the time that all calls so far have taken.
  int work() const { return work_; }
  bool is_jointed(int slot) const { return !joints_of_.empty() && !joints_of_[slot].empty(); }

 private:
  struct Member {
    int slot;
    Side side;
    Quat rotation;
  };

  struct Touch {
    int a;
    int b;
    PairMaterial material;
    Manifold manifold;
    ContactRows rows;
    double restitution = 0;
  };

  void enrol(int slot);
  Side side_of(int slot) const;
  std::span<Manifold> find_manifolds(int a, int b, double margin, GapCache cache = {});
  bool add_touches(int a, int b, bool is_the_impact, const GapCache& hint = {});
  void add_neighbours(int member, std::pair<int, int> struck, bool spread);
  void add_rows();
  void find_pinch();
  void solve();
  void bound_energy(const std::vector<double>& speeds_before, const std::vector<double>& safe);
  void record();
  void bring_flush(int a, int b);
  Vec3 acceleration_of(const Member& member, const Twist& velocity) const;

  State& state_;
  std::vector<Track>& tracks_;
  std::vector<std::vector<Joint*>> joints_of_;
  ContactFinder finder_;
  RowSolver solver_;
  double time_ = 0;
  int work_ = 0;
  std::vector<Member> members_;
  std::deque<Touch> touches_;
  std::vector<Joint*> joints_;
  std::vector<JointRows> joint_rows_;
  double pinching_speed_ = -1;  ///< Of the kinematic body, if the members are pinched.
};

/// Keeps a body where it is at `time` for the rest of the step, with the velocity that it has then.
void hold_still(Object& object, double time, double end);

}  // namespace impactlab::robust::detail
