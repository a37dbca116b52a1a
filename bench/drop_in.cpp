// What ordinary game code costs on Bullet's own world and on the robust one.

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <BulletCollision/Gimpact/btGImpactCollisionAlgorithm.h>
#include <BulletCollision/Gimpact/btGImpactShape.h>
#include <btBulletDynamicsCommon.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <functional>
#include <memory>
#include <stdexcept>

#include "impactlab/robust/world.hpp"

namespace {

namespace robust = impactlab::robust;

constexpr btScalar step_length = 1.0F / 60;

struct Stock {
  Stock() { btGImpactCollisionAlgorithm::registerAlgorithm(&dispatcher); }

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
};

class Level {
 public:
  explicit Level(btDiscreteDynamicsWorld& given) : world(given) {}
  ~Level() {
    for (btRigidBody& body : bodies) {
      if (body.isInWorld()) world.removeRigidBody(&body);
    }
  }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

  btRigidBody& add(btCollisionShape& shape, btScalar mass, const btVector3& place) {
    btVector3 inertia(0, 0, 0);
    if (mass > 0) shape.calculateLocalInertia(mass, inertia);
    btRigidBody& body = bodies.emplace_back(mass, nullptr, &shape, inertia);
    body.getWorldTransform().setOrigin(place);
    world.addRigidBody(&body);
    return body;
  }

  /// In a square of 32 by 32, and then in layers.
  btRigidBody& add_crate(int number, btScalar spacing) {
    const auto along = [&](int place) { return spacing * static_cast<btScalar>(place); };
    return add(crate, 1,
               {along(number % 32), 0.5F + along(number / 1024), along(number / 32 % 32)});
  }

  void cast(const btVector3& from, const btVector3& to) const {
    btCollisionWorld::ClosestRayResultCallback ray(from, to);
    world.rayTest(from, to, ray);
  }

  btDiscreteDynamicsWorld& world;
  btBoxShape crate{{0.5F, 0.5F, 0.5F}};
  btBoxShape ground{{200, 1, 200}};
  std::deque<btRigidBody> bodies;
};

double milliseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double add_and_cast(btDiscreteDynamicsWorld& world) {
  Level level(world);
  return milliseconds([&] {
    for (int i = 0; i < 4096; ++i) {
      const btVector3 place = level.add_crate(i, 2).getCenterOfMassPosition();
      level.cast(place + btVector3(0, 1, 0), place - btVector3(0, 9, 0));
    }
  });
}

double add_and_remove(btDiscreteDynamicsWorld& world) {
  Level level(world);
  level.add(level.ground, 0, {0, -1, 0});
  return milliseconds([&] {
    for (int i = 0; i < 6000; ++i) {
      level.add_crate(i % 1024, 2);
      if (i >= 500) world.removeRigidBody(&level.bodies[i - 499]);
      if (i % 20 == 0) world.stepSimulation(step_length, 0);
    }
  });
}

double slanted_rays(btDiscreteDynamicsWorld& world) {
  std::vector<float> heights(std::size_t{257} * 257);
  for (std::size_t i = 0; i < heights.size(); ++i)
    heights[i] = std::sin(0.1F * static_cast<float>(i % 257));
  btHeightfieldTerrainShape field(257, 257, heights.data(), 1, -1, 1, 1, PHY_FLOAT, false);
  Level level(world);
  level.add(field, 0, {0, 0, 0});
  return milliseconds([&] {
    for (int i = 0; i < 2000; ++i) {
      const btVector3 from(static_cast<btScalar>(i % 90), 5, static_cast<btScalar>(i % 70));
      level.cast(from, from + btVector3(-50, -8, -40));
    }
  });
}

double gimpact_pair(btDiscreteDynamicsWorld& world) {
  constexpr int cuts = 40;
  btTriangleMesh mesh;
  const auto corner = [](int u, int v) {
    const auto angle = [](int i) { return SIMD_2_PI * static_cast<btScalar>(i % cuts) / cuts; };
    return btVector3(1 + 0.4F * btCos(angle(v)), 0.4F * btSin(angle(v)), 0)
        .rotate({0, 1, 0}, angle(u));
  };
  for (int cell = 0; cell < cuts * cuts; ++cell) {
    const int u = cell % cuts;
    const int v = cell / cuts;
    mesh.addTriangle(corner(u, v), corner(u + 1, v), corner(u + 1, v + 1));
    mesh.addTriangle(corner(u, v), corner(u + 1, v + 1), corner(u, v + 1));
  }
  btGImpactMeshShape torus(&mesh);
  torus.updateBound();
  Level level(world);
  level.add(torus, 0, {0, 0, 0});
  level.add(torus, 1, {0.1F, 1.5F, 0.05F});
  return milliseconds([&] {
    for (int step = 0; step < 60; ++step) world.stepSimulation(step_length, 0);
  });
}

double best_of_five(const std::function<double()>& measure) {
  double best = HUGE_VAL;
  for (int round = 0; round < 5; ++round) best = std::min(best, measure());
  return best;
}

void compare(const char* name, double (*measure)(btDiscreteDynamicsWorld&)) {
  const double stock = best_of_five([&] { return measure(std::make_unique<Stock>()->world); });
  const double ours =
      best_of_five([&] { return measure(*std::make_unique<robust::World>(robust::Fixes{}, 1)); });
  fmt::print("| {} | {:.1f} | {:.1f} |\n", name, stock, ours);
}

void print_saving(const char* name, bool has_ground) {
  robust::World world({}, 1);
  Level level(world);
  if (has_ground) level.add(level.ground, 0, {0, -1, 0});
  for (int i = 0; i < 1000; ++i) {
    btRigidBody& crate =
        level.add_crate(i % 10 + 32 * (i / 10 % 10) + 1024 * (i / 100), has_ground ? 1.002F : 2);
    crate.setActivationState(DISABLE_DEACTIVATION);
  }
  const auto step = [&] { world.stepSimulation(step_length, 0); };
  for (int i = 0; i < 30; ++i) step();
  std::vector<std::byte> state;
  const auto save = [&] { state = world.save_state(); };
  const auto restore = [&] {
    if (!world.restore_state(state)) throw std::logic_error("the state was refused");
  };
  const auto time = [](const std::function<void()>& work) {
    return best_of_five([&] { return milliseconds(work); });
  };
  const double saving = time(save);
  const double stepping = time(step);
  fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {} |\n", name, stepping, saving, time(restore),
             state.size() / 1000);
}

}  // namespace

int main() try {
  fmt::print(
      "The best of five runs, on one thread.\n\n| Work | Stock, ms | Robust |\n|---|--:|--:|\n");
  compare("4,096 bodies, with a ray after each", add_and_cast);
  compare("300 steps of 500 bodies, replacing 20 in each", add_and_remove);
  compare("2,000 rays of 65 m, slanted over a height field", slanted_rays);
  compare("60 steps of two GImpact tori of 3,200 triangles", gimpact_pair);
  fmt::print(
      "\n| 1,000 awake cubes | Step, ms | Save | Restore | Size, kB |\n|---|--:|--:|--:|--:|\n");
  print_saving("In a block", true);
  print_saving("Falling freely", false);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
