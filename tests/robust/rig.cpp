#include "robust/rig.hpp"

#include <algorithm>

namespace impactlab::test {
namespace {

btVector3 own_angular_momentum(const btRigidBody& body) {
  const btMatrix3x3& basis = body.getWorldTransform().getBasis();
  return basis * (body.getLocalInertia() * (body.getAngularVelocity() * basis));
}

}  // namespace

btVector3 vector(const glm::dvec3& v) {
  return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

btScalar uniform(geometry::Random& random, double low, double high) {
  return static_cast<btScalar>(random.uniform(low, high));
}

btQuaternion random_rotation(geometry::Random& random) {
  const btVector3 axis = vector(random.direction());
  return {axis, uniform(random, 0, SIMD_2_PI)};
}

Rig::Rig(btScalar rate, const robust::Fixes& fixes, int threads)
    : world(std::make_unique<robust::World>(fixes, threads)), step_length(1 / rate) {
  world->setGravity({0, -gravity, 0});
}

Rig::~Rig() {
  while (world->getNumConstraints() > 0) world->removeConstraint(world->getConstraint(0));
  world.reset();
}

btCollisionShape* Rig::box(btScalar x, btScalar y, btScalar z) {
  return shape<btBoxShape>(btVector3(x, y, z) / 2);
}

btCollisionShape* Rig::hull(const std::vector<btVector3>& points) {
  auto* made = shape<btConvexHullShape>();
  for (const btVector3& point : points) made->addPoint(point);
  return made;
}

btCollisionShape* Rig::box_hull(btScalar x, btScalar y, btScalar z, const btVector3& offset) {
  std::vector<btVector3> corners;
  for (const btScalar i : {-x, x}) {
    for (const btScalar j : {-y, y}) {
      for (const btScalar k : {-z, z}) corners.push_back(offset + btVector3(i, j, k) / 2);
    }
  }
  return hull(corners);
}

btCollisionShape* Rig::grid(int cells, btScalar cell_size) {
  auto* mesh = shape<btTriangleMesh>();
  const auto corner = [&](int i, int j) {
    return vector(glm::dvec3(i - cells / 2.0, 0, j - cells / 2.0)) * cell_size;
  };
  for (int i = 0; i < cells; ++i) {
    for (int j = 0; j < cells; ++j) {
      mesh->addTriangle(corner(i, j), corner(i, j + 1), corner(i + 1, j));
      mesh->addTriangle(corner(i + 1, j), corner(i, j + 1), corner(i + 1, j + 1));
    }
  }
  return shape<btBvhTriangleMeshShape>(mesh, true);
}

btCollisionShape* Rig::any_shape(int kind, btScalar size, geometry::Random& random) {
  switch (kind % 7) {
    case 0:
      return sphere(size / 2);
    case 1:
      return box(size, size * uniform(random, 0.2, 1), size / 2);
    case 2:
      return shape<btCapsuleShape>(size / 5, size);
    case 3:
      return shape<btCylinderShape>(btVector3(1, uniform(random, 0.1, 2), 1) * size / 2);
    case 4: {
      std::vector<btVector3> points(12);
      for (btVector3& point : points) point = vector(random.direction()) * size / 2;
      return hull(points);
    }
    case 5:
      return box_hull(2 * size, size / 10, size / 10);
    default: {
      auto* compound = shape<btCompoundShape>();
      const btMatrix3x3 level = btMatrix3x3::getIdentity();
      compound->addChildShape(btTransform(level, {size / 2, 0, 0}), sphere(size / 4));
      compound->addChildShape(btTransform(level), box(size, size / 8, size / 4));
      return compound;
    }
  }
}

robust::Body& Rig::add(btCollisionShape* collision_shape, const Placement& placement) {
  const robust::BodyDefinition definition{collision_shape, placement.mass,
                                          btTransform(placement.rotation, placement.position)};
  auto* body = shape<robust::Body>(definition, world->fixes());
  body->setLinearVelocity(placement.velocity);
  body->setAngularVelocity(placement.spin);
  body->setFriction(placement.friction);
  body->setRestitution(placement.restitution);
  world->addRigidBody(body);
  if (placement.mass > 0) bodies.push_back(body);
  return *body;
}

robust::Body& Rig::fixed(btCollisionShape* shape, const btVector3& position,
                         const btQuaternion& rotation) {
  return add(
      shape,
      {.position = position, .mass = 0, .rotation = rotation, .friction = 1, .restitution = 1});
}

robust::Body& Rig::kinematic(btCollisionShape* shape, const btVector3& position) {
  robust::Body& body = fixed(shape, position);
  body.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
  body.forceActivationState(DISABLE_DEACTIVATION);
  return body;
}

btFixedConstraint& Rig::weld(btRigidBody& a, btRigidBody& b, const btVector3& anchor) {
  const btTransform frame(btMatrix3x3::getIdentity(), anchor);
  return join<btFixedConstraint>(a, b, a.getWorldTransform().inverseTimes(frame),
                                 b.getWorldTransform().inverseTimes(frame));
}

void Rig::step() {
  world->stepSimulation(step_length, 0);
  time += step_length;
}

void Rig::run(btScalar seconds, const std::function<void()>& after_each_step) {
  for (long left = std::lround(seconds / step_length); left > 0; --left) {
    step();
    if (after_each_step) after_each_step();
  }
}

double Rig::energy() const {
  double sum = 0;
  for (const robust::Body* body : bodies) {
    sum += mass_of(*body) * (body->getLinearVelocity().length2() / 2.0 -
                             world->getGravity().dot(position(*body))) +
           own_angular_momentum(*body).dot(body->getAngularVelocity()) / 2.0;
  }
  return sum;
}

btVector3 Rig::momentum() const {
  btVector3 sum(0, 0, 0);
  for (const robust::Body* body : bodies) sum += body->getLinearVelocity() * mass_of(*body);
  return sum;
}

btVector3 Rig::angular_momentum() const {
  btVector3 sum(0, 0, 0);
  for (const robust::Body* body : bodies) {
    sum += own_angular_momentum(*body) +
           position(*body).cross(body->getLinearVelocity()) * mass_of(*body);
  }
  return sum;
}

double Rig::deepest_overlap() const {
  btScalar deepest = 0;
  btDispatcher& dispatcher = *world->getDispatcher();
  for (int i = 0; i < dispatcher.getNumManifolds(); ++i) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
    for (int j = 0; j < manifold.getNumContacts(); ++j) {
      deepest = std::max(deepest, -manifold.getContactPoint(j).getDistance());
    }
  }
  return deepest;
}

int Rig::awake_count() const {
  return static_cast<int>(std::ranges::count_if(bodies, &btRigidBody::isActive));
}

}  // namespace impactlab::test
