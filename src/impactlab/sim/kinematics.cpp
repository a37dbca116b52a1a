// Tells Bullet where kinematic bodies are, in each of the ways that people do.

#include <map>

#include "impactlab/scene/instances.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/changed_key.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/drive.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

using Method = scene::Motion::Method;

Method method_of(const Entity& entity) {
  return entity.source->motion ? entity.source->motion->method : Method::both;
}

bool moves_by_hand(const Command& command) {
  return std::holds_alternative<Grab>(command) || std::holds_alternative<Drag>(command) ||
         std::holds_alternative<Release>(command) || std::holds_alternative<MoveNow>(command);
}

class Kinematics final : public Behaviour {
 public:
  explicit Kinematics(World& world) : world_(world) {
    for (const scene::Body& source : world.scene.bodies) {
      if (source.type == frame::BodyType::kinematic) start(source, true);
    }
  }

  void execute(const Command& command) override {
    if (const ChangedKey key(command); key.moves_body()) {
      for (const std::string& name : key.names) {
        const scene::Body& source = *world_.scene.find_body(name);
        if (source.type == frame::BodyType::kinematic) start(source, refreshes_box(source));
      }
    }
    if (!moves_by_hand(command)) return;
    for_each([&](Entity& entity, Drive& drive) {
      if (const auto* grab = std::get_if<Grab>(&command)) {
        drive.release();
        if (grab->body == entity.name()) drive.grab(grab->local_point);
      }
      if (const auto* drag = std::get_if<Drag>(&command)) drive.drag(drag->target);
      if (std::holds_alternative<Release>(command)) drive.release();
      if (std::holds_alternative<MoveNow>(command)) {
        drive.arrive();
        jump(entity, drive, refreshes_box(*entity.source));
      }
    });
  }

  void before_step(double length) override {
    for_each([&](Entity& entity, Drive& drive) {
      drive.advance(length);
      place(entity, drive);
      // To Bullet, a teleported body is static.
      if (!world_.bullet().getForceUpdateAllAabbs())
        world_.bullet().updateSingleAabb(entity.body.get());
    });
  }

 private:
  template <class Visit>
  void for_each(Visit visit) {
    for (auto& [id, drive] : drives_) {
      if (Entity* entity = world_.find(id)) visit(*entity, drive);
    }
  }

  bool refreshes_box(const scene::Body& source) const {
    if (source.motion && source.motion->refresh_box) return *source.motion->refresh_box;
    return world_.has(scene::Fix::kinematic_flags) || world_.has(scene::Fix::kinematic_contact);
  }

  void start(const scene::Body& source, bool refresh_box) {
    for (const scene::Instance& instance : scene::instances(world_.scene, source)) {
      Entity* entity = world_.find(instance.name);
      if (entity == nullptr) continue;
      const Drive drive(source, {instance.position, instance.orientation});
      entity->drive = &drives_.insert_or_assign(entity->id, drive).first->second;
      if (world_.clock.steps() == 0) entity->motion_state->setWorldTransform(transform_of(drive));
      jump(*entity, drive, refresh_box);
    }
  }

  static btTransform transform_of(const Drive& drive) {
    const Drive::Pose pose = drive.pose();
    return to_bullet(pose.position, pose.orientation);
  }

  static void place(Entity& entity, const Drive& drive) {
    const Method method = method_of(entity);
    btRigidBody& body = *entity.body;
    if (method == Method::teleport) {
      body.setLinearVelocity({0, 0, 0});
      body.setAngularVelocity({0, 0, 0});
      body.forceActivationState(ISLAND_SLEEPING);  // As Bullet leaves every static body.
      body.setInterpolationWorldTransform(transform_of(drive));
    }
    body.setCollisionFlags(method == Method::teleport ? btCollisionObject::CF_STATIC_OBJECT
                                                      : btCollisionObject::CF_KINEMATIC_OBJECT);
    body.setWorldTransform(transform_of(drive));
    if (method != Method::transform_only)
      entity.motion_state->setWorldTransform(body.getWorldTransform());
  }

  /// Moves a body between steps, so that the next step sees no velocity in it.
  void jump(Entity& entity, const Drive& drive, bool refresh_box) const {
    place(entity, drive);
    btTransform known;
    entity.motion_state->getWorldTransform(known);
    entity.body->setInterpolationWorldTransform(known);
    entity.previous = entity.body->getWorldTransform();
    if (refresh_box) world_.bullet().updateSingleAabb(entity.body.get());
  }

  World& world_;
  std::map<frame::BodyId, Drive> drives_;
};

}  // namespace

std::unique_ptr<Behaviour> make_kinematics(World& world) {
  return std::make_unique<Kinematics>(world);
}

}  // namespace impactlab::sim
