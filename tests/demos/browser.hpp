#pragma once

#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include <functional>
#include <span>
#include <string_view>

namespace impactlab::demos {

enum class Profile : char { stock, robust };

struct Running {
  btDiscreteDynamicsWorld& world;
  std::function<void(float)> step;
  std::function<void()> finish;  ///< Takes the world apart, as the example does.
};

/// Starts an example of the browser's menu without a window. Its `new btDiscreteDynamicsWorld`
/// makes a world of this profile. Examples leave much behind, so a process may start only one.
Running start(std::string_view name, Profile profile, int threads);

/// Runs in place of the browser, and returns the exit status.
int run(std::span<char* const> arguments);

}  // namespace impactlab::demos
