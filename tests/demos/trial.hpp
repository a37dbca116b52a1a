#pragma once

#include <optional>

#include "demos/browser.hpp"

namespace impactlab::demos {

struct Example {
  std::string_view name;  ///< In the browser's menu.
  int frames = 600;
  /// Some wait for the mouse or a key. Instead, the lowest body gets this speed after a second.
  float push = 0;
};

/// What an example did. All is of the dynamic bodies, in the example's own units.
struct Outcome {
  bool is_finite = true;
  int bodies = 0;        ///< At the end.
  int escaped = 0;       ///< Those that are then below everything static, and falling.
  int joints = 0;        ///< Those still enabled.
  double top_speed = 0;  ///< Of any body at any time, while it had not escaped.
  // Over the second half of the run:
  double speed = 0;         ///< The root mean square.
  double height = 0;        ///< The mean.
  double travel = 0;        ///< The mean distance from where a body was first seen.
  double widest_joint = 0;  ///< Between the anchors of any joint.

  double step_ms = 0;  ///< The mean. On one thread it is processor time, otherwise wall time.
};

/// Runs an example at 60 frames a second in a process of its own. Gives nothing if that crashes.
std::optional<Outcome> try_example(const Example& example, Profile profile, int threads);

}  // namespace impactlab::demos
