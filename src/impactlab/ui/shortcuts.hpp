#pragma once

#include <span>
#include <vector>

#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/input.hpp"

namespace impactlab::ui {

/// Those that belong to no panel. They refer to `requests`.
std::vector<Shortcut> general_shortcuts(std::span<Tool* const> tools, Requests& requests);

void run_shortcuts(Context& context, std::span<const Shortcut> shortcuts,
                   std::span<const KeyPress> presses);

/// The dialog that lists them. Call it in every frame. Shortcuts with the same help share a line.
void draw_shortcut_list(std::span<const Shortcut> shortcuts, bool open);

}  // namespace impactlab::ui
