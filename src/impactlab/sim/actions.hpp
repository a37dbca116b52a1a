#pragma once

#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "impactlab/scene/scene.hpp"
#include "impactlab/sim/command.hpp"

namespace impactlab::sim {

class World;

/// Turns a scene's actions into commands as they fall due.
class ActionSchedule {
 public:
  explicit ActionSchedule(const std::vector<scene::Action>& actions);

  /// The commands of the next action that is due, if one is: in order of time, then of the file.
  std::optional<std::vector<Command>> take_due(const World& world);

 private:
  /// When, which action, and how often it has happened.
  std::set<std::tuple<double, std::size_t, int>> pending_;
};

}  // namespace impactlab::sim
