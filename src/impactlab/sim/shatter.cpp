#include "impactlab/sim/shatter.hpp"

#include <algorithm>

#include "impactlab/geometry/fracture.hpp"
#include "impactlab/sim/collider.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/painter.hpp"

namespace impactlab::sim {
namespace {

/// With this many sides, a polyhedron has within 1% of a round shape's inertia.
constexpr int round_segments = 40;

/// A face this near (m) to a face of the whole body, and parallel to it, is part of it.
constexpr double same_plane = 1e-7;

std::vector<geometry::Polyhedron> convex_parts(const scene::Shape& shape) {
  if (shape.parts.empty()) return {scene::polyhedron(shape, round_segments).value()};
  std::vector<geometry::Polyhedron> solids;
  for (const scene::Part& part : shape.parts) {
    const glm::dquat rotation = part.placement.quaternion();
    for (geometry::Polyhedron& solid : convex_parts(part.shape)) {
      for (glm::dvec3& vertex : solid.vertices)
        vertex = rotation * vertex + part.placement.position;
      solids.push_back(std::move(solid));
    }
  }
  return solids;
}

/// The outside of a body that is about to shatter, ordered by offset for searching.
class Surface {
 public:
  explicit Surface(const std::vector<geometry::Polyhedron>& solids) {
    for (const geometry::Polyhedron& solid : solids) {
      for (const std::vector<int>& face : solid.faces)
        planes_.push_back(geometry::face_plane(solid, face));
    }
    std::ranges::sort(planes_, {}, &geometry::Plane::offset);
  }

  std::vector<bool> fractured_faces(const geometry::Polyhedron& piece) const {
    std::vector<bool> fractured;
    fractured.reserve(piece.faces.size());
    for (const std::vector<int>& face : piece.faces)
      fractured.push_back(!holds(geometry::face_plane(piece, face)));
    return fractured;
  }

 private:
  bool holds(const geometry::Plane& plane) const {
    auto next =
        std::ranges::lower_bound(planes_, plane.offset - same_plane, {}, &geometry::Plane::offset);
    for (; next != planes_.end() && next->offset < plane.offset + same_plane; ++next) {
      if (glm::dot(next->normal, plane.normal) > 0.9999) return true;
    }
    return false;
  }

  std::vector<geometry::Plane> planes_;
};

/// A splinter, and where its own frame lies in that of the whole.
struct Splinter {
  Blueprint blueprint;
  btTransform place;
};

Splinter make_splinter(geometry::Piece piece, double density, const Entity& whole,
                       const Surface& surface, const Painter& painter, bool exact_mass) {
  const std::vector<bool> fractured = surface.fractured_faces(piece.solid);
  const glm::dvec3 center = piece.mass.center;
  const geometry::PrincipalAxes axes =
      exact_mass ? geometry::principal_axes(piece.mass.inertia) : geometry::PrincipalAxes{};
  for (glm::dvec3& vertex : piece.solid.vertices)
    vertex = glm::conjugate(axes.rotation) * (vertex - center);

  const frame::Pose& pattern = whole.info->look.pattern;
  auto shape = std::make_shared<const scene::Shape>(
      scene::Shape{.kind = scene::ShapeKind::hull, .points = piece.solid.vertices});
  const auto model = splinter_model(piece.solid, fractured);
  Blueprint blueprint{
      .source = whole.source,
      .shape = shape,
      .collider = std::make_shared<const Collider>(
          *shape, Collider::Options{.margin = whole.source->breakable->margin}),
      .model = painter.paint(model, {center, axes.rotation}),
      .unpainted = model,
      .pattern = {pattern.to_world(center), pattern.orientation * glm::quat(axes.rotation)},
      .mass = density * piece.mass.volume,
      .inertia = exact_mass ? std::optional(density * axes.moments) : std::nullopt,
      .splinter = true,
  };
  return {std::move(blueprint), to_bullet(center, axes.rotation)};
}

std::vector<Splinter> cut(const World& world, const Entity& whole,
                          const std::optional<glm::dvec3>& impact) {
  const scene::Body& source = *whole.source;
  const frame::Model& model = *whole.info->model;
  geometry::FracturePattern pattern{.pieces = source.breakable->pieces,
                                    .grain = grain_of(source, model),
                                    .elongation = source.breakable->elongation,
                                    .focus = source.breakable->focus};
  if (impact) {
    const glm::dvec3 local = to_glm(whole.pose().invXform(to_bullet(*impact)));
    pattern.impact = glm::clamp(local, glm::dvec3(model.low), glm::dvec3(model.high));
  }

  std::vector<geometry::Polyhedron> solids = convex_parts(source.shape);
  const Surface surface(solids);
  const Painter painter(whole.info->model);
  geometry::Random random(world.scene.seed, whole.name());
  std::vector<geometry::Piece> pieces = geometry::fracture(std::move(solids), pattern, random);

  double volume = 0;
  for (const geometry::Piece& piece : pieces) volume += piece.mass.volume;
  const double density = mass_of(source) / volume;
  std::vector<Splinter> splinters;
  splinters.reserve(pieces.size());
  for (geometry::Piece& piece : pieces) {
    splinters.push_back(make_splinter(std::move(piece), density, whole, surface, painter,
                                      world.has(scene::Fix::exact_mass)));
  }
  return splinters;
}

}  // namespace

void shatter(World& world, Entity& whole, const std::optional<glm::dvec3>& impact) {
  const std::vector<Splinter> splinters = cut(world, whole, impact);
  const std::string name = whole.name();
  const btTransform pose = whole.pose();
  const btVector3 center = whole.body->getCenterOfMassPosition();
  const btVector3 velocity = whole.body->getLinearVelocity();
  const btVector3 spin = whole.body->getAngularVelocity();
  world.events.push_back({.time = world.clock.time(),
                          .type = frame::EventType::shatter,
                          .a = name,
                          .point = to_glm(center)});
  world.remove(whole);

  for (const Splinter& splinter : splinters) {
    btRigidBody& body =
        *world.add(splinter.blueprint, world.name_for_copy(name), pose * splinter.place).body;
    body.setLinearVelocity(velocity + spin.cross(body.getCenterOfMassPosition() - center));
    body.setAngularVelocity(spin);
  }
}

}  // namespace impactlab::sim
