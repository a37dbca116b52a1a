#include "impactlab/sim/histories.hpp"

#include <cmath>

#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// An impact is a bounce if the bodies part faster than this, m/s.
constexpr float least_bounce = 0.2F;
/// Impacts of one step whose normals have at least this cosine are one bounce, as on a seam.
constexpr float same_bounce = 0.9F;

/// A body rests once it has been below these speeds for this long, which the top of a throw is not.
constexpr btScalar resting_speed = 0.01F;  // m/s
constexpr btScalar resting_spin = 0.1F;    // rad/s
constexpr double resting_spell = 0.1;      // s

}  // namespace

Histories::Histories(World& world) : world_(world) {
  for (const scene::Body& body : world.scene.bodies) {
    if (body.breakable) copies_[&body] = 0;
  }
}

Histories::Record& Histories::record_of(const Entity& entity) {
  if (entity.id >= records_.size()) records_.resize(entity.id + 1);
  return records_[entity.id];
}

void Histories::note_impacts(std::span<const frame::Impact> impacts) {
  for (const frame::Impact& impact : impacts) {
    Entity* a = world_.find(impact.a);
    Entity* b = world_.find(impact.b);
    if (a != nullptr) note_impact(*a, b, impact);
    if (b != nullptr) note_impact(*b, a, impact);
  }
}

void Histories::note_impact(Entity& entity, const Entity* other, const frame::Impact& impact) {
  frame::History& history = entity.history;
  if (std::isnan(history.first_hit_time)) {
    history.first_hit_time = static_cast<float>(impact.time);
    history.first_hit_point = impact.point;
    history.first_hit_speed = impact.closing_speed;
    if (other != nullptr) first_hits_[entity.id] = other->name();
    world_.activity.disturb(entity);
  }
  if (!entity.is_dynamic() || impact.parting_speed <= least_bounce) return;
  Record& record = record_of(entity);
  const glm::vec3 normal = entity.id == impact.a ? impact.normal : -impact.normal;
  const std::int64_t step = world_.activity.now();
  if (record.bounce_step == step && glm::dot(normal, record.bounce_normal) > same_bounce) return;
  record.bounce_step = step;
  record.bounce_normal = normal;
  ++history.bounces;
}

void Histories::note_motion() {
  const double now = world_.clock.time();
  // Disturbing one that is stirring already leaves the list as it is.
  for (Entity* entity : world_.activity.stirring()) {
    const btRigidBody& body = *entity->body;
    Record& record = record_of(*entity);
    if (entity->info->breakable && !entity->info->splinter &&
        !std::exchange(record.is_counted, true))
      ++copies_[entity->source];
    float& rest_time = entity->history.rest_time;
    if (body.getLinearVelocity().length2() > resting_speed * resting_speed ||
        body.getAngularVelocity().length2() > resting_spin * resting_spin) {
      record.still_since = -1;
      record.has_moved = true;
      rest_time = frame::not_yet;
    } else if (std::isnan(rest_time)) {
      if (record.still_since < 0) record.still_since = now;
      if (!record.has_moved || !body.isActive() || now - record.still_since >= resting_spell)
        rest_time = static_cast<float>(record.still_since);
      world_.activity.disturb(*entity);
    }
  }
}

const std::string& Histories::first_hit_of(frame::BodyId id) const {
  static const std::string none;
  const auto found = first_hits_.find(id);
  return found != first_hits_.end() ? found->second : none;
}

void Histories::report(frame::Frame& frame) const {
  std::unordered_map<const scene::Body*, double> standing;
  for (const frame::BodyId id : world_.destructibles()) {
    const Entity& entity = *world_.find(id);
    if (id < records_.size() && records_[id].is_counted) standing[entity.source] += 1;
  }
  for (const auto& [source, copies] : copies_)
    frame.breakables.push_back(
        {source->name, copies > 0 ? static_cast<float>(standing[source] / copies) : 1});
}

}  // namespace impactlab::sim
