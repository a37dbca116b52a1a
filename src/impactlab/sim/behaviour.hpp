#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include "impactlab/frame/frame.hpp"
#include "impactlab/sim/command.hpp"

namespace impactlab::sim {

class World;

/// Collects the bits that a hash covers.
class StateBytes {
 public:
  /// T must have no padding.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  void add(const T& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// One thing that happens in a world besides rigid-body motion.
class Behaviour {
 public:
  virtual ~Behaviour() = default;

  /// Sees every command. A SetParameter has already changed the world's scene.
  virtual void execute(const Command& /*command*/) {}
  /// The world's time is that of the step's start.
  virtual void before_step(double /*length*/) {}
  /// The bodies have moved, and the world's time is that of the step's end.
  virtual void after_step(double /*length*/) {}
  /// Carries out what commands or other behaviours have asked of entities. It runs after every
  /// command and every step.
  virtual void settle() {}

  virtual void report(frame::Frame& /*frame*/) const {}
  virtual void add_state(StateBytes& /*state*/) const {}
};

// In the order in which they run.
std::unique_ptr<Behaviour> make_breaking(World& world);
std::unique_ptr<Behaviour> make_body_commands(World& world);
std::unique_ptr<Behaviour> make_kinematics(World& world);
std::unique_ptr<Behaviour> make_air_drag(World& world);
std::unique_ptr<Behaviour> make_hand(World& world);
std::unique_ptr<Behaviour> make_demolition(World& world);
std::unique_ptr<Behaviour> make_joints(World& world);
std::unique_ptr<Behaviour> make_stickiness(World& world);
std::unique_ptr<Behaviour> make_projectiles(World& world);
std::unique_ptr<Behaviour> make_rays(World& world);

}  // namespace impactlab::sim
