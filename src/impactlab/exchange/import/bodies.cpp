#include "impactlab/exchange/import/bodies.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

namespace impactlab::exchange::bullet_file {

using scene::BodyType;
using scene::ShapeKind;

Record object_of(const Record& body) {
  if (body.has("m_colObjData")) return body["m_colObjData"];
  return body.has("m_collisionObjectData") ? body["m_collisionObjectData"] : body;
}

std::optional<glm::dquat> turn_upright(const glm::dvec3& gravity) {
  constexpr double nearly_along = 0.8;
  if (gravity == glm::dvec3(0)) return std::nullopt;
  const glm::dvec3 up = -glm::normalize(gravity);
  if (up.y < -nearly_along) return scene::from_degrees({180, 0, 0});
  if (std::abs(up.z) > nearly_along) return scene::from_degrees({std::copysign(90, -up.z), 0, 0});
  if (std::abs(up.x) > nearly_along) return scene::from_degrees({0, 0, std::copysign(90, up.x)});
  return std::nullopt;
}

void read_motion(const Record& record, const glm::dquat& axes, scene::Body& body) {
  const Record object = object_of(record);
  const int flags = object.integer("m_collisionFlags");
  const double inverse_mass = record.has("m_inverseMass") ? record.number("m_inverseMass") : 0;
  const bool kinematic = (flags & btCollisionObject::CF_KINEMATIC_OBJECT) != 0;
  const bool fixed = inverse_mass <= 0 || (flags & btCollisionObject::CF_STATIC_OBJECT) != 0;
  body.type = kinematic ? BodyType::kinematic : (fixed ? BodyType::fixed : BodyType::dynamic);
  if (body.type == BodyType::fixed || !record.has("m_linearVelocity")) return;
  body.velocity = tidy(axes * record.vector("m_linearVelocity"));
  body.angular_velocity = tidy(axes * record.vector("m_angularVelocity"));
  if (kinematic) return;

  body.mass = tidy(1 / inverse_mass);
  body.linear_damping = tidy(record.number("m_linearDamping"));
  body.angular_damping = tidy(record.number("m_angularDamping"));
  body.sleep_speed = tidy(record.number("m_linearSleepingThreshold"));
  body.sleep_spin = tidy(record.number("m_angularSleepingThreshold"));
  if (object.integer("m_activationState1") == DISABLE_DEACTIVATION) body.sleep_speed = 0;
  if (object.number("m_ccdMotionThreshold") > 0) {
    body.ccd_threshold = tidy(object.number("m_ccdMotionThreshold"));
    body.ccd_radius = tidy(object.number("m_ccdSweptSphereRadius"));
  }
  body.linear_factor = tidy(glm::abs(axes * record.vector("m_linearFactor")));
  body.angular_factor = tidy(glm::abs(axes * record.vector("m_angularFactor")));
  // Without an inertia, nothing can turn it.
  if (record.vector("m_invInertiaLocal") == glm::dvec3(0)) body.angular_factor = glm::dvec3(0);
}

void find_conveyor(const Record& record, scene::Body& body) {
  if (body.type != BodyType::kinematic || body.angular_velocity != glm::dvec3(0)) return;
  if (object_of(record).vector("m_interpolationLinearVelocity") == glm::dvec3(0))
    std::swap(body.surface_velocity, body.velocity);
}

void read_surface(const Record& object, scene::Body& body, const Note& note) {
  body.friction = tidy(object.number("m_friction"));
  body.restitution = tidy(object.number("m_restitution"));
  if (object.has("m_rollingFriction"))
    body.rolling_friction = tidy(object.number("m_rollingFriction"));
  if (body.rolling_friction > 0) note("Bullet does not save spinning friction");
  if (object.integer("m_hasAnisotropicFriction") != 0)
    note("its anisotropic friction was left out");
  if (!object.has("m_collisionFilterMask")) return;
  // A body that was saved outside any world has no filter, and -1 here.
  if (object.has("m_uniqueId") && object.integer("m_uniqueId") == -1) return;
  body.filter = scene::Filter::of(
      {object.integer("m_collisionFilterGroup"), object.integer("m_collisionFilterMask")},
      body.type == BodyType::dynamic);
}

}  // namespace impactlab::exchange::bullet_file
