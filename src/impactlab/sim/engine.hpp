#pragma once

#include <memory>
#include <string_view>

#include "impactlab/frame/frame.hpp"
#include "impactlab/scene/profile.hpp"

class btDiscreteDynamicsWorld;

namespace impactlab::robust {
class World;
}

namespace impactlab::sim {

/// The Bullet world that a set of switches calls for: Bullet's own, or a robust one.
class Engine {
 public:
  Engine(const scene::Fixes& fixes, int threads);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  btDiscreteDynamicsWorld& world() const;
  /// Null for Bullet's own world.
  robust::World* robust() const { return robust_.get(); }

  /// How often an island has run into a budget. Bullet's own world has none.
  int over_budget() const;

  /// Bullet's own world keeps a kilobyte for each pair of boxes that overlap, without a bound.
  /// Throws files::InputError once a crowd at one place has made too many; `newest` is among them.
  void refuse_crowding(std::string_view newest) const;

  /// Takes exactly one step, and says how long its stages took.
  frame::Timing step(double length);

 private:
  class Stock;
  std::unique_ptr<Stock> stock_;
  std::unique_ptr<robust::World> robust_;
};

}  // namespace impactlab::sim
