#include "impactlab/sim/strike_response.hpp"

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "impactlab/sim/bonded.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/entity.hpp"

namespace impactlab::sim {
namespace {

using glm::dvec3;
using OnHit = scene::Projectile::OnHit;

constexpr double least_closing = 0.2;     // m/s; a ricochet needs this much speed into the surface
constexpr double sheet_thickness = 0.01;  // m; of a mesh that has no far side

/// The point of the body that was struck, from its centre of mass, as the body now lies.
btVector3 lever_of(const Strike& strike) {
  return strike.entity->body->getWorldTransform().getBasis() * to_bullet(strike.local_point);
}

/// The projectile and the point that it strikes.
struct Collision {
  double mass;
  dvec3 velocity;
  dvec3 approach;    ///< The projectile's velocity relative to that point.
  glm::dmat3 yield;  ///< How much an impulse between the two takes off `approach`.

  Collision(double projectile_mass, const dvec3& projectile_velocity, const Strike& strike)
      : mass(projectile_mass), velocity(projectile_velocity), yield(1 / mass) {
    const btRigidBody& body = *strike.entity->body;
    const btVector3 lever = lever_of(strike);
    approach = velocity - to_glm(body.getVelocityInLocalPoint(lever));
    if (!strike.entity->is_dynamic() && strike.entity->source->is_conveyor()) {
      const dvec3& belt = strike.entity->source->surface_velocity;
      approach -= belt - glm::dot(belt, strike.normal) * strike.normal;
    }
    for (int axis = 0; axis < 3 && strike.entity->is_dynamic(); ++axis) {
      btVector3 unit(0, 0, 0);
      unit[axis] = 1;
      unit *= body.getLinearFactor();
      const btVector3 spin =
          body.getInvInertiaTensorWorld() * lever.cross(unit) * body.getAngularFactor();
      yield[axis] += to_glm(unit * body.getInvMass() + spin.cross(lever));
    }
  }

  double mass_along(const dvec3& unit) const { return 1 / glm::dot(unit, yield * unit); }

  Response stop(const dvec3& shift = dvec3(0)) const {
    return {dvec3(0), glm::inverse(yield) * approach, shift, true};
  }
  Response fly_on(const dvec3& impulse, const dvec3& shift) const {
    return {velocity - impulse / mass, impulse, shift, false};
  }
};

Response ricochet(const scene::Projectile& rules, const Collision& collision, const dvec3& normal) {
  const double closing = -glm::dot(collision.approach, normal);
  const double angle = std::asin(std::clamp(closing / glm::length(collision.approach), -1.0, 1.0));
  if (glm::degrees(angle) > rules.ricochet_angle + 1e-9) return collision.stop();

  const double push =
      (1 + rules.restitution) * std::max(closing, 0.0) * collision.mass_along(normal);
  dvec3 impulse = -push * normal;
  const dvec3 after = collision.approach - collision.yield * impulse;
  const dvec3 slide = after - glm::dot(after, normal) * normal;
  if (const double speed = glm::length(slide); speed > 0) {
    const dvec3 along = slide / speed;
    impulse += std::min(rules.friction * push, speed * collision.mass_along(along)) * along;
  }
  // Hops that have died down would go on in every step, as a slide.
  const double speed_after = glm::length(collision.approach - collision.yield * impulse);
  if (closing < least_closing || speed_after < least_closing) return collision.stop();
  Response response = collision.fly_on(impulse, clearance * normal);
  response.waits = glm::dot(impulse, -normal) / collision.mass < closing;
  return response;
}

/// The way through a mesh, from a triangle's front to the next one's back.
double thickness_of(const Strike& strike) {
  if (strike.thickness > 0) return strike.thickness;
  const frame::Model& model = *strike.entity->info->model;
  const double span = glm::distance(model.low, model.high) + sheet_thickness;
  const dvec3 from = strike.local_point + clearance * strike.local_heading;
  const auto far_side = robust::cast_ray(*strike.entity->body->getCollisionShape(), from,
                                         from + span * strike.local_heading);
  const bool solid = !strike.back_face && far_side && far_side->back_face;
  return solid ? clearance + far_side->fraction * span : sheet_thickness;
}

/// All of the loss is taken on entry. Inside, the projectile no longer sees the solid.
Response pierce(const scene::Projectile& rules, const Collision& collision, const Strike& strike) {
  const double speed = glm::length(collision.approach);
  if (speed == 0) return collision.stop();
  const dvec3 heading = collision.approach / speed;
  const double mass = collision.mass_along(heading);
  const double energy = mass * speed * speed / 2;
  const double work = rules.resistance * thickness_of(strike);
  if (work >= energy) return collision.stop(energy / rules.resistance * heading);
  const double lost = speed * (1 - std::sqrt(1 - work / energy));
  return collision.fly_on(mass * lost * heading, -clearance * strike.normal);
}

}  // namespace

Response respond(const scene::Projectile& rules, double mass, const dvec3& velocity,
                 const Strike& strike) {
  const Collision collision(mass, velocity, strike);
  if (rules.on_hit == OnHit::ricochet) return ricochet(rules, collision, strike.normal);
  if (rules.on_hit == OnHit::pierce) return pierce(rules, collision, strike);
  return collision.stop();
}

void deliver(const scene::Projectile& rules, const Strike& strike, const dvec3& impulse,
             double speed) {
  Entity& entity = *strike.entity;
  if (entity.is_dynamic()) give_blow(entity, lever_of(strike), impulse, speed, 2 * rules.radius);
  if (!rules.triggers) return;
  const double intensity = glm::length(impulse) / (std::numbers::pi * rules.radius * rules.radius);
  const scene::Body& source = *entity.source;
  if (entity.info->explosive && intensity >= source.explosive->trigger)
    entity.wants_to_explode = true;
  if (entity.info->breakable && !entity.bonding && intensity >= source.breakable->toughness &&
      !entity.wants_to_shatter_at) {
    entity.wants_to_shatter_at =
        to_glm(entity.body->getWorldTransform() * to_bullet(strike.local_point));
  }
}

}  // namespace impactlab::sim
