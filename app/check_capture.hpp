#pragma once

#include "scene_options.hpp"

namespace impactlab::app {

/// `check` for a capture. Returns the exit status.
int check_capture(const SceneOptions& options, bool as_json);

}  // namespace impactlab::app
