#pragma once

#include <span>
#include <vector>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/input.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/plots.hpp"

namespace impactlab::ui {

// Those that belong to no panel. They refer to what they are given.
std::vector<Shortcut> playing_shortcuts(Lab& lab, Notices& notices);
std::vector<Shortcut> looking_shortcuts(Selection& selection, Viewpoint& viewpoint, Plots& plots,
                                        Notices& notices);
std::vector<Shortcut> window_shortcuts(std::span<const std::unique_ptr<Tool>> tools,
                                       Navigation& navigation, Requests& requests);

void run_shortcuts(Notices& notices, std::span<const Shortcut> shortcuts,
                   std::span<const KeyPress> presses);

/// The dialog that lists them. Call it in every frame. Shortcuts with the same help share a line.
void draw_shortcut_list(std::span<const Shortcut> shortcuts, bool open);

}  // namespace impactlab::ui
