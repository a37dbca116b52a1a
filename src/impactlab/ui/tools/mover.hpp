#pragma once

#include <optional>
#include <string>

#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

/// Moves a body while the scene runs, as the mouse drags it: level, or up and down with Shift. A
/// whole drag is one step of undo.
class Mover {
 public:
  Mover(Lab& lab, Markup& markup) : lab_(lab), markup_(markup) {}

  /// Takes hold of `body`, which may be null, when the button goes down. Returns whether it has
  /// the mouse.
  bool use(const Pointer& pointer, const frame::Body* body);

 private:
  struct Hold {
    std::string body;
    glm::dvec3 start;
    Pointer press;
    std::string value;  ///< As last set.
  };

  Lab& lab_;
  Markup& markup_;
  std::optional<Hold> hold_;
};

}  // namespace impactlab::ui
