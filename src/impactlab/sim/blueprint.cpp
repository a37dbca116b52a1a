#include "impactlab/sim/blueprint.hpp"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>

#include <algorithm>

#include "impactlab/robust/body.hpp"
#include "impactlab/sim/assets.hpp"
#include "impactlab/sim/collider.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/part_model.hpp"
#include "impactlab/sim/tuning.hpp"

namespace impactlab::sim {
namespace {

using frame::BodyType;
using scene::Fix;

void build_exact(Entity& entity, const Blueprint& blueprint, const btTransform& pose) {
  auto body = std::make_unique<robust::Body>(robust::BodyDefinition{
      .shape = &blueprint.collider->shape(),
      .mass = to_bullet(blueprint.mass),
      .pose = pose,
      .center_shift = to_bullet(blueprint.source->center_shift),
      .solid = blueprint.solid ? std::optional(*blueprint.solid) : std::nullopt,
  });
  entity.shape_in_body = body->shape_in_body();
  entity.body = std::move(body);
}

void build_plain(Entity& entity, const Blueprint& blueprint, const btTransform& pose,
                 bool kinematic) {
  const btScalar mass = to_bullet(blueprint.mass);
  btVector3 inertia = to_bullet(blueprint.inertia.value_or(glm::dvec3{0}));
  if (mass > 0 && !blueprint.inertia)
    blueprint.collider->unwrapped().calculateLocalInertia(mass, inertia);

  entity.shape_in_body = btTransform(btQuaternion::getIdentity(), -to_bullet(blueprint.origin));
  const btTransform start(pose.getBasis(), pose * to_bullet(blueprint.origin));
  if (kinematic) entity.motion_state = std::make_unique<btDefaultMotionState>(start);
  btRigidBody::btRigidBodyConstructionInfo construction(mass, entity.motion_state.get(),
                                                        &blueprint.collider->shape(), inertia);
  construction.m_startWorldTransform = start;
  entity.body = std::make_unique<btRigidBody>(construction);
  if (kinematic) entity.body->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
}

}  // namespace

glm::vec3 ascending(const btVector3& moments) {
  std::array<float, 3> sorted{moments.x(), moments.y(), moments.z()};
  std::ranges::sort(sorted);
  return {sorted[0], sorted[1], sorted[2]};
}

double mass_of(const scene::Body& body) {
  if (body.mass) return *body.mass;
  return body.density.value_or(scene::default_density) * scene::mass_properties(body.shape).volume;
}

std::shared_ptr<const robust::MassProperties> own_solid(const scene::Shape& shape) {
  if (!scene::has_own_mass(shape)) return nullptr;
  const geometry::MassProperties solid = scene::mass_properties(shape);
  const geometry::PrincipalAxes axes = geometry::principal_axes(solid.inertia);
  return std::make_shared<const robust::MassProperties>(
      robust::MassProperties{solid.volume, to_bullet(solid.center, axes.rotation),
                             to_bullet(axes.moments / solid.volume)});
}

glm::dvec3 grain_of(const scene::Body& body, const frame::Model& model) {
  if (body.breakable && body.breakable->grain) return glm::normalize(*body.breakable->grain);
  const glm::vec3 extent = model.high - model.low;
  if (extent.y >= extent.x && extent.y >= extent.z) return {0, 1, 0};
  return extent.x >= extent.z ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 0, 1);
}

glm::dvec3 bullet_origin(const scene::Body& body, const scene::Fixes& fixes) {
  if (body.type != BodyType::dynamic || body.is_bonded() || fixes.has(Fix::exact_mass))
    return glm::dvec3{0};
  const bool centred = fixes.has(Fix::center_hulls) && collides_as_hull(body.shape);
  return body.center_shift + (centred ? scene::mass_properties(body.shape).center : glm::dvec3{0});
}

Blueprint make_blueprint(const scene::Body& source, const scene::Fixes& fixes,
                         const std::shared_ptr<const frame::Model>& model, std::uint32_t seed) {
  const bool dynamic = source.type == BodyType::dynamic;
  const glm::dvec3 origin = bullet_origin(source, fixes);
  // Only wood has a grain; courses of brick must stay level.
  const bool wooden = material_of(source) == frame::Material::wood;
  const glm::dquat grain_to_y(wooden ? grain_of(source, *model) : glm::dvec3(0, 1, 0),
                              glm::dvec3(0, 1, 0));
  const geometry::MendedMesh surface =
      source.is_bonded() ? surface_to_cut(source.shape) : geometry::MendedMesh{};
  return {
      .source = &source,
      .shape = {std::shared_ptr<void>(), &source.shape},  // The scene owns it.
      .collider = std::make_shared<const Collider>(
          source.shape, Collider::Options{dynamic, source.margin, origin}),
      .model = model,
      .pattern = {.orientation = grain_to_y},
      .mass = dynamic ? mass_of(source) : 0,
      .origin = origin,
      .asset =
          source.is_bonded() ? std::optional(asset_of(source, surface.mesh, seed)) : std::nullopt,
      .painter = surface.mesh.triangles.empty()
                     ? nullptr
                     : std::make_shared<const PartPainter>(surface, model),
      .solid = dynamic && fixes.has(Fix::exact_mass) ? own_solid(source.shape) : nullptr,
  };
}

void build_body(Entity& entity, std::string name, const Blueprint& blueprint,
                const scene::Fixes& fixes, const btTransform& pose) {
  const scene::Body& source = *blueprint.source;
  const bool whole = !blueprint.splinter;
  const BodyType type = whole ? source.type : BodyType::dynamic;
  if (type == BodyType::dynamic && whole && fixes.has(Fix::exact_mass)) {
    build_exact(entity, blueprint, pose);
  } else {
    build_plain(entity, blueprint, pose, type == BodyType::kinematic);
  }
  entity.body->setUserPointer(&entity);
  entity.previous = entity.body->getWorldTransform();
  entity.source = &source;
  entity.shape = blueprint.shape;
  entity.collider = blueprint.collider;
  entity.unpainted = blueprint.unpainted;

  const Collider& collider = *blueprint.collider;
  entity.info = std::make_shared<const frame::BodyInfo>(frame::BodyInfo{
      .name = std::move(name),
      .source = source.name,
      .type = type,
      .model = blueprint.model,
      .look = {.pattern = blueprint.pattern},
      .mass = static_cast<float>(blueprint.mass),
      .inertia = ascending(entity.body->getLocalInertia()),
      .center_of_mass = to_glm(entity.shape_in_body.inverse().getOrigin()),
      .margin = std::max(collider.unwrapped().getMargin(), collider.outward_margin()),
      .outset = fixes.has(Fix::exact_surfaces) ? 0 : collider.outward_margin(),
      .splinter = blueprint.splinter,
      .explosive = whole && source.explosive,
      .breakable = whole && source.breakable,
      .sticky = whole && source.sticky,
  });
}

}  // namespace impactlab::sim
