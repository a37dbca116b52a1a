#pragma once

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "impactlab/fracture/mesh.hpp"

namespace impactlab::fracture {

/// A bond, for drawing: a line between two pieces, or from a piece to its anchor.
struct BondStress {
  btVector3 from;  ///< In the asset's frame.
  btVector3 to;
  float ratio = 0;  ///< Its stress over its strength.
};

/// Pieces that hang together, and the one rigid body that they are. A `Destruction` owns it.
class Part {
 public:
  virtual ~Part() = default;

  /// The same object for as long as the part lives, though its shape, mass and frame change when
  /// it loses pieces. While the part is held it is static.
  virtual const std::shared_ptr<btRigidBody>& body() const = 0;

  /// The asset's frame as seen from the body's, which is at the centre of mass.
  virtual const btTransform& asset_in_body() const = 0;
  /// Where to draw `mesh()`.
  btTransform pose() const { return body()->getWorldTransform() * asset_in_body(); }

  /// Whether it has lost nothing yet, so that the game may still draw its own mesh.
  virtual bool is_whole() const = 0;
  /// Its surface, without the faces between bonded pieces. Made anew at each call.
  virtual Mesh mesh() const = 0;

  /// In kg, and the principal moments of inertia; also while it is held.
  virtual double mass() const = 0;
  virtual btVector3 inertia() const = 0;
  virtual int piece_count() const = 0;
  /// Whether a static anchor holds it, directly or through other parts.
  virtual bool held() const = 0;

  /// About how far a point of the world is from the nearest of its pieces; negative inside.
  virtual double distance_to(const btVector3& point) const = 0;

  /// Each loaded bond's stress under the lasting loads, as last worked out.
  virtual std::vector<BondStress> stresses() const = 0;
  /// Changes whenever `stresses()` does.
  virtual std::uint32_t stress_revision() const = 0;
};

}  // namespace impactlab::fracture
