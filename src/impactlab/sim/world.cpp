#include "impactlab/sim/world.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/scene/instances.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"
#include "impactlab/sim/tuning.hpp"

namespace impactlab::sim {
namespace {

std::size_t count_bodies(const scene::Scene& scene) {
  std::size_t count = 0;
  for (const scene::Body& body : scene.bodies) count += scene::copy_count(scene, body);
  return count;
}

}  // namespace

World::World(scene::Scene initial, int threads)
    : scene(std::move(initial)),
      clock(scene.world.step_hz),
      engine(scene.world.fixes, threads),
      models_(count_bodies(scene)) {
  bullet().setGravity(to_bullet(scene.world.gravity));
  for (const scene::Body& source : scene.bodies) {
    for (scene::Instance& instance : scene::instances(scene, source)) {
      Entity& entity =
          add(source, std::move(instance.name), to_bullet(instance.position, instance.orientation));
      if (source.type == frame::BodyType::fixed) continue;
      entity.body->setLinearVelocity(to_bullet(instance.velocity));
      entity.body->setAngularVelocity(to_bullet(instance.angular_velocity));
    }
    if (source.placed && source.repeat)
      copies_[source.name] = static_cast<int>(scene::copy_count(scene, source));
  }
  bonded.anchor_all();
}

World::~World() = default;

Entity* World::find(std::string_view name) const {
  const auto found = by_name_.find(std::string(name));
  return found != by_name_.end() ? found->second : nullptr;
}

Entity* World::find(frame::BodyId id) const {
  const std::size_t index = index_of(id);
  return index < entities_.size() && entities_[index]->id == id ? entities_[index].get() : nullptr;
}

std::size_t World::index_of(frame::BodyId id) const {
  // Ids count up, so an entity is no further before the place of its id than some have been
  // removed.
  const std::size_t last = std::min<std::size_t>(id, entities_.size());
  const std::size_t first = std::min(last, id - std::min<std::size_t>(id, activity.removals()));
  const auto candidates = std::span(entities_).subspan(first, last - first);
  return first + (std::ranges::lower_bound(candidates, id, {}, &Entity::id) - candidates.begin());
}

void World::warn(const std::string& cause) {
  constexpr std::size_t most_warnings = 50;
  const auto says_it = [&](const std::string& warning) { return warning.ends_with(cause); };
  if (warnings.size() < most_warnings && std::ranges::none_of(warnings, says_it))
    warnings.push_back(fmt::format("at {:.4g} s: {}", clock.time(), cause));
}

std::string World::name_for_copy(const std::string& name) {
  return name + "/" + std::to_string(copies_[name]++);
}

const Blueprint& World::blueprint_of(const scene::Body& source) {
  auto found = blueprints_.find(&source);
  if (found == blueprints_.end()) {
    const auto model = models_.model_of(source.shape, source.type == frame::BodyType::dynamic);
    found =
        blueprints_.emplace(&source, make_blueprint(source, scene.world.fixes, model, scene.seed))
            .first;
  }
  return found->second;
}

Entity& World::add(const scene::Body& source, std::string name, const btTransform& pose) {
  return add(blueprint_of(source), std::move(name), pose);
}

Entity& World::add(const Blueprint& blueprint, std::string name, const btTransform& pose) {
  return add(name, [&](Entity& entity) { attach(entity, std::move(name), blueprint, pose); });
}

Entity& World::add(const std::string& name, const std::function<void(Entity&)>& embody) {
  Entity& entity = *entities_.emplace_back(std::make_unique<Entity>());
  entity.id = next_id_++;
  entity.created_at = clock.time();
  by_name_[name] = &entity;
  embody(entity);
  activity.add(entity);
  engine.refuse_crowding(entity.name());
  return entity;
}

void World::attach(Entity& entity, std::string name, const Blueprint& blueprint,
                   const btTransform& pose) {
  if (blueprint.asset) {
    bonded.embody(entity, std::move(name), blueprint, pose);
    if (entity.info->explosive) destructibles_.insert(entity.id);
    return;
  }
  build_body(entity, std::move(name), blueprint, scene.world.fixes, pose);
  tune(entity);
  const scene::FilterBits filter = filter_of(entity);
  bullet().addRigidBody(entity.body.get(), filter.group, filter.mask);
  if (!entity.is_dynamic()) obstacles.add(entity);
  if (entity.info->explosive || entity.info->breakable) destructibles_.insert(entity.id);
}

void World::detach(Entity& entity) {
  bonded.release(entity);
  for (const auto& listener : on_removal) listener(entity);
  if (!entity.is_dynamic()) obstacles.remove(entity);
  destructibles_.erase(entity.id);
  conveyors_.remove(entity);
  bonded.forget(entity);
  if (!entity.bonding) bullet().removeRigidBody(entity.body.get());
  entity.body.reset();
}

void World::remove(Entity& entity) {
  detach(entity);
  by_name_.erase(entity.name());
  const auto index = static_cast<std::ptrdiff_t>(index_of(entity.id));
  activity.remove(entity);
  entities_.erase(entities_.begin() + index);
}

void World::rebuild(const scene::Body& source) {
  const auto found = blueprints_.find(&source);
  if (found == blueprints_.end() || source.is_bonded()) return;
  found->second = make_blueprint(source, scene.world.fixes, found->second.model, scene.seed);
  for (const auto& entity : entities_) {
    if (entity->source != &source || entity->info->splinter) continue;
    const btTransform pose = entity->pose();
    const btVector3 velocity = entity->body->getLinearVelocity();
    const btVector3 spin = entity->body->getAngularVelocity();
    detach(*entity);
    attach(*entity, entity->name(), found->second, pose);
    entity->body->setLinearVelocity(velocity);
    entity->body->setAngularVelocity(spin);
  }
}

void World::tune(Entity& entity) {
  activity.disturb(entity);
  const scene::Body& source = *entity.source;
  auto info = std::make_shared<frame::BodyInfo>(*entity.info);
  if (entity.unpainted) info->model = entity.unpainted;
  const Tuning tuning = tuning_of(source, *info, scene.world);
  const bool slippery = entity.info->splinter && has(scene::Fix::slippery_splinters) &&
                        !clock.has_reached(entity.created_at + slippery_spell);
  btRigidBody& body = *entity.body;
  body.setFriction(slippery ? 0 : to_bullet(tuning.friction));
  body.setRestitution(to_bullet(source.restitution));
  body.setRollingFriction(to_bullet(tuning.rolling_friction));
  body.setSpinningFriction(to_bullet(source.spinning_friction));
  body.setDamping(to_bullet(source.linear_damping), to_bullet(source.angular_damping));
  body.setCcdMotionThreshold(to_bullet(tuning.ccd_threshold));
  body.setCcdSweptSphereRadius(to_bullet(tuning.ccd_radius));
  body.setSleepingThresholds(to_bullet(source.sleep_speed), to_bullet(source.sleep_spin));
  if (!tuning.may_sleep) {
    body.forceActivationState(DISABLE_DEACTIVATION);
  } else if (body.getActivationState() == DISABLE_DEACTIVATION) {
    body.forceActivationState(ACTIVE_TAG);
  }
  if (entity.is_dynamic()) {
    body.setLinearFactor(to_bullet(source.linear_factor));
    body.setAngularFactor(to_bullet(source.angular_factor));
  }
  if (source.filter.is_stated()) refilter(*this, entity);
  conveyors_.update(entity);

  info->model = models_.styled(entity.info->model, source);
  info->look.material = material_of(source);
  info->look.color = source.color;
  info->look.trail = source.trail && !info->splinter;
  info->swept_radius = tuning.ccd_threshold > 0 ? static_cast<float>(tuning.ccd_radius) : 0;
  entity.info = std::move(info);
}

void World::wake_after_push(Entity& entity) const {
  if (has(scene::Fix::wake_on_set) || has(scene::Fix::careful_sleep)) entity.body->activate();
}

}  // namespace impactlab::sim
