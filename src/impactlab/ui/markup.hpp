#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/render/sketch.hpp"

namespace impactlab::ui {

/// Text beside a point of the world.
struct Label {
  glm::vec3 point{0};
  std::string text;
  glm::vec3 color{1};
};

/// A moment that the timeline points out.
struct Mark {
  double time = 0;
  std::string text;
  bool is_fault = false;
};

struct Pointer;

/// A point of the world that takes the mouse before any tool does.
struct Hotspot {
  glm::vec3 point{0};
  std::optional<std::size_t> view;  ///< The only one that it is in.
  std::string name;                 ///< For the state file; may be empty.
  bool drags = false;               ///< Otherwise a drag from it orbits the camera.
  /// Called while the mouse is over it, or was pressed there and is held or just released.
  std::function<void(const Pointer&)> use;
};

/// What tools and panels add to every view. It is emptied after each frame.
struct Markup {
  render::Sketch sketch;
  std::vector<render::Sketch> view_sketches;  ///< For one view each.
  std::vector<Label> labels;
  std::vector<Mark> marks;
  std::vector<Hotspot> hotspots;
  frame::BodyId hovered = frame::no_body;
  std::string status;  ///< A few words for the top of the view, such as "Recording".
  float aspect = 0;    ///< If not 0, the views keep to a frame of this width over height.
};

}  // namespace impactlab::ui
