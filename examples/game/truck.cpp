// A truck drives along Z through a stack of boxes, and brakes at a checkpoint. Another is parked on
// a slope.
#include "trigger.hpp"

namespace {

constexpr btScalar truck_mass = 1000;

btRaycastVehicle& add_vehicle(Level& level, const btTransform& pose) {
  // The shape sits above the centre of mass, so that the truck does not roll over.
  auto& shape = level.make<btCompoundShape>();
  shape.addChildShape(at({0, 0.3F, 0}), &level.box({1.8F, 0.8F, 4}));
  btRigidBody& chassis = level.add_body(shape, truck_mass, pose);
  level.name(chassis, "truck");

  btRaycastVehicle::btVehicleTuning tuning;
  tuning.m_suspensionStiffness = 20;
  tuning.m_suspensionCompression = 4.4F;
  tuning.m_suspensionDamping = 2.3F;
  auto& rays = level.make<btDefaultVehicleRaycaster>(&level.world());
  auto& vehicle = level.make<btRaycastVehicle>(tuning, &chassis, &rays);
  vehicle.setCoordinateSystem(0, 1, 2);
  for (const btScalar z : {1.4F, -1.4F}) {
    for (const btScalar x : {0.8F, -0.8F}) {
      vehicle.addWheel({x, 0.2F, z}, {0, -1, 0}, {-1, 0, 0}, 0.4F, 0.4F, tuning, z > 0);
    }
  }
  level.world().addAction(&vehicle);
  return vehicle;
}

class Trucks : public Actor {
 public:
  explicit Trucks(Level& level)
      : driven_(add_vehicle(level, at({-20, 0.6F, 0}))),
        parked_(add_vehicle(level, at({-40, 2.8F, 0}, slope()))),
        checkpoint_(level, level.box({10, 4, 1}), {-20, 2, 40}) {
    driven_.getRigidBody()->setActivationState(DISABLE_DEACTIVATION);
    level.add_body(level.box({6, 0.4F, 20}), 0, at({-40, 2, 0}, slope()));
    btBoxShape& carton = level.box({0.6F, 0.6F, 0.6F});
    for (const btScalar y : {0.3F, 0.9F, 1.5F}) {
      boxes_.push_back(&level.add_body(carton, 4, at({-19.3F, y, 24})));
    }
    for (int wheel = 0; wheel < 4; ++wheel) parked_.setBrake(100, wheel);
  }

  void update(btScalar time) override {
    const btRigidBody& chassis = *driven_.getRigidBody();
    for (const btCollisionObject* object : checkpoint_.contents()) {
      if (object == &chassis && arrived_at_ < 0) arrived_at_ = time;
    }
    const bool drives = time > 1 && arrived_at_ < 0;
    for (int wheel = 0; wheel < 4; ++wheel) {
      driven_.applyEngineForce(drives && wheel >= 2 ? 1500 : 0, wheel);
      driven_.setBrake(drives ? 0 : 30, wheel);
    }
    if (time < 4) speed_after_3_s_ = chassis.getLinearVelocity().z();
    if (time < 10) parked_place_ = drawn_position(*parked_.getRigidBody());
  }

  void run_checks() override {
    const btRigidBody& chassis = *driven_.getRigidBody();
    check("truck: speed after 3 s at 3 m/s2", speed_after_3_s_, 8.7, 9.2);
    check("truck: its nose reaches the checkpoint at time", arrived_at_, 5.9, 6.2);
    check("truck: stops at Z", drawn_position(chassis).z(), 50, 56);
    check("truck: forward speed at the end", chassis.getLinearVelocity().z(), -0.05, 0.05);
    // Each spring gives way by g / (4 x stiffness).
    check("truck: length of a spring", driven_.getWheelInfo(0).m_raycastInfo.m_suspensionLength,
          0.267, 0.287);
    check("truck: the box at its nose is thrown by", drawn_position(*boxes_[1]).z() - 24, 5, 60);
    check("truck: the box above its roof falls to height", drawn_position(*boxes_[2]).y(), 0.25,
          1.6);
    const btRigidBody& parked = *parked_.getRigidBody();
    check("parked truck: is asleep", parked.isActive() ? 0 : 1, 1, 1);
    check("parked truck: creeps in the last 10 s by",
          drawn_position(parked).distance(parked_place_), 0, 0.01);
  }

 private:
  static btQuaternion slope() { return {btVector3(1, 0, 0), btRadians(5)}; }

  btRaycastVehicle& driven_;
  btRaycastVehicle& parked_;
  Trigger checkpoint_;
  std::vector<btRigidBody*> boxes_;

  btScalar arrived_at_ = -1;
  btScalar speed_after_3_s_ = 0;
  btVector3 parked_place_{0, 0, 0};
};

}  // namespace

Actor& add_truck(Level& level) {
  return level.make<Trucks>(level);
}
