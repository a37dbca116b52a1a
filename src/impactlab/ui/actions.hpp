#pragma once

#include <string>

#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/selection.hpp"

namespace impactlab::ui {

// What both a button and a key can do. Like all changes, they wait for the end of the frame.

inline constexpr double least_speed = 0.01;
inline constexpr double greatest_speed = 4;

void toggle_pause(Lab& lab);
void restart(Lab& lab);
void step(Lab& lab, bool forwards);
/// To the next round speed.
void change_speed(Lab& lab, bool faster);
void undo(Lab& lab, Notices& notices);
void redo(Lab& lab, Notices& notices);
/// Compares the three profiles, or ends any comparison.
void toggle_comparison(Lab& lab);
/// Follows the selected body, or stops following.
void toggle_follow(const Selection& selection, Viewpoint& viewpoint, Notices& notices);

/// The built-in scene that a new one starts from.
inline constexpr std::string_view empty_scene = "_yard";

std::string title_of(const scene::Scene& scene);

}  // namespace impactlab::ui
