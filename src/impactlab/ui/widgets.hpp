#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "impactlab/ui/icons.hpp"
#include "impactlab/ui/theme.hpp"

namespace impactlab::ui {

// These draw any text as it is: `##` and `%` have no meaning. Controls are known to the state file
// by their labels.

void text(std::string_view words, Color color = colors::text);
/// Wrapped at the edge of the page.
void paragraph(std::string_view words, Color color = colors::muted);
/// A small title above a group of controls.
void heading(std::string_view words);
/// A heading that folds. Returns whether it is open.
bool section(std::string_view words, bool open_at_first = false, bool marked = false);
/// For the last item, while the mouse is over it.
void tooltip(std::string_view words);

/// Starts a row with a label on the left; the next widget fills the rest of it.
void row(std::string_view label, std::string_view help = {});
/// A row that only shows a value.
void fact(std::string_view label, std::string_view value, Color color = colors::text);

enum class Emphasis : std::uint8_t { normal, primary, quiet };

/// `width` is in pixels: 0 fits the label, and a negative one fills the line.
bool button(std::string_view label, std::string_view help = {},
            Emphasis emphasis = Emphasis::normal, float width = 0);
/// `name` is not drawn.
bool icon_button(Icon icon, std::string_view name, std::string_view help, bool lit = false);
/// A line of a list or a menu, with `detail` at its right.
bool list_item(std::string_view label, bool selected = false, std::string_view detail = {});
/// Keeps the next widget on this line if `width` pixels are left on it.
void same_line_if_fits(float width);
float button_width(std::string_view label);

// Rows that edit a value, and return whether they did.

bool toggle(std::string_view label, bool& value, std::string_view help = {});
bool choice(std::string_view label, int& index, std::span<const std::string_view> options,
            std::string_view help = {});
bool choice(std::string_view label, std::string& value, std::span<const std::string> options,
            std::string_view help = {});
bool text_field(std::string_view label, std::string& value, std::string_view hint = {});

struct SliderRange {
  double low = 0;
  double high = 1;
  std::string_view unit;
  bool logarithmic = false;
  bool whole = false;
};
/// Dragged sideways, or clicked and typed. The value stays within the range.
bool slider(std::string_view label, double& value, const SliderRange& range,
            std::string_view help = {});

/// Buttons side by side, of which one is lit, filling `width` or else the line.
bool segments(std::string_view name, int& index, std::span<const std::string_view> options,
              float width = 0);
void progress_bar(double done, std::string_view words);

/// About four significant digits, with the unit if there is one.
std::string format_number(double value, std::string_view unit = {});
/// The text, cut short with an ellipsis if it is wider than `width` pixels.
std::string fitted(std::string_view words, float width);
float text_width(std::string_view words);

}  // namespace impactlab::ui
