#include "impactlab/sim/obstacles.hpp"

#include <BulletCollision/CollisionShapes/btBvhTriangleMeshShape.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

#include <algorithm>

#include "impactlab/sim/collider.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"

namespace impactlab::sim {
namespace {

btDbvtVolume bounds(const Entity& entity, const btTransform& transform) {
  btVector3 low;
  btVector3 high;
  entity.collider->shape().getAabb(transform, low, high);
  return btDbvtVolume::FromMM(low, high);
}

std::optional<Crossing> cross_solid(const std::vector<geometry::Plane>& planes,
                                    const glm::dvec3& from, const glm::dvec3& to) {
  Crossing crossing;
  double enters = -1;
  double leaves = 2;
  for (const geometry::Plane& plane : planes) {
    const double before = glm::dot(plane.normal, from) - plane.offset;
    const double after = glm::dot(plane.normal, to) - plane.offset;
    if (before > 0 && after > 0) return std::nullopt;
    if (before <= 0 && after <= 0) continue;
    const double share = before / (before - after);
    if (before > 0 && share > enters) {
      enters = share;
      crossing.entry = plane.normal;
    } else if (after > 0 && share < leaves) {
      leaves = share;
      crossing.exit = plane.normal;
    }
  }
  if (enters > leaves) return std::nullopt;
  return crossing;
}

/// The number of places where a path passes through a mesh.
std::size_t count_piercings(const Collider::Mesh& mesh, const btVector3& from,
                            const btVector3& to) {
  struct Collector : btTriangleRaycastCallback {
    using btTriangleRaycastCallback::btTriangleRaycastCallback;
    btScalar reportHit(const btVector3&, btScalar share, int, int) override {
      // A path through an edge hits both of its triangles.
      const auto same = [&](btScalar other) { return std::abs(other - share) < 1e-4F; };
      if (std::ranges::none_of(shares, same)) shares.push_back(share);
      return 1;
    }
    std::vector<btScalar> shares;
  } collector(mesh.pose.invXform(from), mesh.pose.invXform(to));
  const std::array ends{collector.m_from, collector.m_to};
  if (ends[0] == ends[1]) return 0;
  if (mesh.shape->getShapeType() == TRIANGLE_MESH_SHAPE_PROXYTYPE) {
    static_cast<btBvhTriangleMeshShape*>(mesh.shape)->performRaycast(&collector, ends[0], ends[1]);
  } else {
    const btDbvtVolume box = btDbvtVolume::FromPoints(ends.data(), 2);
    mesh.shape->processAllTriangles(&collector, box.Mins(), box.Maxs());
  }
  return collector.shares.size();
}

}  // namespace

void Obstacles::add(const Entity& entity) {
  Leaf& leaf = leaves_[entity.id] = {&entity, nullptr, entity.body->getWorldTransform()};
  leaf.node = tree_.insert(bounds(entity, leaf.transform), &leaf);
}

void Obstacles::remove(const Entity& entity) {
  tree_.remove(leaves_.extract(entity.id).mapped().node);
}

bool Obstacles::update() {
  swept_.clear();
  for (const Entity* entity : activity_.stirring()) {
    if (entity->is_dynamic()) continue;
    Leaf& leaf = leaves_.at(entity->id);
    const btTransform& now = entity->body->getWorldTransform();
    if (now == leaf.transform) continue;
    Merge(bounds(*entity, entity->previous), bounds(*entity, now), swept_.emplace_back());
    tree_.update(leaf.node, swept_.back());
    leaf.transform = now;
  }
  return !swept_.empty();
}

bool Obstacles::may_have_passed(const btVector3& point) const {
  constexpr std::size_t quicker_than_the_tree = 64;
  return swept_.size() > quicker_than_the_tree ||
         std::ranges::any_of(swept_,
                             [&](const btDbvtVolume& box) { return Intersect(box, point); });
}

void Obstacles::near_path(const btVector3& from, const btVector3& to,
                          const std::function<void(const Entity&)>& visit) const {
  const std::array ends{from, to};
  const btDbvtVolume path = btDbvtVolume::FromPoints(ends.data(), 2);
  const auto descend = [&](const auto& self, const btDbvtNode* node) -> void {
    if (node == nullptr || !Intersect(node->volume, path)) return;
    if (node->isleaf()) {
      visit(*static_cast<const Leaf*>(node->data)->entity);
      return;
    }
    self(self, node->childs[0]);
    self(self, node->childs[1]);
  };
  descend(descend, tree_.m_root);
}

bool Obstacles::blocks(const btVector3& from, const btVector3& to, const Entity& ignored) const {
  bool blocked = false;
  near_path(from, to, [&](const Entity& obstacle) {
    if (blocked || &obstacle == &ignored ||
        !filter_of(obstacle).meets(ignored.source->filter.bits()))
      return;
    const btVector3 start = obstacle.body->getWorldTransform().invXform(from);
    const btVector3 end = obstacle.body->getWorldTransform().invXform(to);
    for (const auto& planes : obstacle.collider->solids()) {
      const std::optional<Crossing> crossing = cross_solid(planes, to_glm(start), to_glm(end));
      blocked = blocked || (crossing && crossing->entry);
    }
    for (const Collider::Mesh& mesh : obstacle.collider->meshes()) {
      blocked = blocked || count_piercings(mesh, start, end) > 0;
    }
  });
  return blocked;
}

void Obstacles::follow(const btVector3& from, const btVector3& to,
                       const std::function<void(const Entity&, const Crossing&)>& report) const {
  near_path(from, to, [&](const Entity& obstacle) {
    const btVector3 start = obstacle.previous.invXform(from);
    const btVector3 end = obstacle.body->getWorldTransform().invXform(to);
    for (const auto& planes : obstacle.collider->solids()) {
      if (const auto crossing = cross_solid(planes, to_glm(start), to_glm(end)))
        report(obstacle, *crossing);
    }
    for (const Collider::Mesh& mesh : obstacle.collider->meshes()) {
      // An even count is a path that only cut the corner of a ridge.
      if (count_piercings(mesh, start, end) % 2 == 0) continue;
      const glm::dvec3 direction = glm::normalize(to_glm(end - start));
      report(obstacle, {-direction, direction});
    }
  });
}

}  // namespace impactlab::sim
