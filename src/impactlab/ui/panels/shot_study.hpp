#pragma once

#include <optional>
#include <vector>

#include "impactlab/ballistics/study.hpp"
#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/shot.hpp"
#include "impactlab/sim/rivals.hpp"

namespace impactlab::ui {

/// The shot that a projectile would fire now, as the simulation would work it out, except that
/// a body is taken to keep its velocity or to fall freely.
struct PlannedShot {
  /// All that decides it.
  struct Inputs {
    ballistics::Gun gun;
    std::optional<ballistics::Target> target;
    glm::dvec3 velocity{0};  ///< Without a target.
    double speed = 0;
    ballistics::Arc arc = ballistics::Arc::low;
    scene::Aim::Solver solver = scene::Aim::Solver::matched;
    bool operator==(const Inputs&) const = default;
  };

  /// Nothing if it aims at a body that is not in the frame.
  static std::optional<Inputs> inputs_of(const scene::Projectile& projectile,
                                         const scene::Scene& scene, const frame::Frame& frame);
  PlannedShot(const Inputs& given, const scene::Projectile& projectile, double floor);

  Inputs inputs;
  ballistics::Solution solution;
  std::vector<glm::vec3> path;
};

struct MethodStudy {
  sim::Rival rival;
  ballistics::Study study;
};

/// Flies the shot by every method. One that has no target is judged by where it should end.
std::vector<MethodStudy> study_methods(const PlannedShot& shot);

}  // namespace impactlab::ui
