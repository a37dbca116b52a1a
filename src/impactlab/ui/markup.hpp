#pragma once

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

/// What tools and panels add to every view. It is emptied after each frame.
struct Markup {
  render::Sketch sketch;
  std::vector<Label> labels;
  std::vector<Mark> marks;
  frame::BodyId hovered = frame::no_body;
  std::string status;  ///< A few words for the top of the view, such as "Recording".
  float aspect = 0;    ///< If not 0, the views keep to a frame of this width over height.
};

}  // namespace impactlab::ui
