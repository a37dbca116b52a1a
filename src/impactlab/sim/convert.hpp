#pragma once

#include <LinearMath/btTransform.h>
#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include "impactlab/frame/body.hpp"

namespace impactlab::sim {

inline btScalar to_bullet(double number) {
  return static_cast<btScalar>(number);
}

inline btVector3 to_bullet(const glm::dvec3& vector) {
  return {to_bullet(vector.x), to_bullet(vector.y), to_bullet(vector.z)};
}

inline btQuaternion to_bullet(const glm::dquat& rotation) {
  return {to_bullet(rotation.x), to_bullet(rotation.y), to_bullet(rotation.z),
          to_bullet(rotation.w)};
}

inline btTransform to_bullet(const glm::dvec3& position, const glm::dquat& rotation) {
  return btTransform(to_bullet(rotation), to_bullet(position));
}

inline glm::dvec3 to_glm(const btVector3& vector) {
  return {vector.x(), vector.y(), vector.z()};
}

inline glm::dquat to_glm(const btQuaternion& rotation) {
  return {rotation.w(), rotation.x(), rotation.y(), rotation.z()};
}

inline frame::Pose to_pose(const btTransform& transform) {
  return {to_glm(transform.getOrigin()), to_glm(transform.getRotation())};
}

}  // namespace impactlab::sim
