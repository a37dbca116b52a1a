#include "impactlab/robust/world.hpp"

#include <btBulletDynamicsCommon.h>

namespace impactlab::robust {

struct detail::Engine {
  Fixes fixes;
  StageTimes times;
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
};

detail::EngineOwner::EngineOwner(const Fixes& fixes, int) : engine_(std::make_unique<Engine>()) {
  engine_->fixes = fixes;
}
detail::EngineOwner::~EngineOwner() = default;

World::World(const Fixes& fixes, int threads)
    : EngineOwner(fixes, threads),
      btDiscreteDynamicsWorld(&engine_->dispatcher, &engine_->broadphase, &engine_->solver,
                              &engine_->configuration) {}
World::~World() = default;

const Fixes& World::fixes() const {
  return engine_->fixes;
}
void World::set_fixes(const Fixes& fixes) {
  engine_->fixes = fixes;
}
const StageTimes& World::stage_times() const {
  return engine_->times;
}
void World::set_material_rule(MaterialRule) {}
void World::set_strength(btTypedConstraint&, const Strength&) {}
Load World::load(const btTypedConstraint&) const {
  return {};
}
std::span<btTypedConstraint* const> World::broken_joints() const {
  return {};
}

}  // namespace impactlab::robust
