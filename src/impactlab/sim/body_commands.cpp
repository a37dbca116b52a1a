// Commands that act on bodies directly: throws, pushes, removal and live changes.

#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/changed_key.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

class BodyCommands final : public Behaviour {
 public:
  explicit BodyCommands(World& world) : world_(world) {}

  void execute(const Command& command) override {
    if (const auto* thrown = std::get_if<Throw>(&command)) add_copy(*thrown);
    if (const auto* push = std::get_if<Push>(&command)) apply_impulse(*push);
    if (const auto* blow = std::get_if<Hammer>(&command)) hammer(*blow);
    if (const auto* removal = std::get_if<Remove>(&command)) {
      if (Entity* entity = world_.find(removal->body)) world_.remove(*entity);
    }
    const ChangedKey key(command);
    if (key.table == "world") change_world(key);
    if (key.table != "body") return;
    for (const std::string& name : key.names) {
      const scene::Body& source = *world_.scene.find_body(name);
      change_body(source, key);
      if (!source.split) continue;
      for (const scene::Body& node : world_.scene.bodies) {
        if (scene::whole_of(node.name) == name && !node.lineage.stated.contains(key.field))
          change_body(node, key);
      }
    }
  }

 private:
  void add_copy(const Throw& thrown) {
    const scene::Body* source = world_.scene.find_body(thrown.body);
    if (source == nullptr || source->type != frame::BodyType::dynamic) return;
    if (std::ssize(world_.entities()) >= scene::max_bodies) return;
    Entity& entity = world_.add(*source, world_.name_for_copy(source->name),
                                to_bullet(thrown.position, source->placement.quaternion()));
    entity.body->setLinearVelocity(to_bullet(thrown.velocity));
    entity.body->setAngularVelocity(to_bullet(source->angular_velocity));
  }

  void apply_impulse(const Push& push) {
    Entity* entity = world_.find(push.body);
    if (entity == nullptr || !entity->is_dynamic()) return;
    btRigidBody& body = *entity->body;
    // At the centre of mass of a free body it stands for a push on all of it.
    if (entity->bonding &&
        (entity->info->held || to_bullet(push.point) != body.getCenterOfMassPosition()))
      return shove(*entity, push.point, push.impulse);
    body.applyImpulse(to_bullet(push.impulse),
                      to_bullet(push.point) - body.getCenterOfMassPosition());
    world_.activity.disturb(*entity);
    world_.wake_after_push(*entity);
  }

  void hammer(const Hammer& blow) {
    constexpr double steel_density = 7800;
    Entity* entity = world_.find(blow.body);
    const double speed = glm::length(blow.velocity);
    if (entity == nullptr || !entity->is_dynamic() || !(speed > 0 && blow.mass > 0) ||
        !std::isfinite(speed + blow.mass))
      return;
    btRigidBody& body = *entity->body;
    const btVector3 way = to_bullet(blow.velocity / speed);
    const btVector3 arm = to_bullet(blow.point) - body.getCenterOfMassPosition();
    const double closing = speed - body.getVelocityInLocalPoint(arm).dot(way);
    if (closing <= 0) return;
    const double impulse =
        closing / (1 / blow.mass + body.computeImpulseDenominator(to_bullet(blow.point), way));
    give_blow(*entity, arm, to_glm(way) * impulse, closing, std::cbrt(blow.mass / steel_density));
  }

  /// As by something large and slow.
  static void shove(Entity& entity, const glm::dvec3& point, const glm::dvec3& impulse) {
    constexpr double speed = 5;
    constexpr double size = 2;
    give_blow(entity, to_bullet(point) - entity.body->getCenterOfMassPosition(), impulse, speed,
              size);
  }

  void change_world(const ChangedKey& key) {
    world_.clock.set_rate(world_.scene.world.step_hz);
    if (key.field != "gravity" && key.field != "sleeping") return;
    for (const auto& entity : world_.entities()) {
      world_.tune(*entity);
      entity->body->activate();
    }
    // Bullet passes it on only to bodies that are awake.
    world_.bullet().setGravity(to_bullet(world_.scene.world.gravity));
  }

  void change_body(const scene::Body& source, const ChangedKey& key) {
    if (key.moves_body() || key.field == "velocity" || key.field == "angular_velocity") {
      for (const scene::Instance& instance : scene::instances(world_.scene, source)) {
        if (Entity* entity = world_.find(instance.name)) change_state(*entity, instance, key);
      }
    } else if (key.field == "mass" || key.field == "density" || key.field == "margin" ||
               key.field == "center_shift") {
      world_.rebuild(source);
    } else if (key.field == "group" || key.field == "mask") {
      for (const auto& entity : world_.entities()) {
        if (entity->source == &source) refilter(world_, *entity);
        entity->body->activate();  // Whatever rested on it may fall now.
      }
    } else {
      const bool only_looks =
          key.field == "color" || key.field == "material" || key.field == "trail";
      for (const auto& entity : world_.entities()) {
        if (entity->source != &source) continue;
        world_.tune(*entity);
        if (!only_looks) entity->body->activate(entity->info->type == frame::BodyType::kinematic);
      }
    }
  }

  void change_state(Entity& entity, const scene::Instance& instance, const ChangedKey& key) {
    if (entity.info->type == frame::BodyType::kinematic) return;  // The kinematics move those.
    btRigidBody& body = *entity.body;
    world_.activity.disturb(entity);
    if (key.moves_body()) {
      world_.bonded.release(entity);
      body.setCenterOfMassTransform(to_bullet(instance.position, instance.orientation) *
                                    entity.shape_in_body.inverse());
      entity.previous = body.getWorldTransform();
      // To Bullet a conveyor is kinematic, and would seem to have swept here.
      body.setInterpolationWorldTransform(entity.previous);
      world_.bullet().updateSingleAabb(&body);
      body.activate();
    } else if (entity.is_free()) {
      if (key.field == "velocity") body.setLinearVelocity(to_bullet(instance.velocity));
      if (key.field == "angular_velocity")
        body.setAngularVelocity(to_bullet(instance.angular_velocity));
      world_.wake_after_push(entity);
    }
  }

  World& world_;
};

}  // namespace

std::unique_ptr<Behaviour> make_body_commands(World& world) {
  return std::make_unique<BodyCommands>(world);
}

}  // namespace impactlab::sim
