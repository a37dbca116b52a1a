#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// Asks the Bullet world as a game would, broadphase and all, so that its faults show.
class Rays : public Behaviour {
 public:
  explicit Rays(const World& world) : world_(world) {}

  void report(frame::Frame& frame) const override {
    for (const scene::Ray& probe : world_.scene.rays) {
      frame::Ray& ray = frame.rays.emplace_back(frame::Ray{probe.name, probe.from, probe.to});
      const btVector3 from = to_bullet(probe.from);
      const btVector3 to = to_bullet(probe.to);
      if (from.distance2(to) == 0) continue;
      btCollisionWorld::ClosestRayResultCallback nearest(from, to);
      nearest.m_collisionFilterGroup = probe.filter.bits().group;
      nearest.m_collisionFilterMask = probe.filter.bits().mask;
      world_.bullet().rayTest(from, to, nearest);
      if (!nearest.hasHit()) continue;
      ray.to = to_glm(nearest.m_hitPointWorld);
      ray.body = entity_of(*nearest.m_collisionObject).id;
    }
  }

 private:
  const World& world_;
};

}  // namespace

std::unique_ptr<Behaviour> make_rays(World& world) {
  return std::make_unique<Rays>(world);
}

}  // namespace impactlab::sim
