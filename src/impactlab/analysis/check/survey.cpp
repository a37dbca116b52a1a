#include "impactlab/analysis/check/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "impactlab/robust/rays.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"

namespace impactlab::analysis {
namespace {

using sim::to_bullet;
using sim::to_glm;

constexpr double slight_margin = 0.001;
constexpr double touching_gap = 0.01;
constexpr std::size_t most_normals = 64;

scene::Scene as_drawn(scene::Scene scene) {
  scene.world.fixes = {.profile = scene::Profile::stock};
  for (scene::Body& body : scene.bodies) {
    body.margin = slight_margin;
    body.center_shift = {};
  }
  return scene;
}

void add_unplaced(sim::World& world) {
  for (const scene::Body& body : world.scene.bodies) {
    if (!body.placed && !body.split)
      world.add(body, body.name, to_bullet(body.placement.position, body.placement.quaternion()));
  }
}

class FirstHit : public btCollisionWorld::ClosestRayResultCallback {
 public:
  FirstHit(const glm::dvec3& from, const glm::dvec3& to,
           std::function<bool(const sim::Entity&)> counts)
      : ClosestRayResultCallback(to_bullet(from), to_bullet(to)), counts_(std::move(counts)) {}

  bool needsCollision(btBroadphaseProxy* proxy) const override {
    return counts_(sim::entity_of(*static_cast<btCollisionObject*>(proxy->m_clientObject)));
  }

  std::optional<Survey::Hit> find(const btCollisionWorld& world) {
    robust::ray_test(world, m_rayFromWorld, m_rayToWorld, *this);
    if (!hasHit()) return std::nullopt;
    return Survey::Hit{&sim::entity_of(*m_collisionObject), to_glm(m_hitPointWorld),
                       to_glm(m_hitNormalWorld.normalized())};
  }

 private:
  std::function<bool(const sim::Entity&)> counts_;
};

/// Of an object that stands in for an entity, with all that the entity collides with but its
/// copies.
class DeepestOverlap : public btCollisionWorld::ContactResultCallback {
 public:
  DeepestOverlap(const btCollisionObject& object, const sim::Entity& entity)
      : object_(object), entity_(entity) {}

  bool needsCollision(btBroadphaseProxy* proxy) const override {
    const sim::Entity& other =
        sim::entity_of(*static_cast<btCollisionObject*>(proxy->m_clientObject));
    return other.source != entity_.source && other.source->placed &&
           sim::may_collide(entity_, other) && entity_.body->checkCollideWith(other.body.get());
  }

  btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* first,
                           int /*part*/, int /*index*/, const btCollisionObjectWrapper* second,
                           int /*other_part*/, int /*other_index*/) override {
    const btCollisionObject* other =
        (first->getCollisionObject() == &object_ ? second : first)->getCollisionObject();
    depth = std::max<double>(
        depth, -point.getDistance() - entity_.info->outset - sim::entity_of(*other).info->outset);
    return 0;
  }

  double depth = 0;

 private:
  const btCollisionObject& object_;
  const sim::Entity& entity_;
};

double farthest(const frame::Model& model, const glm::vec3& direction) {
  float most = -HUGE_VALF;
  for (const frame::Vertex& vertex : model.vertices) {
    most = std::max(most, glm::dot(vertex.position, direction));
  }
  return most;
}

}  // namespace

Survey::Survey(const scene::Scene& scene)
    : scene_(scene),
      joints_(scene::joint_instances(scene)),
      built_(scene),
      drawn_(as_drawn(scene)) {
  add_unplaced(built_.world);
  add_unplaced(drawn_.world);
  std::set<const scene::Body*> seen;
  for (const auto& entity : world().entities()) {
    if (seen.insert(entity->source).second) originals_.push_back(entity.get());
  }
  find_touches();
}

const sim::Entity& Survey::as_built(const sim::Entity& entity) const {
  return *built_.world.find(entity.id);
}

glm::dvec3 Survey::velocity(const sim::Entity& entity) const {
  const scene::Body& body = source(entity);
  return body.placed && body.repeat && entity.is_dynamic()
             ? to_glm(entity.body->getLinearVelocity())
             : body.launch_velocity();
}

bool Survey::spins(const sim::Entity& entity) const {
  return source(entity).angular_velocity != glm::dvec3(0) ||
         !entity.body->getAngularVelocity().isZero();
}

void Survey::find_touches() {
  btDiscreteDynamicsWorld& bullet = world().bullet();
  bullet.performDiscreteCollisionDetection();
  btDispatcher& dispatcher = *bullet.getDispatcher();
  for (int index = 0; index < dispatcher.getNumManifolds(); ++index) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(index);
    Touch touch{&sim::entity_of(*manifold.getBody0()), &sim::entity_of(*manifold.getBody1()),
                -touching_gap};
    for (int at = 0; at < manifold.getNumContacts(); ++at) {
      const btManifoldPoint& point = manifold.getContactPoint(at);
      const double depth = -point.getDistance() - touch.a->info->outset - touch.b->info->outset;
      if (depth > touch.depth) touch = {touch.a, touch.b, depth, to_glm(point.m_normalWorldOnB)};
    }
    // Of two dynamic bodies, the later one is the one to move.
    if (touch.b->is_dynamic() && (!touch.a->is_dynamic() || touch.b->id > touch.a->id)) {
      touch = {touch.b, touch.a, touch.depth, -touch.normal};
    }
    if (touch.depth > -touching_gap && touch.a->is_dynamic() && is_placed(*touch.a) &&
        is_placed(*touch.b)) {
      touches_.push_back(touch);
    }
  }
}

