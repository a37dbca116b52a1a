#pragma once

#include <string_view>

#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/navigation.hpp"

namespace impactlab::ui {

/// Draws the rows of the scene's settings, each with its unit, tooltip, reset and mark of change.
/// They make their changes themselves.
class Form {
 public:
  Form(Lab& lab, Navigation& navigation) : lab_(lab), navigation_(navigation) {}

  /// Without a label it is named after its key.
  void draw(const scene::Setting& setting, std::string_view label = {});
  /// The settings in use at or below a key, such as `world.step_hz` or `body.ball`. `label` names
  /// the first of them.
  void draw(std::string_view key, std::string_view label = {});

 private:
  Lab& lab_;
  Navigation& navigation_;
};

/// `rolling_friction` as "Rolling friction".
std::string humanized(std::string_view key);

}  // namespace impactlab::ui
