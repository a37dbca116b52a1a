#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "impactlab/ballistics/path.hpp"
#include "impactlab/sim/drive.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

/// Where a body will be if nobody interferes. It runs ahead in a small world of the same profile,
/// with copies of the body and of what it comes near, so that it falls, bounces, slides and swings
/// as the real one will. Actions, blasts, breaking and bodies from afar are not foreseen.
class Forecast {
 public:
  Forecast(const World& world, const Entity& subject);
  ~Forecast();
  Forecast(const Forecast&) = delete;
  Forecast& operator=(const Forecast&) = delete;

  /// Whether there is more to know of a body than its velocity. Of one that is static, held by the
  /// hand or stuck to another, there is not.
  static bool is_possible(const World& world, const Entity& subject);

  /// The path of its centre of mass, for at least this many seconds from now.
  const ballistics::Target& until(double seconds);

 private:
  struct Double {
    Entity entity;
    std::optional<Drive> drive;
    double drag_area = 0;
  };
  struct Link {
    const scene::Joint* source;
    std::unique_ptr<btTypedConstraint> constraint;
  };

  Entity& copy(const Entity& original);
  void join(const Entity& original);
  void gather_near(const btRigidBody& body);
  void step();

  const World& world_;
  std::map<frame::BodyId, Double> doubles_;  // Before the engine, which reads them as it ends.
  btRigidBody ground_{0, nullptr, nullptr};
  std::vector<Link> links_;
  std::vector<Double*> moving_;
  Engine engine_;
  Conveyors conveyors_{engine_.world()};
  const Entity* subject_ = nullptr;
  ballistics::Target target_;
};

}  // namespace impactlab::sim
