#pragma once

#include <LinearMath/btTransform.h>

#include "impactlab/fracture/mesh.hpp"
#include "impactlab/frame/body.hpp"
#include "impactlab/geometry/mending.hpp"

namespace impactlab::sim {

/// The model of some of a bonded body's pieces, in a frame of its own within the asset's.
std::shared_ptr<const frame::Model> part_model(const fracture::Mesh& mesh,
                                               const btTransform& frame_in_asset);

/// Carries the materials, texture coordinates, colours and normals of a bonded mesh over to its
/// parts. Each of their outer faces lies on one known triangle, so nothing is searched for or cut.
class PartPainter {
 public:
  /// `surface` is what the asset was cut from, and `whole` how that is drawn.
  PartPainter(const geometry::MendedMesh& surface, std::shared_ptr<const frame::Model> whole);

  /// `plain` is the `part_model` of the same mesh and frame. Caps count as inner faces, but the
  /// backs of sheets, which would flicker through their fronts, are left out.
  std::shared_ptr<const frame::Model> paint(const frame::Model& plain, const fracture::Mesh& mesh,
                                            const btTransform& frame_in_asset) const;

 private:
  struct Source {
    std::uint32_t first_index = 0;
    std::size_t section = 0;
  };

  std::shared_ptr<const frame::Model> whole_;
  std::vector<Source> sources_;  ///< The drawn triangle for each of the surface's, up to its caps.
  int first_back_;
};

}  // namespace impactlab::sim
