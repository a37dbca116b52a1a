#pragma once

#include <span>

#include "impactlab/robust/solver/substeps.hpp"

namespace impactlab::robust::detail {

/// The bulk of the contacts. They are coloured so that no two of a colour share a body that can be
/// pushed; each colour can then be solved in any order, across lanes and threads.
class BatchedContacts {
 public:
  /// Takes the contacts that are in no group.
  void load(State& state, std::span<Contact> contacts, const Substeps& substeps);
  int size() const { return static_cast<int>(sources_.size()); }
  void run(Pass pass, State& state, Substeps& substeps);
  /// Copies the impulses back to the manifolds.
  void store(State& state, const Substeps& substeps);

 private:
  struct Color {
    int first;
    int count;
    bool is_serial;
  };

  /// A body's inverse mass and inertia, as the batches want them.
  struct Mobility {
    glm::vec3 linear{0};
    glm::mat3 angular{0};
  };

  void arrange(const State& state, std::span<Contact> contacts);
  void prefetch_manifolds(int batch) const;
  void fill_lane(const State& state, const Contact& contact, float substep, Batch& batch,
                 int lane) const;

  std::vector<Batch> batches_;  ///< Never shrinks: clearing it would cost as much as a pass.
  std::vector<std::array<Contact*, lane_count>> sources_;
  std::vector<Color> colors_;
  std::vector<Mobility> mobilities_;
};

}  // namespace impactlab::robust::detail
