#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/render/sketch.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

/// A part of the gizmo that can be dragged.
struct Handle {
  enum class Kind : std::uint8_t { arrow, plane, ring, stretch, grow };

  Kind kind = Kind::arrow;
  int axis = 0;  ///< What it moves or stretches along, or else its normal.

  /// Such as `move x` or `scale`.
  std::string name() const;
  bool operator==(const Handle&) const = default;
};

/// The steps that a drag goes in.
struct Snapping {
  double length = 0.001;  ///< m.
  double angle = 1;       ///< Degrees.
  double factor = 0.01;
};

/// The handles that move, turn or scale about a point. It keeps its size on the screen.
class Gizmo {
 public:
  enum class Mode : std::uint8_t { move, turn, scale };

  Mode mode = Mode::move;
  glm::vec3 center{0};
  glm::quat axes{1, 0, 0, 0};
  bool stretches = true;  ///< Whether it scales along single axes too.

  std::vector<Handle> handles(const Pointer& view) const;
  /// The line that shows a handle, and the best point to take it by.
  std::vector<glm::vec3> outline(const Handle& handle, const Pointer& view) const;
  glm::vec3 grip(const Handle& handle, const Pointer& view) const;

  std::optional<Handle> handle_at(const Pointer& pointer) const;
  void draw(render::Sketch& sketch, const Pointer& view, const std::optional<Handle>& lit) const;

  /// What dragging a handle from one place of the mouse to another does. Nothing where the mouse
  /// has left the handle's plane for the horizon.
  std::optional<scene::Transform> drag(const Handle& handle, const Pointer& from, const Pointer& to,
                                       const Snapping& snapping) const;

 private:
  glm::vec3 direction(int axis) const;
  float radius(const Pointer& view) const;
  std::optional<glm::vec3> reach(const Handle& handle, const Pointer& pointer) const;
  double angle_dragged(const Handle& handle, const Pointer& from, const Pointer& to) const;
};

}  // namespace impactlab::ui
