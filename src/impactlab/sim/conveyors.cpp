#include "impactlab/sim/conveyors.hpp"

#include <BulletDynamics/Dynamics/btDynamicsWorld.h>

#include <algorithm>

#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {

void Conveyors::update(Entity& entity) {
  if (entity.is_dynamic()) return;
  const bool runs = entity.source->is_conveyor();
  btRigidBody& body = *entity.body;
  // Only a kinematic body that is awake keeps its load awake.
  if (runs) body.forceActivationState(DISABLE_DEACTIVATION);
  if (runs == (std::ranges::count(belts_, &entity) > 0)) return;
  if (runs) {
    belts_.push_back(&entity);
    world_.setInternalTickCallback(start, this, true);
    world_.setInternalTickCallback(stop, this, false);
  } else {
    remove(entity);
  }
  if (entity.info->type != frame::BodyType::fixed) return;
  body.setCollisionFlags(body.getCollisionFlags() ^ btCollisionObject::CF_KINEMATIC_OBJECT);
  if (!runs) body.forceActivationState(ISLAND_SLEEPING);
  if (body.isInWorld()) world_.updateSingleAabb(&body);
}

// Any earlier, and Bullet would overwrite it with the velocity at which the body has moved.
void Conveyors::start(btDynamicsWorld* world, btScalar /*step*/) {
  for (const Entity* belt : static_cast<Conveyors*>(world->getWorldUserInfo())->belts_) {
    btRigidBody& body = *belt->body;
    body.setLinearVelocity(body.getLinearVelocity() + to_bullet(belt->source->surface_velocity));
  }
}

void Conveyors::stop(btDynamicsWorld* world, btScalar /*step*/) {
  for (const Entity* belt : static_cast<Conveyors*>(world->getWorldUserInfo())->belts_)
    belt->body->setLinearVelocity({0, 0, 0});
}

}  // namespace impactlab::sim
