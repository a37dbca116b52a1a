#pragma once

#include <map>
#include <vector>

#include "impactlab/render/renderer.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panel.hpp"
#include "impactlab/ui/selection.hpp"

namespace impactlab::ui {

/// Divides an area into views of a comfortable shape: in a row, in a column or two by two.
std::vector<Rect> split(const Rect& area, std::size_t count, float gap);

/// The 3D views: what the mouse does in them, their labels, and drawing them.
class Stage {
 public:
  Stage(Lab& lab, Selection& selection, Viewpoint& viewpoint, Display& display, Markup& markup,
        Navigation& navigation, Notices& notices)
      : lab_(lab),
        selection_(selection),
        viewpoint_(viewpoint),
        display_(display),
        markup_(markup),
        navigation_(navigation),
        notices_(notices) {}

  /// Within the ImGui frame. `flight` is as Input::flight.
  void interact(const Rect& area, Tool* tool, const glm::vec3& flight);
  void draw_labels() const;
  void render();

  /// Where a point of the world shows in the first view, in window coordinates.
  std::optional<glm::vec2> locate(const glm::vec3& point) const;

 private:
  struct FedTrails {
    render::Trails trails;
    render::Aftermath aftermath;
    std::int64_t last_step = -1;
  };

  Pointer pointed_view() const;
  Pointer pointer_at(glm::vec2 mouse) const;
  void follow_mouse(Tool* tool, bool flying);
  /// Returns whether a hotspot has the mouse, so that no tool does.
  bool use_hotspot(const Pointer& pointer);
  void steer(const Pointer& pointer, bool left_is_free, bool flying) const;
  const render::Trails* trails_of(const session::Track& track);

  Lab& lab_;
  Selection& selection_;
  Viewpoint& viewpoint_;
  Display& display_;
  Markup& markup_;
  Navigation& navigation_;
  Notices& notices_;
  render::Renderer renderer_;
  Rect area_;
  std::vector<Rect> views_;
  std::size_t pointed_ = 0;  ///< The view under the mouse, or the one where it was pressed.
  bool held_ = false;
  bool dragged_ = false;
  std::optional<std::size_t> hotspot_;  ///< Under the mouse, or where it was pressed.
  std::map<const session::Track*, FedTrails> trails_;
  std::pair<std::uint64_t, std::uint64_t> trails_epoch_;  ///< The opening and the generation.
};

}  // namespace impactlab::ui
