#pragma once

#include <BulletDynamics/ConstraintSolver/btFixedConstraint.h>

#include <optional>

#include "impactlab/fracture/cut/asset_data.hpp"
#include "impactlab/fracture/part.hpp"
#include "impactlab/fracture/world/units.hpp"

namespace impactlab::fracture::detail {

class Structure;

/// What the parts of one added asset share.
struct Breakable {
  std::shared_ptr<const AssetData> asset;
  Substance substance;
  geometry::Random random;
  int pieces = 0;
  bool is_whole = true;
  bool is_recut = false;

  int spare_pieces() const { return asset->max_pieces - pieces; }
};

/// Where one object presses on a part from one side, or a joint pulls. In the asset's frame.
struct Patch {
  const void* source = nullptr;
  Vec3 normal{0};  ///< Into the part; zero for a joint.
  Aabb region;     ///< Around its points.
  Wrench load;
  Aabb on_source;  ///< Around the same points, in the frame of the object's body.
};

/// Holds a part to a mount that moves, or a moving mount to a part.
struct Weld {
  int mount = 0;
  std::unique_ptr<btFixedConstraint> joint;
  std::unique_ptr<btJointFeedback> feedback;
};

class RigidPart final : public Part {
 public:
  explicit RigidPart(std::shared_ptr<Breakable> whole);

  const std::shared_ptr<btRigidBody>& body() const override { return body_; }
  const btTransform& asset_in_body() const override { return asset_in_body_; }
  bool is_whole() const override { return breakable->is_whole; }
  Mesh mesh() const override;
  double mass() const override { return solid_.volume * breakable->substance.density; }
  btVector3 inertia() const override { return inertia_; }
  int piece_count() const override { return static_cast<int>(lattice.pieces.size()); }
  bool held() const override { return held_; }
  double distance_to(const btVector3& point) const override;
  std::vector<BondStress> stresses() const override;
  std::uint32_t stress_revision() const override { return revision; }

  double unit() const { return breakable->asset->unit; }
  /// The asset's frame in the world.
  Pose place() const {
    return to_si(body_->getWorldTransform(), unit()) * to_si(asset_in_body_, unit());
  }
  const Vec3& center() const { return solid_.center; }
  /// The side of a cube of its volume.
  double size() const { return std::cbrt(solid_.volume); }
  /// The stress that breaks a piece within.
  double piece_tension() const {
    return weakest_tension(breakable->substance) * breakable->substance.piece_strength;
  }
  /// The thickness that a hit on a piece has to break through.
  double thickness_at(int piece) const;
  /// About how far its hulls stand outside its surface.
  double hull_excess() const;
  /// Whether it is more than one piece, is anchored, or could be split.
  bool may_break() const;

  const PieceFinder& finder() const;
  /// Call it after changing the lattice's pieces.
  void forget_pieces() { finder_.reset(); }

  /// Gives the body, which must be in no world, the lattice's shape and mass. `motion` is that of
  /// the centre of mass, in the world.
  void rebuild(const Pose& where, const Twist& motion, bool is_held);

  std::shared_ptr<Breakable> breakable;
  Lattice lattice;
  std::shared_ptr<Structure> structure;
  int member = 0;  ///< Its number in the structure.
  int group = 0;   ///< The collision filter while it is not held.
  int mask = 0;
  std::vector<Weld> welds;
  std::vector<Patch> touches;  ///< The impulses of the last step.
  std::vector<Patch> pressed;  ///< Those since the lasting loads were last judged.
  std::uint32_t revision = 0;
  double age = 0;  ///< Since it came off, in seconds.
  /// What passes through it for a moment longer, in seconds.
  std::vector<std::pair<const btCollisionObject*, double>> passing;

 private:
  void make_shape(const Pose& principal);

  std::shared_ptr<btRigidBody> body_;
  std::vector<std::shared_ptr<btCollisionShape>> shapes_;  ///< The body's is the last.
  btTransform asset_in_body_ = btTransform::getIdentity();
  MassProperties solid_;
  btVector3 inertia_{0, 0, 0};
  double thinnest_ = 0;
  bool held_ = false;
  mutable std::optional<PieceFinder> finder_;
};

}  // namespace impactlab::fracture::detail
