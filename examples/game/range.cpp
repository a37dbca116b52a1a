// Three grenades are thrown at a thin fence, each harder than the last. They should all drop in
// front of it. With `has_bug`, whoever made them forgot continuous collision.
#include <string>

#include "level.hpp"

namespace {

class Range : public Actor {
 public:
  Range(Level& level, bool has_bug)
      : level_(level), has_bug_(has_bug), shape_(level.make<btSphereShape>(radius)) {
    level.name(level.add_body(level.box({0.05F, 2, 4}), 0, at({fence, 1, -40})), "fence");
    btBoxShape& crate = level.box({0.6F, 0.6F, 0.6F});
    for (const btScalar z : {-40.32F, -39.68F})
      level.name(level.add_body(crate, 8, at({fence + 1.6F, 0.3F, z})), "crate");
    level.name(level.add_body(crate, 8, at({fence + 1.6F, 0.9F, -40})), "crate");
  }

  void update(btScalar time) override {
    const auto thrown = static_cast<btScalar>(grenades_.size());
    if (thrown == 3 || time < 3 + 2 * thrown) return;
    const btScalar speed = speeds[grenades_.size()];
    const btScalar flight = distance / speed;
    btRigidBody& grenade =
        level_.add_body(shape_, 0.4F, at({fence - distance, 1.1F, -41 + thrown / 2}));
    grenade.setLinearVelocity({speed, 9.81F * flight / 2, 0});
    grenade.setDamping(0, 0.9F);
    if (!has_bug_) {
      grenade.setCcdMotionThreshold(radius);
      grenade.setCcdSweptSphereRadius(0.8F * radius);
    }
    grenades_.push_back(&grenade);
    level_.name(grenade, "grenade_" + std::to_string(grenades_.size()));
    level_.note(grenade, "thrown at " + std::to_string(static_cast<int>(speed)) + " m/s");
  }

  void after_step() override {
    for (const btRigidBody* grenade : grenades_)
      furthest_ = btMax(furthest_, grenade->getCenterOfMassPosition().x() - fence);
  }

  void run_checks() override {
    check("range: how far a grenade got beyond the fence", furthest_, -1, 0);
  }

 private:
  static constexpr btScalar radius = 0.08F;
  static constexpr btScalar fence = 10;
  static constexpr btScalar distance = 6.2F;
  static constexpr btScalar speeds[] = {4, 5, 30};

  Level& level_;
  bool has_bug_;
  btSphereShape& shape_;
  std::vector<btRigidBody*> grenades_;
  btScalar furthest_ = -distance;
};

}  // namespace

Actor& add_range(Level& level, bool has_bug) {
  return level.make<Range>(level, has_bug);
}
