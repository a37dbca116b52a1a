#pragma once

#include <string>

#include "impactlab/ui/context.hpp"

namespace impactlab::ui {

// What both a button and a key can do. Like all changes, they wait for the end of the frame.

inline constexpr double least_speed = 0.01;
inline constexpr double greatest_speed = 4;

void toggle_pause(Context& context);
void restart(Context& context);
void step(Context& context, bool forwards);
/// To the next round speed.
void change_speed(Context& context, bool faster);
void undo(Context& context);
void redo(Context& context);
/// Compares the three profiles, or ends any comparison.
void toggle_comparison(Context& context);
/// Follows the selected body, or stops following.
void toggle_follow(Context& context);
void toggle_plots(Context& context);

bool shows_plots(const Context& context);
std::string title_of(const scene::Scene& scene);

}  // namespace impactlab::ui
