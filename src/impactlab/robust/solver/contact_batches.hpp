#pragma once

#include <span>

#include "impactlab/robust/kernels/contact_batch.hpp"
#include "impactlab/robust/solver/solver_bodies.hpp"

namespace impactlab::robust::detail {

/// The bulk of the contacts. They are coloured so that no two of a colour share a body that can be
/// pushed; each colour can then be solved in any order, across lanes and threads.
class ContactBatches {
 public:
  /// Takes the contacts that are not solved directly. `duration` is that of the first kick.
  void load(State& state, const SolverBodies& bodies, std::span<Contact> contacts, double duration);
  int size() const { return static_cast<int>(sources_.size()); }
  void run(Pass pass, State& state, SolverBodies& bodies, const Kick& kick);
  /// Copies the impulses back to the manifolds.
  void store(State& state, const SolverBodies& bodies, const Kick& last);

 private:
  struct Color {
    int first;
    int count;
    bool is_serial;
  };

  /// A body's inverse mass and inertia, as the batches want them.
  struct InverseMass {
    glm::vec3 linear{0};
    glm::mat3 angular{0};
  };

  void arrange(const SolverBodies& bodies, std::span<Contact> contacts);
  void prefetch_manifolds(int batch) const;
  void fill_lane(const State& state, const SolverBodies& bodies, const Contact& contact,
                 float duration, ContactBatch& batch, int lane) const;

  std::vector<ContactBatch> batches_;  ///< Never shrinks: clearing it would cost as much as a pass.
  std::vector<std::array<Contact*, lane_count>> sources_;
  std::vector<Color> colors_;
  std::vector<InverseMass> inverse_masses_;
};

}  // namespace impactlab::robust::detail
