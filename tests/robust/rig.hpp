#pragma once

#include <btBulletDynamicsCommon.h>

#include <functional>
#include <memory>
#include <vector>

#include "impactlab/geometry/random.hpp"
#include "impactlab/robust/body.hpp"
#include "impactlab/robust/world.hpp"

namespace impactlab::test {

inline constexpr btScalar gravity = 9.81F;
inline constexpr btScalar rates[] = {30, 60, 240, 1000, 5000};

struct Placement {
  btVector3 position{0, 0, 0};
  btScalar mass = 1;
  btVector3 velocity{0, 0, 0};
  btVector3 spin{0, 0, 0};
  btQuaternion rotation = btQuaternion::getIdentity();
  btScalar friction = 0.5F;
  btScalar restitution = 0;
};

/// A robust world that owns whatever a test puts in it. Fixed things have a friction and a
/// restitution of 1, so that a pair's values are those of the moving body.
class Rig {
 public:
  explicit Rig(btScalar rate = 60, const robust::Fixes& fixes = {}, int threads = 1);
  ~Rig();
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  template <class Shape, class... Arguments>
  Shape* shape(Arguments&&... arguments) {
    auto made = std::make_shared<Shape>(std::forward<Arguments>(arguments)...);
    owned_.push_back(made);
    return made.get();
  }
  btCollisionShape* sphere(btScalar radius) { return shape<btSphereShape>(radius); }
  btCollisionShape* box(btScalar x, btScalar y, btScalar z);
  btCollisionShape* hull(const std::vector<btVector3>& points);
  btCollisionShape* box_hull(btScalar x, btScalar y, btScalar z,
                             const btVector3& offset = {0, 0, 0});
  /// A level square of triangles, `cells` wide.
  btCollisionShape* grid(int cells, btScalar cell_size);
  /// A sphere, box, capsule, cylinder, hull, splinter or compound, about `size` across.
  btCollisionShape* any_shape(int kind, btScalar size, geometry::Random& random);

  robust::Body& add(btCollisionShape* shape, const Placement& placement);
  robust::Body& fixed(btCollisionShape* shape, const btVector3& position,
                      const btQuaternion& rotation = btQuaternion::getIdentity());
  robust::Body& kinematic(btCollisionShape* shape, const btVector3& position);
  /// Its top is at a height of zero.
  robust::Body& ground() { return fixed(box(200, 1, 200), {0, -0.5F, 0}); }

  template <class Joint, class... Arguments>
  Joint& join(Arguments&&... arguments) {
    Joint* joint = shape<Joint>(std::forward<Arguments>(arguments)...);
    world->addConstraint(joint, true);
    return *joint;
  }
  btFixedConstraint& weld(btRigidBody& a, btRigidBody& b, const btVector3& anchor);

  void weightless() const { world->setGravity({0, 0, 0}); }
  void step();
  void run(btScalar seconds, const std::function<void()>& after_each_step = {});

  /// Of the dynamic bodies.
  double energy() const;
  btVector3 momentum() const;
  btVector3 angular_momentum() const;
  double deepest_overlap() const;
  int awake_count() const;

  std::unique_ptr<robust::World> world;
  std::vector<robust::Body*> bodies;  ///< The dynamic ones.
  btScalar step_length;
  double time = 0;

 private:
  std::vector<std::shared_ptr<void>> owned_;
};

btVector3 vector(const glm::dvec3& v);
btQuaternion random_rotation(geometry::Random& random);
btScalar uniform(geometry::Random& random, double low, double high);

inline const btVector3& position(const btRigidBody& body) {
  return body.getCenterOfMassPosition();
}

/// Bullet 2.88 has no `getMass`.
inline btScalar mass_of(const btRigidBody& body) {
  return body.getInvMass() == 0 ? 0 : 1 / body.getInvMass();
}

/// All cures but one.
inline robust::Fixes without(bool robust::Fixes::* cure) {
  robust::Fixes fixes;
  fixes.*cure = false;
  return fixes;
}

}  // namespace impactlab::test
