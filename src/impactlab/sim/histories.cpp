#include "impactlab/sim/histories.hpp"

#include <cmath>

#include "impactlab/sim/convert.hpp"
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

/// Whether the impact changed the speed of the body's own point by as much as a bounce takes.
bool is_deflected(const Entity& entity, const frame::Impact& impact) {
  const btScalar inverse_mass = entity.body->computeImpulseDenominator(
      to_bullet(glm::dvec3(impact.point)), to_bullet(glm::dvec3(impact.normal)));
  return impact.impulse * inverse_mass > least_bounce;
}

float speed_along(const Entity& entity, const glm::vec3& point, const glm::vec3& normal) {
  const btVector3 arm = to_bullet(glm::dvec3(point)) - entity.body->getCenterOfMassPosition();
  return glm::dot(glm::vec3(to_glm(entity.body->getVelocityInLocalPoint(arm))), normal);
}

}  // namespace

Histories::Histories(World& world) : world_(world), standing_(world) {}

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
  if (!entity.is_free() || impact.parting_speed <= least_bounce) return;
  const glm::vec3 normal = entity.id == impact.a ? impact.normal : -impact.normal;
  // A slab does not bounce when a pebble does so on it.
  if (other != nullptr && other->is_free() && !is_deflected(entity, impact)) return;
  if (entity.bonding || (other != nullptr && other->bonding)) {
    uncertain_.push_back({entity.id, impact.point, normal,
                          speed_along(entity, impact.point, normal) - impact.parting_speed});
  } else {
    count_bounce(entity, normal);
  }
}

void Histories::count_bounce(Entity& entity, const glm::vec3& normal) {
  Record& record = record_of(entity);
  const std::int64_t step = world_.activity.now();
  if (record.bounce_step == step && glm::dot(normal, record.bounce_normal) > same_bounce) return;
  record.bounce_step = step;
  record.bounce_normal = normal;
  ++entity.history.bounces;
}

void Histories::note_motion() {
  standing_.note_new_bodies();
  for (const Bounce& bounce : std::exchange(uncertain_, {})) {
    Entity* entity = world_.find(bounce.id);
    if (entity != nullptr &&
        speed_along(*entity, bounce.point, bounce.normal) - bounce.other_speed > least_bounce)
      count_bounce(*entity, bounce.normal);
  }
  const double now = world_.clock.time();
  // Disturbing one that is stirring already leaves the list as it is.
  for (Entity* entity : world_.activity.stirring()) {
    const btRigidBody& body = *entity->body;
    Record& record = record_of(*entity);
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
  standing_.report(frame);
}

}  // namespace impactlab::sim
