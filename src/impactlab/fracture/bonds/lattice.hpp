#pragma once

#include <map>

#include "impactlab/fracture/bonds/bond.hpp"
#include "impactlab/fracture/mesh.hpp"

class btCollisionObject;
class btCollisionShape;

namespace impactlab::fracture::detail {

class RigidPart;

/// The widest gap that an anchor bridges, in metres.
inline constexpr double anchor_gap = 5e-3;

struct Piece {
  std::shared_ptr<const Cell> cell;
  std::shared_ptr<btCollisionShape> hull;  ///< About its centre; made when first needed.
};

/// Something that pieces are anchored to.
struct Mount {
  btCollisionObject* object = nullptr;
  RigidPart* part = nullptr;  ///< If the object is one.
  /// The frame of the anchored asset, as seen from the object's; or from its asset's, for a part.
  Pose place;
};

struct Bond {
  int a = 0;
  int b = 0;  ///< A piece; or for a foot, which stands on a mount, ~ the mount's index.
  Section section;
  bool broken = false;
  float ratio = 0;  ///< Its stress over its strength, under the lasting loads.
  /// Of a foot: the mount's surface under it.
  std::shared_ptr<const Solid> footing;

  bool is_foot() const { return b < 0; }
  int mount() const { return ~b; }
};

/// Pieces and the bonds between them, in the asset's frame.
struct Lattice {
  std::vector<Piece> pieces;
  std::vector<Bond> bonds;
  std::vector<Mount> mounts;
  double tolerance = 0;  ///< Faces this near lie against each other.

  const Cell& cell(int piece) const { return *pieces[piece].cell; }
  MassProperties mass() const;
  Aabb aabb() const;
};

/// Bonds cells wherever they lie against each other. Groups that touch nowhere are bridged where
/// they are nearest, so the lattice is always in one piece.
Lattice bond_together(const Cells& cells, double tolerance);

/// Adds the feet of a piece on a mount's surface.
void add_feet(Lattice& lattice, int piece, int mount, const std::shared_ptr<const Solid>& footing);

/// The same space in other cells, on the same mounts.
Lattice recut(const Lattice& lattice, const Cells& cells);

/// Replaces pieces by the cells that they were cut into, bonded to each other and to whatever they
/// were bonded to. The first of each takes the piece's index, and the rest go at the end.
void subdivide(Lattice& lattice, const std::map<int, Cells>& cuts);

struct Components {
  std::vector<int> of_piece;
  int count = 0;
};

/// The sets of pieces that unbroken bonds connect.
Components components(const Lattice& lattice);

/// A lattice for each, with no broken bonds and no mounts without a foot.
std::vector<Lattice> partition(Lattice lattice, const Components& components);

/// For each piece, the faces that unbroken bonds to other pieces do not cover.
std::vector<std::vector<const Face*>> exposed_faces(const Lattice& lattice);

void add_to_mesh(const Solid& solid, const Face& face, double unit, Mesh& mesh);

/// Finds pieces by place. It must not outlive a change of the pieces.
class PieceFinder {
 public:
  explicit PieceFinder(const Lattice& lattice);

  struct Found {
    int piece = 0;
    double distance = infinity;
  };
  Found nearest(const Lattice& lattice, const Vec3& point) const;
  /// Those whose boxes come within `margin` of the region.
  std::vector<int> within(const Lattice& lattice, const Aabb& region, double margin) const;

 private:
  int axis_ = 0;
  double longest_ = 0;
  std::vector<std::pair<double, int>> by_low_;
};

}  // namespace impactlab::fracture::detail
