#pragma once

#include "impactlab/robust/solver/batched_contacts.hpp"

namespace impactlab::robust::detail {

/// Moves every awake body through a step under its forces, contacts and joints. Each gets its state
/// at the end of the step, and the path that led there.
class Solver {
 public:
  void run(State& state);

 private:
  /// A body with contacts or joints, and what each substep does to its velocity.
  struct Constrained {
    PackedTwist kick;
    PackedTwist damping;
    int slot;
  };

  void collect(State& state);
  std::vector<Vec3> find_support(State& state) const;

  Substeps substeps_;
  std::vector<Contact> contacts_;
  std::vector<Constrained> constrained_;
  std::vector<int> flying_;
  BatchedContacts batches_;
};

}  // namespace impactlab::robust::detail
