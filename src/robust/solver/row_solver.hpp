#pragma once

#include <span>
#include <vector>

#include "impactlab/robust/core/object.hpp"
#include "impactlab/robust/solver/block_cholesky.hpp"

namespace impactlab::robust::detail {

/// One of the two bodies of a contact or joint, at some moment.
struct Side {
  int member = -1;  ///< In the solver, or -1 for a body that nothing can push.
  Pose pose;
  Twist velocity;
};

/// One bounded impulse, and the speed along it that it tries to bring about.
struct Row {
  Twist on_a;  ///< What a unit of the impulse does to each body.
  Twist on_b;
  double target = 0;
  double low = -infinity;
  double high = infinity;
  double impulse = 0;
  /// The row's give, relative to the mass of all members. It shares a load evenly among rows that
  /// say the same thing.
  double compliance = 1e-4;
  bool has_last_word = false;  ///< It holds even where the rows as a whole find no solution.
  double mixing = 0;           ///< Bullet's constraint force mixing.

  /// The speed at which a position error is to be removed. Rows that hold no position have none.
  bool holds_position = false;
  double correction = 0;

  /// For friction: the bounds are `grip` times the impulse of some rows that come before it.
  int first_support = 0;
  int supports = 0;
  double grip = 0;

  int a = -1;
  int b = -1;
  double carried_speed = 0;  ///< From the sides that are not members.
};

/// Solves a small set of rows exactly, whatever the ratio of the masses: Gauss-Seidel finds which
/// rows are at their bounds, and a sparse factorisation then solves for all the others at once.
class RowSolver {
 public:
  struct Member {
    double mass = 0;
    Vec3 linear_root{0};  ///< Square roots of the inverse mass and inertia.
    Mat3 angular_root{0};
    Twist velocity;
  };

  std::vector<Member> members;
  std::vector<Row> rows;

  Row& add_row(const Side& a, const Side& b, const Twist& on_a, const Twist& on_b);

  /// Call once the members and the pairs that rows join are known. Where `direct` is false, or the
  /// system is too dense, Gauss-Seidel works alone.
  void analyse(std::vector<std::pair<int, int>> edges, bool direct, bool has_joints);
  /// Call whenever rows were added or the members' inertia has changed.
  void prepare();

  double speed(const Row& row) const;
  /// Changes the row's impulse and the velocities together.
  void set_impulse(Row& row, double impulse);

  /// The members' velocities must include the rows' impulses so far.
  void solve();

  /// The velocities that would remove the position errors, for moving the members without pushing
  /// them. Empty if there are none to speak of.
  std::vector<Twist> corrections(double least_speed);

 private:
  /// A row in coordinates in which every member has unit mass.
  struct Scaled {
    Vec6 on_a{};
    Vec6 on_b{};
    int a = -1;
    int b = -1;
    double mobility = 0;
    double softness = 0;
    double wanted = 0;  ///< The change of speed.
    double low = 0;
    double high = 0;
    double impulse = 0;
  };

  void run(bool with_friction);
  bool solve_directly(bool with_friction);
  double energy() const;
  void insist();
  double relax(Scaled& row);
  double sweep(bool with_friction);
  bool solve_free_rows(bool with_friction, int& factorisations_left);
  bool sweep_through_joints(bool with_friction);
  void propose();
  void satisfy_free_rows();
  std::vector<double> response_to(const Scaled& row, std::span<const int> others);
  void bound_friction(int index);
  double change_along(const Scaled& row, const std::vector<Vec6>& changes) const;
  double residual(const Scaled& row) const;
  void move_to(Scaled& row, double impulse);

  std::vector<Scaled> scaled_;
  std::vector<Vec6> changes_;
  std::vector<Vec6> direction_;
  std::vector<double> proposal_;
  std::vector<double> saved_;
  std::vector<double> best_;
  std::vector<char> free_;
  std::vector<char> factored_;
  BlockCholesky system_;
  bool direct_ = false;
};

}  // namespace impactlab::robust::detail