std::optional<Survey::Hit> Survey::cast(const glm::dvec3& from, const glm::dvec3& to,
                                        const sim::Entity& ignored) const {
  const auto counts = [&](const sim::Entity& other) {
    return &other != &ignored && other.source->placed && sim::may_collide(ignored, other);
  };
  std::optional<Hit> hit = FirstHit(from, to, counts).find(world().bullet());
  if (hit && glm::dot(hit->normal, to - from) > 0) hit->normal = -hit->normal;
  return hit;
}

std::optional<double> Survey::thickness(const Hit& hit, double limit) const {
  const auto counts = [&](const sim::Entity& other) { return &other == hit.entity; };
  const glm::dvec3 behind = hit.point - hit.normal * limit;
  const auto back =
      FirstHit(behind, hit.point + hit.normal * touching_gap, counts).find(world().bullet());
  if (!back) return std::nullopt;
  const double depth = glm::dot(hit.point - back->point, hit.normal) - 2 * hit.entity->info->outset;
  // A ray that starts inside a solid may report its own start.
  if (glm::distance(back->point, behind) < slight_margin) return std::nullopt;
  return depth < slight_margin / 10 ? 0 : depth;
}

bool Survey::is_clear(const sim::Entity& entity, const glm::dvec3& shift, double depth) const {
  for (const auto& copy : world().entities()) {
    if (copy->source != entity.source) continue;
    btCollisionObject moved;
    moved.setCollisionShape(copy->body->getCollisionShape());
    moved.setWorldTransform(btTransform(btQuaternion::getIdentity(), to_bullet(shift)) *
                            copy->body->getWorldTransform());
    DeepestOverlap overlap(moved, *copy);
    world().bullet().contactTest(&moved, overlap);
    if (overlap.depth > depth) return false;
  }
  return true;
}

bool Survey::is_new(Pitfall kind, const sim::Entity& first, const sim::Entity& second) {
  return reported_.emplace(kind, first.source, second.source).second;
}

glm::dvec3 center_of(const sim::Entity& entity) {
  return to_glm(entity.pose() * to_bullet(scene::mass_properties(*entity.shape).center));
}

double reach(const sim::Entity& entity, const glm::dvec3& direction) {
  if (entity.shape->kind == scene::ShapeKind::sphere) return entity.shape->radius;
  const glm::dvec3 local = to_glm(to_bullet(direction) * entity.pose().getBasis());
  return farthest(*entity.info->model, local) -
         glm::dot(scene::mass_properties(*entity.shape).center, local);
}

double least_width(const sim::Entity& entity) {
  const scene::Shape& shape = *entity.shape;
  if (shape.kind == scene::ShapeKind::sphere || shape.kind == scene::ShapeKind::capsule)
    return 2 * shape.radius;
  const frame::Model& model = *entity.info->model;
  const glm::vec3 size = model.high - model.low;
  double least = std::min({size.x, size.y, size.z});
  const std::size_t stride = model.vertices.size() / most_normals + 1;
  for (std::size_t index = 0; index < model.vertices.size(); index += stride) {
    const glm::vec3& normal = model.vertices[index].normal;
    if (glm::length(normal) < 0.99F) continue;
    least = std::min(least, farthest(model, normal) + farthest(model, -normal));
  }
  return least;
}

std::string length_text(double metres) {
  if (metres >= 999.5) return fmt::format("{:.0f} m", metres);
  return metres < 0.9995 ? fmt::format("{:.3g} mm", metres * 1e3) : fmt::format("{:.3g} m", metres);
}

std::string_view name(Pitfall pitfall) {
  static constexpr std::array names{"tunnelling", "margin",  "off_center",
                                    "mass_ratio", "overlap", "lost_bounce"};
  return names.at(static_cast<std::size_t>(pitfall));
}

std::string_view title(Pitfall pitfall) {
  static constexpr std::array titles{"Tunnelling",           "Large margin",
                                     "Off-centre pivot",     "Extreme mass ratio",
                                     "Overlap at the start", "Lost bounce"};
  return titles.at(static_cast<std::size_t>(pitfall));
}

std::vector<Finding> check(const scene::Scene& scene) {
  Survey survey(scene);
  check_flights(survey);
  check_shapes(survey);
  check_mass_ratios(survey);
  check_overlaps(survey);
  std::ranges::stable_sort(survey.findings, {}, &Finding::kind);
  return std::move(survey.findings);
}

}  // namespace impactlab::analysis
