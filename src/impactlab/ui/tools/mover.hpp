#pragma once

#include <optional>
#include <string>

#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

/// Changes where the scene places a body as the mouse drags it: level, up and down with Shift, and
/// turning about the vertical with Ctrl. A whole drag is one step of undo.
class Mover {
 public:
  Mover(Lab& lab, Markup& markup) : lab_(lab), markup_(markup) {}

  /// Takes hold of `body`, which may be null, when the button goes down. Returns whether it has
  /// the mouse.
  bool use(const Pointer& pointer, const frame::Body* body);

 private:
  struct Hold {
    std::string body;
    scene::Placement start;
    glm::vec3 grip;
    float pixel_x;
    bool lifts;
    bool turns;
    std::string value;  ///< As last set.
  };

  std::optional<glm::dvec3> wanted(const Pointer& pointer) const;

  Lab& lab_;
  Markup& markup_;
  std::optional<Hold> hold_;
};

}  // namespace impactlab::ui
