#pragma once

#include <span>

#include "impactlab/robust/solver/contact_rows.hpp"
#include "impactlab/robust/solver/squeeze.hpp"
#include "impactlab/robust/solver/substeps.hpp"

namespace impactlab::robust::detail {

/// Joints, and contacts of towers and of jointed or squeezed bodies, that hang together. They are
/// solved exactly in each substep, between the passes over the batches.
class Group {
 public:
  /// Sets `in_group` on the contacts that it takes.
  static std::vector<Group> form(State& state, std::span<Contact> contacts,
                                 std::span<const Squeeze> squeezes, const Substeps& substeps);

  /// Renews the joints' rows for the substep that starts at `time`, and applies the last impulses
  /// again. Groups must take turns, since Bullet's constraints read their bodies.
  void warm_start(const State& state, Substeps& substeps, double time);
  void solve(const State& state, Substeps& substeps);
  /// Moves the jointed bodies, whose rows depend on their poses, through the substep.
  void advance(const State& state, Substeps& substeps);
  /// Copies the contacts' forces back to the manifolds.
  void finish(const Substeps& substeps);

  /// Calls `visit(slot, position, rotation)` for each jointed body.
  template <class Visit>
  void each_jointed(const Visit& visit) const {
    for (const Body& body : bodies_) {
      if (body.is_jointed) visit(body.slot, body.position, body.rotation);
    }
  }

 private:
  struct Body {
    int slot = 0;
    bool is_jointed = false;
    Vec3 position{0};
    Quat rotation{1, 0, 0, 0};
    Inertia inertia;
    Twist correction;
    double speed = 0;  ///< At the start of the step.
  };

  struct GroupContact {
    Contact* contact;
    ContactRows rows;
    double slop = 0;  ///< An overlap that is left alone.
  };

  struct GroupJoint {
    Joint* joint;
    int a;
    int b;
  };

  void add_contacts(const State& state, const Substeps& substeps, std::span<const int> members);
  Side joint_side(const State& state, int slot, int member, const btRigidBody& body, double time,
                  double substep) const;
  void stiffen(const State& state, double substep);
  void aim_contacts(const Substeps& substeps);
  void correct_positions(double substep);

  RowSolver solver_;
  std::vector<Body> bodies_;
  std::vector<GroupContact> contacts_;
  std::vector<GroupJoint> joints_;
  std::vector<JointRows> joint_rows_;
  std::size_t contact_row_count_ = 0;
  bool has_loop_ = false;
  bool is_pinched_ = false;  ///< Between a kinematic body and something that does not give way.
  double kinematic_speed_ = 0;
  double curving_speed_ = 0;  ///< How fast straight motion leaves the joints' arcs.
};

}  // namespace impactlab::robust::detail
