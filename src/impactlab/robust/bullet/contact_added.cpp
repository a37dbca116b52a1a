// Describes a contact to `gContactAddedCallback`.

#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionDispatch/btManifoldResult.h>
#include <BulletCollision/CollisionShapes/btCompoundShape.h>
#include <BulletCollision/CollisionShapes/btTriangleShape.h>

#include <optional>

#include "impactlab/robust/bullet/contact_points.hpp"

namespace impactlab::robust::detail {
namespace {

/// One side of a contact, as Bullet describes it to a callback.
class Wrapper {
 public:
  Wrapper(const State& state, const Link& link, const Body& body, ShapeFeature feature,
          const btVector3& own_point)
      : whole_(nullptr, link.source->getCollisionShape(), link.source,
               link.source->getWorldTransform(), -1, -1),
        place_(link.source->getWorldTransform()) {
    const btCollisionShape* shape = nullptr;
    if (feature.part >= 0) {
      shape = find_triangle(state, *body.collider, feature, own_point);
    } else if (feature.index >= 0) {
      shape = find_child(*whole_.getCollisionShape(), btTransform::getIdentity(), feature.index,
                         own_point);
    }
    if (shape != nullptr)
      part_.emplace(&whole_, shape, link.source, place_, feature.part, feature.index);
  }

  const btCollisionObjectWrapper* get() const { return part_ ? &*part_ : &whole_; }

 private:
  const btCollisionShape* find_triangle(const State& state, const Collider& collider,
                                        ShapeFeature feature, const btVector3& own_point) {
    const double unit = state.settings.length_unit;
    const Aabb region = Aabb{}.joined(from_bullet(own_point, unit)).grown(reported_gap);
    std::vector<Facet> facets;
    collider.find_triangles(region, facets);
    collider.find_pieces(region, [&](int index) {
      const Convex& piece = collider.pieces[index];
      if (piece.feature != feature) return;
      facets.push_back({{piece.vertices[0], piece.vertices[1], piece.vertices[2]}, feature});
    });
    const auto found = std::ranges::find(facets, feature, &Facet::feature);
    if (found == facets.end()) return nullptr;
    const Triangle& corners = found->corners;
    return &triangle_.emplace(to_bullet(corners[0], unit), to_bullet(corners[1], unit),
                              to_bullet(corners[2], unit));
  }

  /// The number is that within the innermost compound, so the point tells nested ones apart.
  const btCollisionShape* find_child(const btCollisionShape& shape, const btTransform& frame,
                                     int index, const btVector3& own_point) {
    if (!shape.isCompound()) return nullptr;
    const auto& compound = static_cast<const btCompoundShape&>(shape);
    const auto is_near = [&](int i) {
      btVector3 center;
      btScalar radius = 0;
      compound.getChildShape(i)->getBoundingSphere(center, radius);
      return (frame * compound.getChildTransform(i))(center).distance(own_point) < 2 * radius;
    };
    if (index < compound.getNumChildShapes() && !compound.getChildShape(index)->isCompound() &&
        is_near(index)) {
      place_ = whole_.getWorldTransform() * frame * compound.getChildTransform(index);
      return compound.getChildShape(index);
    }
    for (int i = 0; i < compound.getNumChildShapes(); ++i) {
      const btCollisionShape* found = find_child(
          *compound.getChildShape(i), frame * compound.getChildTransform(i), index, own_point);
      if (found != nullptr) return found;
    }
    return nullptr;
  }

  btCollisionObjectWrapper whole_;
  btTransform place_;
  std::optional<btTriangleShape> triangle_;
  std::optional<btCollisionObjectWrapper> part_;
};

}  // namespace

void call_contact_added(const State& state, const Links& links, const Pair& pair,
                        btManifoldPoint& point) {
  const Wrapper first(state, links[pair.b], state.bodies[pair.b], {point.m_partId0, point.m_index0},
                      point.m_localPointA);
  const Wrapper second(state, links[pair.a], state.bodies[pair.a],
                       {point.m_partId1, point.m_index1}, point.m_localPointB);
  // Bullet counts a point's steps after this call.
  --point.m_lifeTime;
  gContactAddedCallback(point, first.get(), point.m_partId0, point.m_index0, second.get(),
                        point.m_partId1, point.m_index1);
  ++point.m_lifeTime;
}

}  // namespace impactlab::robust::detail
