#pragma once

#include <map>
#include <vector>

#include "impactlab/render/renderer.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

/// Divides an area into views of a comfortable shape: in a row, in a column or two by two.
std::vector<Rect> split(const Rect& area, std::size_t count, float gap);

/// The 3D views: what the mouse does in them, their labels, and drawing them.
class Stage {
 public:
  /// Within the ImGui frame. `flight` is as Input::flight.
  void interact(Context& context, const Rect& area, Tool* tool, const glm::vec3& flight);
  void draw_labels(Context& context) const;
  void render(Context& context);

  /// Where a point of the world shows in the first view, in window coordinates.
  std::optional<glm::vec2> locate(const Context& context, const glm::vec3& point) const;

 private:
  struct FedTrails {
    render::Trails trails;
    std::int64_t last_step = -1;
  };

  Pointer pointer_at(const Context& context, glm::vec2 mouse) const;
  void steer(Context& context, const Pointer& pointer, bool left_is_free, bool flying) const;
  const render::Trails* trails_of(const session::Track& track);

  render::Renderer renderer_;
  Rect area_;
  std::vector<Rect> views_;
  std::size_t pointed_ = 0;  ///< The view under the mouse, or the one where it was pressed.
  bool held_ = false;
  bool dragged_ = false;
  std::map<const session::Track*, FedTrails> trails_;
  std::pair<std::uint64_t, std::uint64_t> trails_epoch_;  ///< The opening and the generation.
};

}  // namespace impactlab::ui
