#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/time_axis.hpp"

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
  /// The shots and the ramps as keys along the timeline.
  void draw_lanes(const Rect& area, const TimeAxis& axis);
  /// `aspect` is the video's width over its height.
  void update(float aspect);

  /// Makes the present view the shot at the playhead.
  void add_shot() { add_shot(lab_.session().destination()); }
  void toggle_preview();

 private:
  struct Preview {
    std::uint64_t opening;
    double earlier_speed;
    std::optional<render::Camera> camera;  ///< Where it last put the camera.
  };

  /// What the mouse does to a key on the timeline.
  struct Handling {
    bool hot = false;
    bool clicked = false;
    bool deleted = false;
    std::optional<double> moved_to;
    bool continues = false;  ///< An earlier frame of this drag has moved it too.
  };

  void edit(std::string label, bool continues,
            const std::function<void(scene::Direction&)>& change);
  void add_shot(double time);
  void add_ramp(double time);
  void delete_shot(std::size_t index);
  void delete_ramp(std::size_t index);
  void visit_shot(double time);
  /// When a cue came in the run on show; nothing if it has not yet.
  std::optional<double> time_of(scene::Cue cue) const;
  template <class Key>
  bool draw_timing(Key& key, std::string_view label, std::string_view help) const;
  void draw_shots();
  void draw_ramps();

  // In direction_lanes.cpp.
  Handling handle(const std::string& name, const Rect& box, double time, const TimeAxis& axis);
  void draw_shot_key(std::size_t index, const Rect& lane, const TimeAxis& axis);
  void draw_ramp_key(std::size_t index, const Rect& lane, const TimeAxis& axis);

  Lab& lab_;
  Viewpoint& viewpoint_;
  const Display& display_;
  Markup& markup_;
  const Plots& plots_;
  Notices& notices_;
  std::string shot_;  ///< The names of those that are selected.
  std::string ramp_;
  std::optional<Preview> preview_;
  bool was_drawn_ = false;
  bool is_visiting_ = false;  ///< The playhead is on its way to a shot, and the camera with it.
  double grabbed_at_ = 0;     ///< The time of the key in hand, as it was picked up.
  bool has_dragged_ = false;
};

/// To the millimetre or millisecond, so that the saved file stays readable.
inline double to_thousandths(double value) {
  return std::round(value * 1000) / 1000;
}

}  // namespace impactlab::ui
