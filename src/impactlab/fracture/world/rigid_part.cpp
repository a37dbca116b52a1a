#include "impactlab/fracture/world/rigid_part.hpp"

#include <BulletCollision/CollisionShapes/btCompoundShape.h>

#include <algorithm>
#include <cmath>

#include "impactlab/fracture/world/shapes.hpp"

namespace impactlab::fracture::detail {
namespace {

/// Pieces collide this much smaller all round, in metres, or they would stay wedged in their holes.
constexpr double piece_inset = 4e-4;

bool is_convex_cell(const std::shared_ptr<const Cell>& cell) {
  return cell->solid.convex;
}

}  // namespace

RigidPart::RigidPart(std::shared_ptr<Breakable> whole)
    : breakable(std::move(whole)), body_(new btRigidBody(0, nullptr, nullptr)) {}

Mesh RigidPart::mesh() const {
  Mesh surface;
  const auto faces = exposed_faces(lattice);
  for (int piece = 0; piece < std::ssize(faces); ++piece) {
    for (const Face* face : faces[piece])
      add_to_mesh(lattice.cell(piece).solid, *face, unit(), surface);
  }
  return surface;
}

double RigidPart::distance_to(const btVector3& point) const {
  return finder().nearest(lattice, place().inverse()(to_si(point, unit()))).distance / unit();
}

std::vector<BondStress> RigidPart::stresses() const {
  std::vector<BondStress> list;
  for (const Bond& bond : lattice.bonds) {
    if (bond.broken || bond.ratio == 0) continue;
    const Vec3& end = bond.is_foot() ? bond.section.center : lattice.cell(bond.b).mass.center;
    list.push_back(
        {to_game(lattice.cell(bond.a).mass.center, unit()), to_game(end, unit()), bond.ratio});
  }
  return list;
}

double RigidPart::thickness_at(int piece) const {
  return std::max(lattice.cell(piece).lengths.z, std::min(breakable->asset->thickness, thinnest_));
}

double RigidPart::hull_excess() const {
  const AssetData& asset = *breakable->asset;
  if (std::ranges::all_of(asset.solids, is_convex_cell)) return 0;
  return 0.2 * std::cbrt(asset.volume / static_cast<double>(asset.lattice.pieces.size()));
}

bool RigidPart::may_break() const {
  return !lattice.bonds.empty() || held_ ||
         (breakable->spare_pieces() > 0 &&
          lattice.cell(0).lengths.x >= 2 * breakable->asset->cutter.min_size);
}

const PieceFinder& RigidPart::finder() const {
  if (!finder_) finder_.emplace(lattice);
  return *finder_;
}

void RigidPart::make_shape(const Pose& principal) {
  // A whole body collides as the few solids that it was cut from.
  const Cells& solids = breakable->asset->solids;
  const bool uncut = is_whole() && std::ranges::all_of(solids, is_convex_cell);
  const double inset = is_whole() ? 0 : piece_inset;
  shapes_.clear();
  if ((uncut ? solids.size() : lattice.pieces.size()) == 1) {
    shapes_.push_back(hull_shape(uncut ? *solids[0] : lattice.cell(0), principal, inset, unit()));
    return;
  }
  std::shared_ptr<btCompoundShape> compound(new btCompoundShape);
  const auto add = [&](const Cell& cell, std::shared_ptr<btCollisionShape> hull) {
    const Pose frame{Mat3(1), cell.mass.center};
    if (!hull) hull = hull_shape(cell, frame, inset, unit());
    compound->addChildShape(to_game(principal.inverse() * frame, unit()), hull.get());
    return shapes_.emplace_back(std::move(hull));
  };
  if (uncut) {
    for (const auto& solid : solids) add(*solid, nullptr);
  } else {
    for (Piece& piece : lattice.pieces) {
      auto hull = add(*piece.cell, piece.hull);
      if (!is_whole()) piece.hull = std::move(hull);
    }
  }
  shapes_.push_back(std::move(compound));
}

void RigidPart::rebuild(const Pose& where, const Twist& motion, bool is_held) {
  forget_pieces();
  held_ = is_held;
  solid_ = lattice.mass();
  const geometry::PrincipalAxes axes = geometry::principal_axes(solid_.inertia);
  const Pose principal{mat3_cast(axes.rotation), solid_.center};
  const Vec3& moments = axes.moments;
  const double spread =
      (moments.x + moments.y + moments.z) / 2 - std::max({moments.x, moments.y, moments.z});
  thinnest_ = std::sqrt(12 * std::max(spread, 0.0) / solid_.volume);
  inertia_ = to_game(moments * breakable->substance.density, unit() * unit());
  asset_in_body_ = to_game(principal.inverse(), unit());
  make_shape(principal);

  btRigidBody& body = *body_;
  body.setCollisionShape(shapes_.back().get());
  body.setMassProps(held_ ? 0 : static_cast<btScalar>(mass()),
                    held_ ? btVector3(0, 0, 0) : inertia_);
  body.setLinearVelocity(to_game(held_ ? Vec3(0) : motion.linear, unit()));
  body.setAngularVelocity(to_game(held_ ? Vec3(0) : motion.angular));
  body.setCenterOfMassTransform(to_game(where * principal, unit()));
  if (body.getMotionState() != nullptr)
    body.getMotionState()->setWorldTransform(body.getWorldTransform());
  body.clearForces();
  body.setActivationState(ACTIVE_TAG);
  body.setDeactivationTime(0);
  ++revision;
}

}  // namespace impactlab::fracture::detail
