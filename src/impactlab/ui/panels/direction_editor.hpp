#pragma once

#include <optional>
#include <string>

#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/plots.hpp"

namespace impactlab::ui {

/// Edits a scene's shots, speed ramps and lettering, and previews the first two in the view.
class DirectionEditor {
 public:
  DirectionEditor(Lab& lab, Viewpoint& viewpoint, const Display& display, Markup& markup,
                  const Plots& plots, Notices& notices)
      : lab_(lab),
        viewpoint_(viewpoint),
        display_(display),
        markup_(markup),
        plots_(plots),
        notices_(notices) {}

  void draw();
  void update();

  /// Makes the present view the shot at the playhead.
  void add_shot();

 private:
  void draw_shots();
  void draw_ramps();
  void stop_preview();

  struct Preview {
    std::uint64_t opening;
    double earlier_speed;
  };

  Lab& lab_;
  Viewpoint& viewpoint_;
  const Display& display_;
  Markup& markup_;
  const Plots& plots_;
  Notices& notices_;
  std::string shot_;  ///< The names of those whose rows are open.
  std::string ramp_;
  std::optional<Preview> preview_;
};

}  // namespace impactlab::ui
