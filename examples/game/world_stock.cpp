#include "level.hpp"

std::unique_ptr<btDiscreteDynamicsWorld> create_world() {
  static btDefaultCollisionConfiguration configuration;
  static btCollisionDispatcher dispatcher(&configuration);
  static btDbvtBroadphase broadphase;
  static btSequentialImpulseConstraintSolver solver;
  return std::make_unique<btDiscreteDynamicsWorld>(&dispatcher, &broadphase, &solver,
                                                   &configuration);
}
