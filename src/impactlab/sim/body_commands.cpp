// Commands that act on bodies directly: throws, pushes, removal and live changes.

#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/changed_key.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

class BodyCommands final : public Behaviour {
 public:
  explicit BodyCommands(World& world) : world_(world) {}

  void execute(const Command& command) override {
    if (const auto* thrown = std::get_if<Throw>(&command)) add_copy(*thrown);
    if (const auto* push = std::get_if<Push>(&command)) apply_impulse(*push);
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
    body.applyImpulse(to_bullet(push.impulse),
                      to_bullet(push.point) - body.getCenterOfMassPosition());
    world_.activity.disturb(*entity);
    world_.wake_after_push(*entity);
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
      body.setCenterOfMassTransform(to_bullet(instance.position, instance.orientation) *
                                    entity.shape_in_body.inverse());
      entity.previous = body.getWorldTransform();
      world_.bullet().updateSingleAabb(&body);
      body.activate();
    } else if (entity.is_dynamic()) {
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
