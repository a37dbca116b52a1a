#include "impactlab/sim/rivals.hpp"

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <array>
#include <vector>

#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

/// The calls by which btDiscreteDynamicsWorld steps a body that touches nothing.
void rigid_body_step(ballistics::Flight& flight, const ballistics::Forces& forces, double length) {
  auto& [position, velocity] = flight.state;
  btRigidBody body(to_bullet(forces.mass), nullptr, nullptr);
  body.getWorldTransform().setOrigin(to_bullet(position));
  body.setLinearVelocity(to_bullet(velocity));
  body.setGravity(to_bullet(forces.gravity));
  const glm::dvec3 drag = forces.acceleration(flight.time, velocity) - forces.gravity;
  ++flight.evaluations;
  body.applyCentralForce(to_bullet(forces.mass * drag));
  body.applyGravity();
  body.integrateVelocities(to_bullet(length));
  btTransform moved;
  body.predictIntegratedTransform(to_bullet(length), moved);
  position = to_glm(moved.getOrigin());
  velocity = to_glm(body.getLinearVelocity());
}

constexpr ballistics::Method rigid_body{"rigid_body", "Bullet rigid body", 1, false,
                                        rigid_body_step};

std::vector<Rival> list_rivals() {
  const std::array<glm::vec3, 8> colors{{{1.00F, 0.36F, 0.33F},
                                         {1.00F, 0.62F, 0.22F},
                                         {0.78F, 0.50F, 1.00F},
                                         {1.00F, 0.87F, 0.30F},
                                         {0.45F, 0.88F, 0.45F},
                                         {0.33F, 0.65F, 1.00F},
                                         {1.00F, 0.52F, 0.78F},
                                         {0.25F, 0.88F, 0.86F}}};
  std::vector<Rival> list;
  for (const ballistics::Method& method : ballistics::methods()) {
    list.push_back({&method, colors[list.size() % colors.size()]});
  }
  list.push_back({&rigid_body, {0.74F, 0.62F, 0.50F}});
  list.push_back({&ballistics::exact_method(), {1, 1, 1}});
  return list;
}

}  // namespace

std::span<const Rival> rivals() {
  static const std::vector<Rival> list = list_rivals();
  return list;
}

}  // namespace impactlab::sim
