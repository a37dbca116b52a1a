#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {

struct NumberField {
  SliderRange slider;  ///< What a drag covers. A very wide one drags in proportion to the value.
  double least = -std::numeric_limits<double>::infinity();  ///< What typing may reach.
  double most = std::numeric_limits<double>::infinity();
  std::string placeholder;  ///< Shown instead of the value, as for "auto".
  float width = 0;          ///< 0 takes ImGui's item width.
};

struct NumberEdit {
  double value = 0;
  bool changed = false;    ///< In this frame.
  bool continues = false;  ///< The same drag has changed it before.
  bool finished = false;   ///< A drag or typing that changed it has ended.
  bool cleared = false;    ///< The user typed `auto`.
};

/// A number that is dragged sideways, finely with Shift, or clicked and typed.
NumberEdit number_field(std::string_view name, double value, const NumberField& field);

/// Where a drag by `share` of the field's width takes a value, rounded to look tidy.
double dragged_value(double start, double share, const NumberField& field);

}  // namespace impactlab::ui
