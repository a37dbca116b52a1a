// The player walks along X: up a kerb, over a low wall, and to a switch that raises a door. At the
// far wall they shoot a can off a post.
#include <BulletDynamics/Character/btKinematicCharacterController.h>

#include "trigger.hpp"

namespace {

class Player : public Actor {
 public:
  explicit Player(Level& level)
      : level_(level),
        ghost_(level.make<btPairCachingGhostObject>()),
        switch_(level, level.make<btSphereShape>(btScalar{1}), {13, 1, 0}),
        door_(level.add_kinematic(level.box({0.2F, 3, 4}), at({14, 1.5F, 0}))),
        can_(level.add_body(level.make<btCylinderShape>(btVector3(0.1F, 0.15F, 0.1F)), 0.5F,
                            at({19.5F, 1.15F, -6}))) {
    level.add_body(level.box({2, 0.2F, 4}), 0, at({4, 0.1F, 0}));
    level.add_body(level.box({0.4F, 0.7F, 4}), 0, at({9, 0.35F, 0}));
    level.add_body(level.box({1, 4, 4}), 0, at({20.5F, 2, 0}));
    level.add_body(level.box({0.3F, 1, 0.3F}), 0, at({19.5F, 0.5F, -6}));

    auto& capsule = level.make<btCapsuleShape>(radius, height - 2 * radius);
    ghost_.setCollisionShape(&capsule);
    ghost_.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
    controller_ = &level.make<btKinematicCharacterController>(&ghost_, &capsule, btScalar{0.35F},
                                                              btVector3(0, 1, 0));
    ghost_.setWorldTransform(at({0, height / 2 + 0.1F, 0}));
    controller_->setGravity(level.world().getGravity());
    controller_->setWalkDirection({speed / 60, 0, 0});
    level.world().addCollisionObject(&ghost_, btBroadphaseProxy::CharacterFilter,
                                     btBroadphaseProxy::AllFilter);
    level.world().addAction(controller_);
    level.name(ghost_, "player");
    level.name(door_, "door");
    level.name(can_, "can");
  }

  void update(btScalar time) override {
    if (!has_jumped_ && place().x() > 7.5F && controller_->canJump()) {
      controller_->jump({0, 5, 0});
      has_jumped_ = true;
    }
    if (pressed_at_ < 0 && !switch_.contents().empty()) {
      pressed_at_ = time;
      pressed_from_ = place().x();
    }
    if (pressed_at_ >= 0) {
      const btScalar lift = btMin(time - pressed_at_, btScalar{3});
      door_.getMotionState()->setWorldTransform(at({14, 1.5F + lift, 0}));
      if (lift < 1.5F) furthest_while_shut_ = btMax(furthest_while_shut_, place().x());
    }
    if (hit_ == nullptr && time > 14) shoot();
  }

  void after_step() override {
    const btScalar feet = place().y() - height / 2;
    if (btFabs(place().x() - 4) < 0.5F) feet_on_kerb_ = feet;
    highest_feet_ = btMax(highest_feet_, feet);
  }

  void run_checks() override {
    check("player: height of the feet on the kerb", feet_on_kerb_, 0.15, 0.27);
    check("player: height of a jump at 5 m/s", highest_feet_, 1.1, 1.45);
    check("player: reaches the switch's sphere at X", pressed_from_, 11.55, 11.8);
    check("player: is held by the shut door at X", furthest_while_shut_, 13.3, 13.75);
    check("player: ends against the far wall at X", place().x(), 19.4, 19.85);
    check("player: left in the switch", static_cast<double>(switch_.contents().size()), 0, 0);
    check("player: the shot hits the can", hit_ == &can_ ? 1 : 0, 1, 1);
    check("player: the can ends on the ground, at height", drawn_position(can_).y(), 0.08, 0.17);
  }

 private:
  static constexpr btScalar radius = 0.3F;
  static constexpr btScalar height = 1.8F;
  static constexpr btScalar speed = 2.5F;

  const btVector3& place() const { return ghost_.getWorldTransform().getOrigin(); }

  void shoot() {
    const btVector3 eye = place() + btVector3(0, 0.7F, 0);
    const btVector3 aim = (drawn_position(can_) - eye).normalized();
    btCollisionWorld::ClosestRayResultCallback ray(eye, eye + aim * 50);
    ray.m_collisionFilterMask = btBroadphaseProxy::DefaultFilter | btBroadphaseProxy::StaticFilter;
    level_.world().rayTest(ray.m_rayFromWorld, ray.m_rayToWorld, ray);
    hit_ = ray.m_collisionObject;
    if (hit_ != &can_) return;
    level_.note(can_, "shot by the player");
    can_.activate();
    can_.applyImpulse(aim * 1.5F, ray.m_hitPointWorld - can_.getCenterOfMassPosition());
  }

  Level& level_;
  btPairCachingGhostObject& ghost_;
  btKinematicCharacterController* controller_ = nullptr;
  Trigger switch_;
  btRigidBody& door_;
  btRigidBody& can_;

  bool has_jumped_ = false;
  btScalar feet_on_kerb_ = 0;
  btScalar highest_feet_ = 0;
  btScalar pressed_at_ = -1;
  btScalar pressed_from_ = 0;
  btScalar furthest_while_shut_ = 0;
  const btCollisionObject* hit_ = nullptr;
};

}  // namespace

Actor& add_player(Level& level) {
  return level.make<Player>(level);
}
