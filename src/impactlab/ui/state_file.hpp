#pragma once

#include <cstdint>
#include <string>

#include "impactlab/ui/stage.hpp"

namespace impactlab::ui {

/// What the window shows, as the JSON of `--state-file`. `settled` says that no input is waiting.
std::string describe_state(const Context& context, const Stage& stage, std::int64_t frames_drawn,
                           bool settled);

}  // namespace impactlab::ui
