#pragma once

#include "impactlab/robust/joints/joint_rows.hpp"
#include "impactlab/robust/solver/contact_rows.hpp"
#include "impactlab/robust/solver/direct_solver.hpp"
#include "impactlab/robust/solver/plan.hpp"
#include "impactlab/robust/solver/solver_bodies.hpp"

namespace impactlab::robust::detail {

/// The part of an island that is solved as rows in double precision: its joints, and the contacts
/// that are solved directly. It shares the bodies' velocities with the batches.
class IslandRows {
 public:
  /// Marks the contacts that it takes.
  void load(State& state, SolverBodies& bodies, const Island& island, std::span<Contact> contacts,
            std::span<const JointEnds> joints, const Plan& plan);
  bool is_direct() const { return is_direct_; }

  /// Renews the joints' rows. Call before the kick's forces are added to the velocities.
  void prepare(const Kick& kick);
  void warm_start(const Kick& kick);
  /// Returns the greatest error of speed that it met, or left if it solves directly.
  double solve(const Kick& kick, bool is_first_pass);
  void finish(const Kick& kick);
  /// Moves the jointed bodies through a substep. Returns whether the slice, which has lasted
  /// for `elapsed`, should end, because bodies have turned too far for their contacts and paths.
  bool advance(double elapsed);
  /// Whether it has joints, or contacts by which bodies may hang.
  bool is_articulated() const { return is_articulated_; }

  /// The widest that a joint has opened since the start.
  double joint_drift() const { return joint_drift_; }
  /// Removes the rows' errors by moving the bodies. `moved` are the displacements that the rows
  /// were last made for.
  void project(std::span<const PackedTwist> moved, double time);

  /// Copies the forces to the manifolds and joints.
  void store(const Kick& last);
  /// Of a jointed body.
  const BodyState& state_of(int index) const { return parts_[index].state; }

 private:
  struct Part {
    BodyState state;  ///< Kept up to date for bodies with joints.
    Inertia inertia;
    Vec3 stiffness{0};     ///< Geometric, as last applied.
    double frequency = 0;  ///< The highest at which that has made it swing, in rad/s.
    double speed = 0;      ///< At the start.
    double turn = 0;
    int joints = 0;
    bool is_member = false;
    bool can_hook = false;  ///< It is not convex, so a contact can pull at it.
    bool is_hooked = false;
  };

  struct DirectContact {
    Contact* contact;
    ContactRows rows;
    double slop;
    bool yields;  ///< It is with a kinematic body that pinches.
    Vec3 drift;   ///< Its `carried_velocity` at the start.
    std::array<double, 4> impulses{};
  };

  void add_contacts(std::span<Contact> contacts);
  void enrol(int index);
  void read_velocities();
  void write_velocities();
  const BodyState& joint_side(int index, int slot) const;
  void add_joints(const Kick& kick);
  void aim_joints(const Kick& kick);
  void aim_contacts(const Kick& kick);
  void find_stiffness(double duration);
  void set_inertia(int index, const Vec3& stiffness);
  void apply_stiffness(double duration);
  void solve_stiffly(double duration);
  void rub_limbs(double duration);
  void solve_directly(const Kick& kick);
  double greatest_error(double time, bool forgives);
  void displace(int index, const Twist& shift);
  bool project_once(double time);

  State* state_ = nullptr;
  SolverBodies* bodies_ = nullptr;
  ConstraintSystem system_;
  DirectSolver direct_;
  std::vector<Part> parts_;   ///< By index.
  std::vector<int> members_;  ///< The indices that have rows.
  std::vector<JointRows> joints_;
  std::vector<DirectContact> contacts_;
  std::vector<Vec3> stiffness_;
  std::vector<double> first_errors_;
  std::size_t contact_constraints_ = 0;
  Pinch pinch_;
  double total_mass_ = 0;
  double joint_drift_ = 0;
  double miss_ = 0;
  bool is_direct_ = false;
  bool is_articulated_ = false;
  bool is_pinched_ = false;
  bool lies_ = false;  ///< On something, and hangs from nothing.
  bool has_loop_ = false;
};

}  // namespace impactlab::robust::detail
