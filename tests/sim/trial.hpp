#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::sim {

inline const std::array<std::string, 3> profiles{"stock", "recipe", "robust"};
inline const std::string weightless = "world.gravity = [0, 0, 0]\n";
inline const std::string yard = "extends = \"_yard\"\n";

/// A simulation of a scene's text, with short ways to advance it and look at it.
class Trial : public Simulation {
 public:
  explicit Trial(const std::string& text, const std::string& profile = "robust",
                 std::vector<scene::Override> overrides = {})
      : Simulation(load(text, profile, std::move(overrides))) {}

  Trial& until(double moment) {
    while (time() < moment - step_length() / 2) step();
    return *this;
  }

  frame::Body body(const std::string& name) const {
    const frame::Frame now = frame();
    if (const frame::Body* found = now.find(name)) return *found;
    throw std::runtime_error("no body " + name);
  }

  frame::Joint joint(std::size_t index = 0) const { return frame().joints.at(index); }

  std::ptrdiff_t count(frame::EventType type) const {
    return std::ranges::count(events(), type, &frame::Event::type);
  }

 private:
  static scene::Scene load(const std::string& text, const std::string& profile,
                           std::vector<scene::Override> overrides) {
    overrides.push_back({"world.profile", profile});
    return scene::parse(text, "test", overrides);
  }
};

inline scene::Override at_rate(int step_hz) {
  return {"world.step_hz", std::to_string(step_hz)};
}

}  // namespace impactlab::sim
