#pragma once

#include <optional>
#include <string>

#include "impactlab/ui/context.hpp"

namespace impactlab::ui {

/// Edits a scene's shots, speed ramps and lettering, and previews the first two in the view.
class DirectionEditor {
 public:
  void draw(Context& context);
  void update(Context& context);

  /// Makes the present view the shot at the playhead.
  void add_shot(Context& context);

 private:
  void draw_shots(Context& context);
  void draw_ramps(Context& context);
  void stop_preview(Context& context);

  struct Preview {
    std::uint64_t opening;
    double earlier_speed;
  };

  std::string shot_;  ///< The names of those whose rows are open.
  std::string ramp_;
  std::optional<Preview> preview_;
};

}  // namespace impactlab::ui
