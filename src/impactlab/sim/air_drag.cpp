#include "impactlab/sim/air_drag.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "impactlab/scene/shot.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/changed_key.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

double surface_area(const Entity& entity) {
  const scene::Shape& shape = entity.source->shape;
  if (shape.kind == scene::ShapeKind::sphere && !entity.info->splinter)
    return 4 * std::numbers::pi * shape.radius * shape.radius;
  const frame::Model& model = entity.unpainted ? *entity.unpainted : *entity.info->model;
  double sum = 0;
  for (std::size_t index = 0; index < model.indices.size(); index += 3) {
    const auto corner = [&](std::size_t offset) {
      return model.vertices[model.indices[index + offset]].position;
    };
    sum += glm::length(glm::cross(corner(1) - corner(0), corner(2) - corner(0))) / 2;
  }
  return sum;
}

class AirDrag final : public Behaviour {
 public:
  explicit AirDrag(World& world) : world_(world), is_needed_(any_drag()) {
    world_.on_removal.emplace_back([this](const Entity& entity) { areas_.erase(entity.id); });
  }

  void execute(const Command& command) override {
    const ChangedKey key(command);
    const bool air_changed =
        key.table == "world" && (key.field == "wind" || key.field == "air_density");
    if (!air_changed && key.field != "drag") return;
    is_needed_ = any_drag();
    areas_.clear();
    for (Entity* entity : world_.activity.dynamic()) {
      if (entity->source->drag) entity->body->activate();
    }
  }

  void before_step(double length) override {
    if (!is_needed_) return;
    const ballistics::Air air = scene::air_of(world_.scene);
    for (Entity* entity : world_.activity.dynamic()) {
      if (!entity->source->drag) continue;
      // What a steady wind has left lying, the next gust may move.
      if (air.gusts.strength > 0) entity->body->activate();
      if (entity->body->isActive())
        apply_drag(*entity->body, area_of(*entity), air, world_.clock.time(), length);
    }
  }

 private:
  struct Area {
    float mass = 0;  ///< For which it holds; a body may lose pieces.
    double value = 0;
  };

  bool any_drag() const {
    return std::ranges::any_of(world_.scene.bodies,
                               [](const scene::Body& body) { return body.drag.has_value(); });
  }

  double area_of(const Entity& entity) {
    Area& area = areas_[entity.id];
    if (area.mass != entity.info->mass) area = {entity.info->mass, drag_area(entity)};
    return area.value;
  }

  World& world_;
  bool is_needed_;
  std::unordered_map<frame::BodyId, Area> areas_;
};

}  // namespace

double drag_area(const Entity& entity) {
  const std::optional<scene::BodyDrag>& drag = entity.source->drag;
  if (!drag || !entity.is_dynamic()) return 0;
  if (!drag->area) return drag->cd * surface_area(entity) / 4;
  const double share = entity.info->splinter ? entity.info->mass / mass_of(*entity.source) : 1;
  return drag->cd * *drag->area * std::cbrt(share * share);
}

// With the airspeed u, the step h and k = ρ cd A / 2m, the step should end at
//   u' = (u + g h) / (1 + k |u| h).
// That is exact for drag alone, settles at the true terminal speed, and is stable however light the
// body is. The force that gets there is -m k |u| u'.
void apply_drag(btRigidBody& body, double area, const ballistics::Air& air, double time,
                double length) {
  const glm::dvec3 airspeed = to_glm(body.getLinearVelocity()) - air.wind_at(time + length / 2);
  const glm::dvec3 factor = to_glm(body.getLinearFactor());
  const double resistance = air.density * area / 2 * glm::length(airspeed);
  const glm::dvec3 next = (airspeed + to_glm(body.getGravity()) * factor * length) /
                          (1.0 + factor * (resistance * body.getInvMass() * length));
  body.applyCentralForce(to_bullet(-resistance * next));
  // A feather falls below Bullet's sleeping speed, and would stop in the air.
  constexpr btScalar drifting_speed = 0.02F;
  if (body.getLinearVelocity().length() > drifting_speed) body.activate();
}

std::unique_ptr<Behaviour> make_air_drag(World& world) {
  return std::make_unique<AirDrag>(world);
}

}  // namespace impactlab::sim
