// Three ragdolls are pushed off the top of a flight of stairs.
#include "level.hpp"

namespace {

class Ragdolls : public Actor {
 public:
  explicit Ragdolls(Level& level) : level_(level) {
    for (int step = 0; step < 6; ++step) {
      const btScalar top = 0.3F * static_cast<btScalar>(6 - step);
      level.add_body(level.box({0.4F, top, 8}), 0,
                     at({0.4F * static_cast<btScalar>(step), top / 2, -20}));
    }
    for (const btScalar z : {-22.0F, -20.0F, -18.0F}) add_figure({0, 1.85F, z});
  }

  void update(btScalar time) override {
    for (const auto& [joint, on_a, on_b] : anchors_) {
      const btScalar gap = (joint->getRigidBodyA().getWorldTransform() * on_a)
                               .distance(joint->getRigidBodyB().getWorldTransform() * on_b);
      widest_joint_ = btMax(widest_joint_, gap);
    }
    for (btHingeConstraint* hinge : hinges_) {
      if (time < 10) break;
      const btScalar angle = hinge->getHingeAngle();
      worst_bend_ = btMax(worst_bend_, btMax(-angle, angle - greatest_bend));
    }
  }

  void run_checks() override {
    btScalar lowest = BT_LARGE_FLOAT;
    btScalar highest = 0;
    int awake = 0;
    for (const btRigidBody* part : parts_) {
      lowest = btMin(lowest, drawn_position(*part).y());
      highest = btMax(highest, drawn_position(*part).y());
      awake += part->isActive() ? 1 : 0;
    }
    check("ragdolls: the widest that a joint opened", widest_joint_, 0, 0.1);
    check("ragdolls: a knee or elbow rests past its limit by", worst_bend_, 0, 0.1);
    check("ragdolls: height of the lowest part", lowest, 0.03, 0.2);
    check("ragdolls: height of the highest part", highest, 0.1, 1.6);
    check("ragdolls: parts awake at the end", awake, 0, 0);
  }

 private:
  static constexpr btScalar greatest_bend = 2.2F;

  struct Anchors {
    btTypedConstraint* joint;
    btVector3 on_a;
    btVector3 on_b;
  };

  void add_figure(const btVector3& feet) {
    const auto part = [&](btScalar mass, btScalar radius, btScalar bottom, btScalar top,
                          btScalar z) -> btRigidBody& {
      auto& capsule = level_.make<btCapsuleShape>(radius, top - bottom - 2 * radius);
      btRigidBody& body =
          level_.add_body(capsule, mass, at(feet + btVector3(0, (bottom + top) / 2, z)));
      body.setDamping(0.05F, 0.85F);
      body.setSleepingThresholds(1.6F, 2.5F);
      body.setLinearVelocity({2 + top / 2, 0, 0});
      parts_.push_back(&body);
      return body;
    };
    btRigidBody& hips = part(12, 0.12F, 0.88F, 1.14F, 0);
    btRigidBody& chest = part(20, 0.14F, 1.14F, 1.52F, 0);
    add_socket(hips, chest, feet + btVector3(0, 1.14F, 0), 0.5F);
    add_socket(chest, part(5, 0.1F, 1.54F, 1.8F, 0), feet + btVector3(0, 1.53F, 0), 0.7F);
    for (const btScalar side : {-1.0F, 1.0F}) {
      btRigidBody& thigh = part(8, 0.07F, 0.46F, 0.88F, 0.1F * side);
      add_socket(hips, thigh, feet + btVector3(0, 0.88F, 0.1F * side), 1);
      add_hinge(thigh, part(5, 0.06F, 0, 0.46F, 0.1F * side),
                feet + btVector3(0, 0.46F, 0.1F * side));
      btRigidBody& arm = part(3, 0.05F, 1.15F, 1.47F, 0.22F * side);
      add_socket(chest, arm, feet + btVector3(0, 1.47F, 0.22F * side), 1.4F);
      add_hinge(arm, part(2, 0.045F, 0.8F, 1.15F, 0.22F * side),
                feet + btVector3(0, 1.15F, 0.22F * side));
    }
  }

  template <class Joint>
  Joint& join(btRigidBody& a, btRigidBody& b, const btTransform& frame) {
    const btTransform in_a = a.getWorldTransform().inverse() * frame;
    const btTransform in_b = b.getWorldTransform().inverse() * frame;
    auto& joint = level_.make<Joint>(a, b, in_a, in_b);
    level_.world().addConstraint(&joint, true);
    anchors_.push_back({&joint, in_a.getOrigin(), in_b.getOrigin()});
    return joint;
  }

  /// It twists about the frame's X axis, which is turned upright.
  void add_socket(btRigidBody& a, btRigidBody& b, const btVector3& place, btScalar swing) {
    join<btConeTwistConstraint>(a, b, at(place, {btVector3(0, 0, 1), SIMD_HALF_PI}))
        .setLimit(swing, swing, 0.4F);
  }

  void add_hinge(btRigidBody& a, btRigidBody& b, const btVector3& place) {
    hinges_.push_back(&join<btHingeConstraint>(a, b, at(place)));
    hinges_.back()->setLimit(0, greatest_bend);
  }

  Level& level_;
  std::vector<btRigidBody*> parts_;
  std::vector<Anchors> anchors_;
  std::vector<btHingeConstraint*> hinges_;
  btScalar widest_joint_ = 0;
  btScalar worst_bend_ = 0;
};

}  // namespace

Actor& add_ragdolls(Level& level) {
  return level.make<Ragdolls>(level);
}
