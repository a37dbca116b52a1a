#pragma once

#include <string_view>

#include "impactlab/scene/settings.hpp"
#include "impactlab/ui/context.hpp"

namespace impactlab::ui {

/// The row of one setting, with its unit, tooltip, reset and mark of change. It makes the change
/// itself. Without a label it is named after its key.
void draw_setting(Context& context, const scene::Setting& setting, std::string_view label = {});

/// The rows of the settings in use at or below a key, such as `world.step_hz` or `body.ball`.
/// `label` names the first of them.
void draw_settings(Context& context, std::string_view key, std::string_view label = {});

/// `rolling_friction` as "Rolling friction".
std::string humanized(std::string_view key);

}  // namespace impactlab::ui
