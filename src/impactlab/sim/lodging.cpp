#include "impactlab/sim/lodging.hpp"

#include <glm/matrix.hpp>

#include <algorithm>
#include <limits>
#include <utility>

#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

// In double precision, so that a round in a body that keeps still stays where its hit was.

glm::dmat3 host_axes(const Entity& host) {
  const btMatrix3x3 basis = host.pose().getBasis();
  return {to_glm(basis.getColumn(0)), to_glm(basis.getColumn(1)), to_glm(basis.getColumn(2))};
}

glm::dvec3 out_of_host(const Entity& host, const glm::dvec3& local) {
  return to_glm(host.pose().getOrigin()) + host_axes(host) * local;
}

glm::dvec3 into_host(const Entity& host, const glm::dvec3& point) {
  return glm::inverse(host_axes(host)) * (point - to_glm(host.pose().getOrigin()));
}

/// The newest splinters of a body are those that it has just become.
const Entity* nearest_splinter(const World& world, const scene::Body* source,
                               const glm::dvec3& point) {
  const Entity* nearest = nullptr;
  double least = std::numeric_limits<double>::infinity();
  for (const auto& entity : world.entities()) {
    if (entity->source != source || !entity->info->splinter ||
        entity->created_at != world.clock.time())
      continue;
    const double distance = glm::distance(to_glm(entity->body->getCenterOfMassPosition()), point);
    if (distance >= least) continue;
    least = distance;
    nearest = entity.get();
  }
  return nearest;
}

}  // namespace

Lodgings::Lodgings(World& world) : world_(world) {
  world_.bonded.after_change.emplace_back([this](const Succession& split) {
    for (Lodging& lodging : all_) {
      if (lodging.host != split.parent.id || lodging.is_loose) continue;
      const glm::dvec3 point = out_of_host(split.parent, lodging.point);
      const Entity& heir = split.heir_at(to_bullet(point));
      lodging.host = heir.id;
      lodging.point = into_host(heir, point);
    }
  });
  world_.on_removal.emplace_back([this](const Entity& entity) {
    for (Lodging& lodging : all_) {
      if (lodging.host != entity.id || lodging.is_loose) continue;
      lodging.point = out_of_host(entity, lodging.point);
      any_loose_ = lodging.is_loose = true;
    }
  });
}

void Lodgings::lodge(std::uint32_t round, const Entity& host, const glm::dvec3& point) {
  all_.push_back({round, host.id, into_host(host, point), host.source});
}

void Lodgings::settle() {
  if (!std::exchange(any_loose_, false)) return;
  for (Lodging& lodging : all_) {
    if (!std::exchange(lodging.is_loose, false)) continue;
    const Entity* host = world_.find(lodging.host);
    if (host == nullptr) host = nearest_splinter(world_, lodging.source, lodging.point);
    lodging.host = host != nullptr ? host->id : frame::no_body;
    if (host != nullptr) lodging.point = into_host(*host, lodging.point);
  }
}

void Lodgings::report(std::vector<frame::Projectile>& projectiles) const {
  for (const Lodging& lodging : all_) {
    frame::Projectile& shown =
        *std::ranges::lower_bound(projectiles, lodging.round, {}, &frame::Projectile::id);
    const Entity* host = world_.find(lodging.host);
    shown.position = host != nullptr ? out_of_host(*host, lodging.point) : lodging.point;
    if (host != nullptr) continue;
    if (!lodging.unseen) {
      lodging.unseen = std::make_shared<const frame::ProjectileInfo>(
          frame::ProjectileInfo{.name = shown.info->name, .color = shown.info->color, .radius = 0});
    }
    shown.info = lodging.unseen;
  }
}

}  // namespace impactlab::sim
