// Pulls a dynamic body with a spring.

#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// The spring is critically damped and scaled to the body, so that everything feels alike. In
/// rad/s.
constexpr btScalar spring_frequency = 22;
/// Keeps a held body from whirling. In 1/s.
constexpr btScalar spin_damping = 4;

/// The matrix from an impulse at `arm` to the change of that point's velocity.
btMatrix3x3 mobility(const btRigidBody& body, const btVector3& arm) {
  const btMatrix3x3 cross(0, -arm.z(), arm.y(), arm.z(), 0, -arm.x(), -arm.y(), arm.x(), 0);
  return btMatrix3x3::getIdentity() * body.getInvMass() -
         cross * body.getInvInertiaTensorWorld() * cross;
}

class Hand final : public Behaviour {
 public:
  explicit Hand(World& world) : world_(world) {
    world.bonded.after_change.emplace_back([this](const Succession& split) {
      if (split.parent.id != held_) return;
      const btVector3 point = split.parent.pose() * grip_;
      const Entity& heir = split.heir_at(point);
      held_ = heir.id;
      grip_ = heir.pose().invXform(point);
    });
  }

  void execute(const Command& command) override {
    if (const auto* grab = std::get_if<Grab>(&command)) {
      const Entity* entity = world_.find(grab->body);
      held_ = entity != nullptr && entity->is_dynamic() ? entity->id : frame::no_body;
      grip_ = to_bullet(grab->local_point);
      if (entity != nullptr) target_ = entity->pose() * grip_;
    }
    if (const auto* drag = std::get_if<Drag>(&command)) target_ = to_bullet(drag->target);
    if (std::holds_alternative<Release>(command)) held_ = frame::no_body;
  }

  void before_step(double length) override {
    const Entity* entity = world_.find(held_);
    if (entity == nullptr || !entity->is_free()) return;
    btRigidBody& body = *entity->body;
    const btVector3 point = entity->pose() * grip_;
    const btVector3 arm = point - body.getCenterOfMassPosition();

    // A backward Euler step of the spring, which is stable at any step length.
    const btScalar step = to_bullet(length);
    const btScalar phase = spring_frequency * step;
    const btVector3 velocity = body.getVelocityInLocalPoint(arm);
    const btVector3 wanted =
        (velocity + (target_ - point) * spring_frequency * phase) / ((1 + phase) * (1 + phase));
    body.applyImpulse(mobility(body, arm).inverse() * (wanted - velocity), arm);
    body.setAngularVelocity(body.getAngularVelocity() / (1 + spin_damping * step));
    body.activate();
  }

 private:
  World& world_;
  frame::BodyId held_ = frame::no_body;
  btVector3 grip_{0, 0, 0};  ///< In the shape's frame.
  btVector3 target_{0, 0, 0};
};

}  // namespace

std::unique_ptr<Behaviour> make_hand(World& world) {
  return std::make_unique<Hand>(world);
}

}  // namespace impactlab::sim
