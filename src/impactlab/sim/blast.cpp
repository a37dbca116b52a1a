#include "impactlab/sim/blast.hpp"

#include <algorithm>

#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

/// The impulse has halved at this distance, in metres, and falls as the inverse square beyond it.
constexpr double core_radius = 1;

/// The area of a convex model's shadow along a direction in its own frame.
double area_facing(const frame::Model& model, const glm::vec3& direction) {
  double sum = 0;
  for (std::size_t index = 0; index < model.indices.size(); index += 3) {
    const auto corner = [&](std::size_t offset) {
      return model.vertices[model.indices[index + offset]].position;
    };
    sum += std::abs(glm::dot(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), direction));
  }
  // The cross product is twice a triangle, and front and back each cover the shadow once.
  return sum / 4;
}

}  // namespace

double Blast::impulse_by_square(double squared) const {
  const double reach = squared / (charge_.reach() * charge_.reach());
  return reach < 1 ? charge_.close_impulse() * (1 - reach * reach) /
                         (1 + squared / (core_radius * core_radius))
                   : 0;
}

bool Blast::reaches(const btVector3& point, const Entity& entity) const {
  return impulse_at(point) > 0 && !obstacles_.blocks(center_, point, entity);
}

/// Points spread through a body, so that one half behind a wall takes half the push.
std::vector<btVector3> Blast::samples(const Entity& entity) const {
  if (entity.info->splinter) return {entity.body->getCenterOfMassPosition()};
  const frame::Model& model = *entity.info->model;
  std::vector<btVector3> points;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::vec3 side(corner & 1, (corner >> 1) & 1, (corner >> 2) & 1);
    points.push_back(entity.pose() *
                     to_bullet(glm::mix(model.low, model.high, 0.25F + 0.5F * side)));
  }
  return points;
}

double Blast::peak_on(const Entity& entity) const {
  const frame::Model& model = *entity.info->model;
  // A little inside, so that a wall flush with the body does not hide it.
  const glm::dvec3 inset = (model.high - model.low) * 0.02F;
  const glm::dvec3 local = to_glm(entity.pose().invXform(center_));
  std::vector<btVector3> points = samples(entity);
  points.push_back(entity.pose() * to_bullet(glm::clamp(local, glm::dvec3(model.low) + inset,
                                                        glm::dvec3(model.high) - inset)));

  double peak = 0;
  for (const btVector3& point : points) {
    if (reaches(point, entity)) peak = std::max(peak, impulse_at(point));
  }
  return peak;
}

void Blast::push(Entity& entity, geometry::Random& random) const {
  const std::vector<btVector3> points = samples(entity);
  double impulse = 0;
  for (const btVector3& point : points) {
    if (reaches(point, entity)) impulse += impulse_at(point) / static_cast<double>(points.size());
  }
  if (impulse == 0) return;

  btRigidBody& body = *entity.body;
  const btVector3 offset = body.getCenterOfMassPosition() - center_;
  const btVector3 away = offset.fuzzyZero() ? btVector3(0, 1, 0) : offset.normalized();
  const frame::Model& model = entity.unpainted ? *entity.unpainted : *entity.info->model;
  const double area = area_facing(model, to_glm(away * entity.pose().getBasis()));
  const double unbounded = impulse * area * body.getInvMass() / charge_.speed_limit();
  const double share = unbounded / std::sqrt(1 + unbounded * unbounded);
  body.setLinearVelocity(body.getLinearVelocity() +
                         away * body.getLinearFactor() * to_bullet(share * charge_.speed_limit()));
  if (entity.info->splinter) {
    body.setAngularVelocity(body.getAngularVelocity() +
                            to_bullet(random.in_ball() * charge_.spin * std::sqrt(share)) *
                                body.getAngularFactor());
  }
  body.activate();
}

}  // namespace impactlab::sim
