#include "impactlab/sim/engine.hpp"

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <fmt/core.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/robust/world.hpp"
#include "impactlab/sim/cures.hpp"
#include "impactlab/sim/stopwatch.hpp"

namespace impactlab::sim {

/// A base class, so that they are made before the world and outlive it.
struct StockParts {
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
};

/// Bullet's own classes with their defaults. The overrides only read a clock around each stage.
class Engine::Stock : private StockParts, public btDiscreteDynamicsWorld {
 public:
  Stock() : btDiscreteDynamicsWorld(&dispatcher, &broadphase, &solver, &configuration) {}

  ~Stock() override {
    // Bullet would search every pair once for each body.
    struct RemoveAll : btOverlapCallback {
      bool processOverlap(btBroadphasePair&) override { return true; }
    } remove_all;
    broadphase.getOverlappingPairCache()->processAllOverlappingPairs(&remove_all, &dispatcher);
  }

  frame::Timing stages;

 private:
  void updateAabbs() override {
    const Stopwatch watch(stages.broadphase);
    btDiscreteDynamicsWorld::updateAabbs();
  }
  void computeOverlappingPairs() override {
    const Stopwatch watch(stages.broadphase);
    btDiscreteDynamicsWorld::computeOverlappingPairs();
  }
  void performDiscreteCollisionDetection() override {
    {
      const Stopwatch watch(stages.narrowphase);
      btDiscreteDynamicsWorld::performDiscreteCollisionDetection();
    }
    stages.narrowphase -= stages.broadphase;
  }
  void solveConstraints(btContactSolverInfo& info) override {
    const Stopwatch watch(stages.solver);
    btDiscreteDynamicsWorld::solveConstraints(info);
  }
  void createPredictiveContacts(btScalar length) override {
    const Stopwatch watch(stages.continuous);
    btDiscreteDynamicsWorld::createPredictiveContacts(length);
  }
  void integrateTransforms(btScalar length) override {
    const Stopwatch watch(stages.continuous);
    btDiscreteDynamicsWorld::integrateTransforms(length);
  }
};

Engine::Engine(const scene::Fixes& fixes, int threads) {
  if (fixes.any_cure()) {
    robust_ = std::make_unique<robust::World>(cures(fixes), threads);
    // The lab says when it moves a static body, so that a level costs nothing.
    robust_->setForceUpdateAllAabbs(false);
    // Nor need the world guess what a scene means.
    robust_->set_settings({.teleport_speed = std::numeric_limits<double>::infinity(),
                           .ignored_margin = std::numeric_limits<double>::infinity()});
    // The lab builds only what is supported, and shows an overflow itself.
    robust_->set_diagnostics({});
  } else {
    stock_ = std::make_unique<Stock>();
  }
}

Engine::~Engine() = default;

btDiscreteDynamicsWorld& Engine::world() const {
  if (robust_) return *robust_;
  return *stock_;
}

int Engine::over_budget() const {
  if (!robust_) return 0;
  return static_cast<int>(
      std::min<std::int64_t>(robust_->over_budget(), std::numeric_limits<int>::max()));
}

void Engine::refuse_crowding(std::string_view newest) const {
  constexpr std::int64_t pairs_for_any_scene = 500'000;
  constexpr std::int64_t pairs_for_each_body = 50;
  if (!stock_) return;
  const int bodies = stock_->getNumCollisionObjects();
  const int pairs = stock_->getPairCache()->getNumOverlappingPairs();
  if (pairs <= pairs_for_any_scene + pairs_for_each_body * bodies) return;
  throw files::InputError(
      fmt::format("too many bodies are in one place{}: the boxes of {} make {} overlapping pairs, "
                  "and the limit without the cures is {} and {} for each body",
                  newest.empty() ? "" : fmt::format(" with '{}'", newest), bodies, pairs,
                  pairs_for_any_scene, pairs_for_each_body));
}

frame::Timing Engine::step(double length) {
  refuse_crowding({});
  if (stock_) stock_->stages = {};
  // Without substeps: Bullet applies gravity and reads kinematic bodies once a call, not a substep.
  world().stepSimulation(static_cast<btScalar>(length), 0);
  if (stock_) return stock_->stages;
  const robust::StageTimes& stages = robust_->stage_times();
  return {.broadphase = static_cast<float>(stages.broadphase),
          .narrowphase = static_cast<float>(stages.narrowphase),
          .solver = static_cast<float>(stages.solver),
          .continuous = static_cast<float>(stages.continuous)};
}

}  // namespace impactlab::sim
