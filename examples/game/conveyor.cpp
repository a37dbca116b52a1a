// Parcels ride two belts along X, and drop into a chute that takes them out of the world. The belts
// are made in the two usual ways.
#include <algorithm>

#include "trigger.hpp"

namespace {

class Conveyor : public Actor {
 public:
  explicit Conveyor(Level& level)
      : level_(level),
        parcel_shape_(level.box({0.4F, 0.3F, 0.4F})),
        first_belt_(level.add_kinematic(level.box({4, 0.2F, 1}), at({2, 1.4F, 20}))),
        chute_(level, level.box({3, 0.5F, 3}), {10.5F, 0.25F, 20}) {
    level.name(first_belt_, "belt");
    first_belt_.setFriction(1);
    btRigidBody& second_belt = level.add_body(level.box({5, 0.2F, 1}), 0, at({6.5F, 1.35F, 20}));
    second_belt.setFriction(1);
    second_belt.setUserPointer(this);
    second_belt.setCollisionFlags(second_belt.getCollisionFlags() |
                                  btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
    level.world().getSolverInfo().m_solverMode |=
        SOLVER_ENABLE_FRICTION_DIRECTION_CACHING | SOLVER_USE_2_FRICTION_DIRECTIONS;
  }

  void update(btScalar time) override {
    if (sent_ < 5 && time > static_cast<btScalar>(2 * sent_)) {
      parcels_.push_back(&level_.add_body(parcel_shape_, 3, at({0.5F, 1.7F, 20})));
      level_.name(*parcels_.back(), "parcel");
      ++sent_;
    }
    for (const btCollisionObject* object : chute_.contents()) {
      const auto parcel = std::ranges::find(parcels_, object);
      if (parcel == parcels_.end()) continue;
      level_.world().removeRigidBody(*parcel);
      parcels_.erase(parcel);
      ++delivered_;
    }
  }

  /// The first belt is a kinematic body that claims a velocity, and stays where it is.
  void before_step() override { first_belt_.setLinearVelocity({first_speed, 0, 0}); }

  /// The second tells each contact how fast its surfaces should slide.
  void shape_contact(btManifoldPoint& point, const btCollisionObjectWrapper& /*own*/,
                     const btCollisionObjectWrapper& /*other*/, bool is_first) override {
    point.m_contactPointFlags |= BT_CONTACT_FLAG_LATERAL_FRICTION_INITIALIZED;
    point.m_lateralFrictionDir1 = {1, 0, 0};
    point.m_lateralFrictionDir2 = {0, 0, 1};
    point.m_contactMotion1 = is_first ? -second_speed : second_speed;
  }

  void after_step() override {
    for (const btRigidBody* parcel : parcels_) {
      const btScalar x = parcel->getCenterOfMassPosition().x();
      if (x > 2 && x < 3) speed_on_first_ = parcel->getLinearVelocity().x();
      if (x > 7 && x < 8) speed_on_second_ = parcel->getLinearVelocity().x();
    }
  }

  void run_checks() override {
    check("conveyor: speed on the kinematic belt", speed_on_first_, 0.97, 1.03);
    check("conveyor: speed on the belt of contact motion", speed_on_second_, 1.95, 2.05);
    check("conveyor: parcels delivered", delivered_, 5, 5);
    check("conveyor: where the kinematic belt ends, X", first_belt_.getCenterOfMassPosition().x(),
          2, 2);
  }

 private:
  static constexpr btScalar first_speed = 1;
  static constexpr btScalar second_speed = 2;

  Level& level_;
  btBoxShape& parcel_shape_;
  btRigidBody& first_belt_;
  Trigger chute_;
  std::vector<btRigidBody*> parcels_;

  int sent_ = 0;
  int delivered_ = 0;
  btScalar speed_on_first_ = 0;
  btScalar speed_on_second_ = 0;
};

}  // namespace

Actor& add_conveyor(Level& level) {
  return level.make<Conveyor>(level);
}
