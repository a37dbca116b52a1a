// Blows a hole in a concrete wall, in Bullet's own world. A robust::World works the same way.

#include <btBulletDynamicsCommon.h>
#include <impactlab/fracture/destruction.hpp>

#include <cstdio>
#include <map>

namespace fracture = impactlab::fracture;

int main() {
  btBoxShape ground_shape({50, 1, 50});
  btRigidBody ground(0, nullptr, &ground_shape);
  ground.getWorldTransform().setOrigin({0, -1, 0});

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
  world.addRigidBody(&ground);

  // Cut an asset once, when the level loads. Any number of walls may share it.
  const btBoxShape wall_shape({2, 1.5F, 0.1F});
  const fracture::Asset asset(wall_shape, {.substance = fracture::concrete, .pieces = 200});

  fracture::Destruction destruction(world);
  fracture::Part& wall = destruction.add(asset, btTransform(btQuaternion(0, 0, 0), {0, 1.5F, 0}));
  destruction.anchor(wall, ground);

  // What the game draws: each mesh at its part's pose().
  std::map<const fracture::Part*, fracture::Mesh> meshes{{&wall, wall.mesh()}};

  constexpr btScalar step = btScalar{1} / 60;
  for (int frame = 0; frame < 90; ++frame) {
    if (frame == 30) destruction.blast(fracture::Blast::of_charge({0, 1.3F, 0.4F}, 2));

    destruction.before_step();
    world.stepSimulation(step, 0);
    destruction.after_step(step);

    for (const fracture::Event& event : destruction.take_events()) {
      if (event.added.empty()) continue;
      meshes[event.part] = event.part->mesh();
      for (const fracture::Part* part : event.added) meshes[part] = part->mesh();
    }
  }

  std::printf("%.0f of %.0f kg still stand, and %d parts are loose\n", wall.mass(), asset.mass(),
              static_cast<int>(meshes.size()) - 1);
  return wall.held() && meshes.size() > 1 ? 0 : 1;
}
