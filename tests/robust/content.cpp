#include "robust/content.hpp"

#include <array>
#include <cmath>

namespace impactlab::test {
namespace {

const btVector3 x_axis(1, 0, 0);
const btVector3 y_axis(0, 1, 0);
const btVector3 z_axis(0, 0, 1);

btTransform seen_from(const btRigidBody& body, const btTransform& frame) {
  return body.getWorldTransform().inverseTimes(frame);
}

/// The frame's X lies along the chain, and its Z is the axis of a hinge.
void link(Rig& rig, Link kind, btRigidBody& a, btRigidBody& b, const btTransform& frame) {
  const btTransform in_a = seen_from(a, frame);
  const btTransform in_b = seen_from(b, frame);
  if (kind == Link::ball_joint) {
    rig.join<btPoint2PointConstraint>(a, b, in_a.getOrigin(), in_b.getOrigin());
  } else if (kind == Link::hinge) {
    rig.join<btHingeConstraint>(a, b, in_a, in_b);
  } else if (kind == Link::cone_twist) {
    rig.join<btConeTwistConstraint>(a, b, in_a, in_b).setLimit(2.2F, 2.2F, 1);
  } else {
    auto& joint = rig.join<btGeneric6DofSpring2Constraint>(a, b, in_a, in_b);
    for (int axis = 3; axis < 6; ++axis) joint.setLimit(axis, 1, -1);
  }
}

/// Something to hang from that nothing can hit.
robust::Body& hook(Rig& rig, const btVector3& place) {
  robust::Body& body = rig.fixed(rig.sphere(0.001F), place);
  body.getBroadphaseHandle()->m_collisionFilterMask = 0;
  return body;
}

}  // namespace

robust::Body& build_rope(Rig& rig, const Rope& rope) {
  const btScalar length = rope.link_length;
  const btVector3 along = rope.direction.normalized();
  const btQuaternion turn = shortestArcQuat(x_axis, along);
  const auto point = [&](btScalar links) { return rope.anchor + along * (links * length); };
  const auto count = static_cast<btScalar>(rope.links);
  const btVector3 side = quatRotate(turn, z_axis) * (rope.strands > 1 ? length : 0);
  robust::Body& load = rig.add(
      rig.box(0.4F * length, length, 2.4F * length),
      {.position = point(count + 0.2F), .mass = rope.load, .rotation = turn, .friction = 0.7F});
  btCollisionShape* capsule = rig.shape<btCapsuleShapeX>(0.08F * length, 0.8F * length);
  for (int strand = 0; strand < rope.strands; ++strand) {
    const btVector3 offset = strand == 0 ? side : -side;
    robust::Body* last = &hook(rig, rope.anchor + offset);
    for (int i = 0; i <= rope.links; ++i) {
      const auto place = static_cast<btScalar>(i);
      robust::Body& next = i == rope.links
                               ? load
                               : rig.add(capsule, {.position = point(place + 0.5F) + offset,
                                                   .mass = rope.link_mass,
                                                   .rotation = turn});
      link(rig, rope.link, next, *last, btTransform(turn, point(place) + offset));
      last = &next;
    }
  }
  return load;
}

robust::Body& build_rings(Rig& rig, const Rope& chain) {
  // Each hangs in the last with a little slack.
  const btScalar size = chain.link_length / 0.095F;
  auto* ring = rig.shape<btCompoundShape>();
  const btMatrix3x3 level = btMatrix3x3::getIdentity();
  for (const btScalar side : {-size, size}) {
    ring->addChildShape(btTransform(level, y_axis * 0.035F * side),
                        rig.shape<btCapsuleShapeX>(0.012F * size, 0.12F * size));
    ring->addChildShape(btTransform(level, x_axis * 0.06F * side),
                        rig.shape<btCapsuleShape>(0.012F * size, 0.07F * size));
  }
  const btVector3 along = chain.direction.normalized();
  for (int i = 0; i <= chain.links + 1; ++i) {
    const auto place = static_cast<btScalar>(i);
    rig.add(ring, {.position = chain.anchor + along * (place * chain.link_length),
                   .mass = i == 0 ? 0 : (i > chain.links ? chain.load : chain.link_mass),
                   .rotation = shortestArcQuat(x_axis, along) *
                               btQuaternion(x_axis, SIMD_HALF_PI * place)});
  }
  return *rig.bodies.back();
}

robust::Body& build_bridge(Rig& rig, const Bridge& bridge) {
  const btScalar pitch = bridge.pitch;
  btCollisionShape* plank = rig.box(0.85F * pitch, 0.1F * pitch, 3 * pitch);
  btVector3 joint = bridge.start;
  robust::Body* last = &hook(rig, joint);
  robust::Body* middle = nullptr;
  for (int i = 0; i <= bridge.planks; ++i) {
    const btScalar share =
        2 * static_cast<btScalar>(i) / static_cast<btScalar>(bridge.planks - 1) - 1;
    const btQuaternion turn(z_axis, bridge.sag * share);
    const btVector3 step = quatRotate(turn, x_axis) * pitch;
    robust::Body& next = i == bridge.planks ? hook(rig, joint)
                                            : rig.add(plank, {.position = joint + step / 2,
                                                              .mass = bridge.plank_mass,
                                                              .rotation = turn,
                                                              .friction = 0.7F});
    for (const btScalar side : {-1.4F, 1.4F}) {
      link(rig, bridge.link, next, *last, btTransform(turn, joint + z_axis * side * pitch));
    }
    if (i == bridge.planks / 2) middle = &next;
    joint += step;
    last = &next;
  }
  return *middle;
}

robust::Body& build_net(Rig& rig, const btVector3& center, int cells, btScalar cell_size) {
  btCollisionShape* ball = rig.sphere(0.1F * cell_size);
  btCollisionShape* rod = rig.shape<btCapsuleShapeX>(0.06F * cell_size, 0.6F * cell_size);
  const btScalar mass = 4 * cell_size * cell_size * cell_size;
  std::vector<robust::Body*> knots;
  const auto tie = [&](robust::Body& from, robust::Body& to) {
    const btQuaternion turn = shortestArcQuat(x_axis, (position(to) - position(from)).normalized());
    robust::Body& between = rig.add(
        rod, {.position = (position(from) + position(to)) / 2, .mass = mass, .rotation = turn});
    for (robust::Body* knot : {&from, &to}) {
      link(rig, Link::ball_joint, between, *knot, btTransform(turn, position(*knot)));
    }
  };
  for (int i = 0; i <= cells; ++i) {
    for (int j = 0; j <= cells; ++j) {
      const btVector3 place =
          center + vector(glm::dvec3(i - cells / 2.0, 0, j - cells / 2.0)) * cell_size;
      const bool is_corner = i % cells == 0 && j % cells == 0;
      knots.push_back(is_corner ? &hook(rig, place) : &rig.add(ball, {place, mass}));
      if (j > 0) tie(*knots[knots.size() - 2], *knots.back());
      if (i > 0) tie(*knots[knots.size() - cells - 2], *knots.back());
    }
  }
  return *knots[(cells / 2) * (cells + 2)];
}

robust::Body& build_ragdoll(Rig& rig, const btTransform& pose, const btVector3& velocity,
                            btScalar scale) {
  const auto at = [&](btScalar x, btScalar y) { return pose(btVector3(x, y - 0.9F, 0) * scale); };
  const auto part = [&](btScalar x, btScalar y, btScalar radius, btScalar height,
                        btScalar mass) -> robust::Body& {
    return rig.add(rig.shape<btCapsuleShape>(radius * scale, height * scale),
                   {.position = at(x, y),
                    .mass = mass * scale * scale * scale,
                    .velocity = velocity,
                    .rotation = pose.getRotation(),
                    .friction = 0.7F});
  };
  const auto socket = [&](btRigidBody& a, btRigidBody& b, const btVector3& anchor, btScalar swing,
                          btScalar twist) {
    const btTransform frame(pose.getRotation() * btQuaternion(z_axis, SIMD_HALF_PI), anchor);
    rig.join<btConeTwistConstraint>(a, b, seen_from(a, frame), seen_from(b, frame))
        .setLimit(btRadians(swing), btRadians(swing), btRadians(twist));
  };
  const auto elbow = [&](btRigidBody& a, btRigidBody& b, const btVector3& anchor) {
    const btTransform frame(pose.getRotation() * btQuaternion(y_axis, SIMD_HALF_PI), anchor);
    rig.join<btHingeConstraint>(a, b, seen_from(a, frame), seen_from(b, frame))
        .setLimit(0, btRadians(130));
  };
  robust::Body& hips = part(0, 0.98F, 0.12F, 0.06F, 11);
  robust::Body& chest = part(0, 1.32F, 0.14F, 0.16F, 22);
  socket(chest, hips, at(0, 1.12F), 30, 20);
  socket(part(0, 1.69F, 0.1F, 0.03F, 5), chest, at(0, 1.56F), 40, 40);
  for (const btScalar side : {-1.0F, 1.0F}) {
    robust::Body& thigh = part(0.1F * side, 0.65F, 0.07F, 0.28F, 8);
    socket(thigh, hips, at(0.1F * side, 0.87F), 60, 15);
    elbow(part(0.1F * side, 0.22F, 0.055F, 0.31F, 4.2F), thigh, at(0.1F * side, 0.435F));
    robust::Body& arm = part(0.23F * side, 1.32F, 0.05F, 0.2F, 2.2F);
    socket(arm, chest, at(0.23F * side, 1.46F), 80, 30);
    elbow(part(0.23F * side, 1, 0.04F, 0.24F, 1.6F), arm, at(0.23F * side, 1.165F));
  }
  return hips;
}

robust::Body& build_cart(Rig& rig, const btVector3& ground_point, btScalar scale,
                         btScalar mass_ratio, btScalar speed) {
  const btScalar radius = 0.3F * scale;
  const btScalar wheel_mass = 10 * scale * scale * scale;
  const btVector3 center = ground_point + y_axis * radius;
  robust::Body& chassis = rig.add(rig.box(2 * scale, 0.3F * scale, scale),
                                  {center, wheel_mass * mass_ratio, x_axis * speed});
  btCollisionShape* tyre = rig.shape<btCylinderShapeZ>(btVector3(radius, radius, 0.1F * scale));
  for (const btScalar x : {-0.7F, 0.7F}) {
    for (const btScalar z : {-0.65F, 0.65F}) {
      const btVector3 hub = center + btVector3(x, 0, z) * scale;
      robust::Body& wheel =
          rig.add(tyre, {hub, wheel_mass, x_axis * speed, z_axis * (-speed / radius)});
      wheel.setFriction(0.9F);
      link(rig, Link::hinge, wheel, chassis, btTransform(btQuaternion::getIdentity(), hub));
    }
  }
  return chassis;
}

btCollisionShape* chair(Rig& rig, btScalar size) {
  auto* compound = rig.shape<btCompoundShape>();
  const auto add = [&](const btVector3& extent, const btVector3& place) {
    compound->addChildShape(btTransform(btQuaternion::getIdentity(), place * size),
                            rig.box(extent.x() * size, extent.y() * size, extent.z() * size));
  };
  add({0.45F, 0.05F, 0.45F}, {0, 0, 0});
  add({0.45F, 0.45F, 0.05F}, {0, 0.25F, -0.2F});
  for (const btScalar x : {-0.2F, 0.2F}) {
    for (const btScalar z : {-0.2F, 0.2F}) add({0.05F, 0.42F, 0.05F}, {x, -0.235F, z});
  }
  return compound;
}

btCollisionShape* hills(Rig& rig, int cells, btScalar cell_size, btScalar depth) {
  auto* mesh = rig.shape<btTriangleMesh>();
  const auto corner = [&](int i, int j) {
    const double height = (std::sin(i * 0.9) * std::cos(j * 0.7) - 1) / 2 * depth;
    return vector({(i - cells / 2.0) * cell_size, height, (j - cells / 2.0) * cell_size});
  };
  for (int i = 0; i < cells; ++i) {
    for (int j = 0; j < cells; ++j) {
      mesh->addTriangle(corner(i, j), corner(i, j + 1), corner(i + 1, j));
      mesh->addTriangle(corner(i + 1, j), corner(i, j + 1), corner(i + 1, j + 1));
    }
  }
  return rig.shape<btBvhTriangleMeshShape>(mesh, true);
}

}  // namespace impactlab::test
