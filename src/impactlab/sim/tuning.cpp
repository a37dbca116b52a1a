#include "impactlab/sim/tuning.hpp"

#include <algorithm>
#include <array>

namespace impactlab::sim {
namespace {

using scene::Fix;

/// The recipe's swept sphere, as a share of the body's radius.
constexpr double swept_share = 0.4;

double bounding_radius(const scene::Body& source, const frame::BodyInfo& info) {
  if (source.shape.kind == scene::ShapeKind::sphere && !info.splinter) return source.shape.radius;
  float radius = 0;
  for (const frame::Vertex& vertex : info.model->vertices) {
    radius = std::max(radius, glm::distance(vertex.position, info.center_of_mass));
  }
  return radius;
}

bool may_sleep(const scene::Body& source, const frame::BodyInfo& info, const scene::World& world) {
  if (info.type != frame::BodyType::kinematic)
    return world.sleeping || info.type == frame::BodyType::fixed || info.held;
  if (source.motion && source.motion->may_sleep) return *source.motion->may_sleep;
  return world.sleeping && !world.fixes.has(Fix::kinematic_flags) &&
         !world.fixes.has(Fix::kinematic_contact);
}

}  // namespace

Tuning tuning_of(const scene::Body& source, const frame::BodyInfo& info,
                 const scene::World& world) {
  const bool is_sphere = source.shape.kind == scene::ShapeKind::sphere && !info.splinter;
  const bool dynamic = info.type == frame::BodyType::dynamic;
  const double radius =
      dynamic && world.fixes.has(Fix::swept_sphere) ? bounding_radius(source, info) : 0;
  return {
      .friction =
          info.splinter ? source.breakable->friction.value_or(source.friction) : source.friction,
      .rolling_friction =
          is_sphere || !world.fixes.has(Fix::roll_spheres_only) ? source.rolling_friction : 0,
      .ccd_threshold = dynamic ? source.ccd_threshold.value_or(radius) : 0,
      .ccd_radius = dynamic ? source.ccd_radius.value_or(swept_share * radius) : 0,
      .may_sleep = may_sleep(source, info, world),
  };
}

frame::Material material_of(const scene::Body& body) {
  using enum frame::Material;
  if (body.material) return *body.material;
  if (body.is_bonded())
    return std::array{wood, glass, concrete, brick}.at(
        static_cast<std::size_t>(*body.breakable->substance));
  if (body.breakable) return wood;
  if (body.explosive) return grenade;
  return body.type == frame::BodyType::fixed ? concrete : plastic;
}

}  // namespace impactlab::sim
