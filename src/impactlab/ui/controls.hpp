#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "impactlab/ui/theme.hpp"

namespace impactlab::ui {

// The parts that the rows of widgets.hpp are made of, without their labels. `name` is not drawn.

/// Draws a row's label, leaves the cursor where its control goes, and returns the control's width.
/// `gutter` pixels stay free at the right. With a `control` width the label may take the rest;
/// otherwise one too long for its column gets a line of its own.
float row_label(std::string_view label, std::string_view help, Color color, float gutter = 0,
                float control = 0);

float switch_width();
/// Returns whether it was clicked.
bool switch_control(std::string_view name, bool on, bool faint = false);

/// Returns the option that was chosen.
std::optional<std::size_t> combo(std::string_view name, std::string_view shown,
                                 std::span<const std::string_view> options, float width);

/// For options that take long to find.
bool is_combo_open(std::string_view name);

/// Returns the text once the user has changed it and left the field.
std::optional<std::string> settled_text(std::string_view name, std::string value, float width);

}  // namespace impactlab::ui
