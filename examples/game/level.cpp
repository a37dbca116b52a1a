#include "level.hpp"

namespace {

bool on_contact_added(btManifoldPoint& point, const btCollisionObjectWrapper* first, int /*part*/,
                      int /*index*/, const btCollisionObjectWrapper* second, int /*part*/,
                      int /*index*/) {
  for (const btCollisionObjectWrapper* side : {first, second}) {
    const btCollisionObject& object = *side->getCollisionObject();
    if ((object.getCollisionFlags() & btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK) != 0) {
      static_cast<Actor*>(object.getUserPointer())
          ->shape_contact(point, *side, side == first ? *second : *first, side == first);
    }
  }
  return true;
}

template <void (Actor::*event)()>
void on_tick(btDynamicsWorld* world, btScalar /*step*/) {
  for (Actor* actor : static_cast<Level*>(world->getWorldUserInfo())->actors) (actor->*event)();
}

}  // namespace

Level::Level(const char* capture) {
  if (capture != nullptr) recorder_.emplace(*world_, capture);
  world_->setGravity({0, -9.81F, 0});
  world_->getPairCache()->setInternalGhostPairCallback(&ghost_pairs_);
  world_->setInternalTickCallback(on_tick<&Actor::before_step>, this, true);
  world_->setInternalTickCallback(on_tick<&Actor::after_step>, this, false);
  gContactAddedCallback = on_contact_added;
  btRigidBody& ground = add_body(box({300, 2, 300}), 0, at({0, -1, 0}));
  ground.setFriction(1);
  name(ground, "ground");
}

Level::~Level() {
  while (world_->getNumConstraints() > 0) world_->removeConstraint(world_->getConstraint(0));
  while (world_->getNumCollisionObjects() > 0) {
    world_->removeCollisionObject(world_->getCollisionObjectArray()[0]);
  }
  world_.reset();
  while (!things_.empty()) things_.pop_back();
}

btRigidBody& Level::add_body(btCollisionShape& shape, btScalar mass, const btTransform& pose) {
  btVector3 inertia(0, 0, 0);
  if (mass > 0) shape.calculateLocalInertia(mass, inertia);
  auto& body = make<btRigidBody>(mass, &make<btDefaultMotionState>(pose), &shape, inertia);
  world_->addRigidBody(&body);
  return body;
}

btRigidBody& Level::add_kinematic(btCollisionShape& shape, const btTransform& pose) {
  auto& body = make<btRigidBody>(btScalar{0}, &make<btDefaultMotionState>(pose), &shape);
  body.setCollisionFlags(body.getCollisionFlags() | btCollisionObject::CF_KINEMATIC_OBJECT);
  body.setActivationState(DISABLE_DEACTIVATION);
  world_->addRigidBody(&body);
  return body;
}

void Level::name(const btCollisionObject& object, std::string_view name) {
  if (recorder_) recorder_->name(object, name);
}

void Level::note(const btCollisionObject& object, std::string_view text) {
  if (recorder_) recorder_->note(object, text);
}

void Level::play_frame(btScalar length) {
  for (Actor* actor : actors) actor->update(time_);
  world_->stepSimulation(length, 4, btScalar{1} / 60);
  if (recorder_) recorder_->record(length);
  time_ += length;
}

btVector3 drawn_position(const btRigidBody& body) {
  btTransform pose;
  body.getMotionState()->getWorldTransform(pose);
  return pose.getOrigin();
}
