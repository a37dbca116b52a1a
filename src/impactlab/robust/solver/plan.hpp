#pragma once

#include "impactlab/robust/core/islands.hpp"
#include "impactlab/robust/solver/pinch.hpp"

namespace impactlab::robust::detail {

/// How an island is to be solved, decided from what it holds.
///
/// Iteration passes a load along one constraint at a time, and needs about as many passes as the
/// ratio of the load to the mass that carries it. It is right for piles and ragdolls, and wrong for
/// whatever is long, closed, or heavily laden. That is solved directly.
struct Plan {
  enum class Method : char {
    iterate,
    check,   ///< Iterate; if that leaves too great an error, start again directly.
    joints,  ///< The same for a heap, but its joints and what loads them are solved directly.
    direct,
  };

  Method method = Method::iterate;
  int passes = 1;                ///< Over the contacts, in each kick.
  bool is_crowded = false;       ///< With too many loose bodies to be solved directly as a whole.
  bool is_still = false;         ///< A heap that barely moves.
  bool has_hard_joints = false;  ///< Not only those of ragdolls.
  bool has_loop = false;         ///< Of joints.
};

/// A body is burdened by one that has over this many times its mass.
inline constexpr double heavy_ratio = 12;

/// A direct solution of up to this many bodies costs little.
inline constexpr int small_island = 6;

/// Whether a body is so thin that the error of iteration could take another right through it.
inline bool is_sheet(const State& state, const Body& body) {
  return 2 * body.collider->half_thickness < state.settings.iteration_tolerance;
}

Plan make_plan(State& state, const Island& island, double time);

/// What the obstacles around an island do to it, at `time`.
Pinch find_pinch(const State& state, const Island& island, double time);

/// Whether the first of two bodies that touch could crush the second.
bool burdens(const State& state, const Body& heavy, const Body& light);

}  // namespace impactlab::robust::detail
