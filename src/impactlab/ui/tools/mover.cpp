#include "impactlab/ui/tools/mover.hpp"

#include <fmt/core.h>

#include "impactlab/ui/editor/gizmo.hpp"
#include "impactlab/ui/lab.hpp"

namespace impactlab::ui {

bool Mover::use(const Pointer& pointer, const frame::Body* body) {
  if (!pointer.down && body != nullptr) markup_.hovered = body->id;
  if (pointer.pressed) {
    hold_.reset();
    if (const scene::Body* source =
            body != nullptr ? lab_.scene().find_body(body->info->source) : nullptr)
      hold_ = Hold{source->name, source->placement.position, pointer};
  }
  const bool has_mouse = hold_ && pointer.dragged;
  if (pointer.released) hold_.reset();
  if (!has_mouse || !hold_) return has_mouse;

  const Gizmo gizmo{.center = hold_->press.hit.value().point};
  const Handle handle{hold_->press.shift ? Handle::Kind::arrow : Handle::Kind::plane, 1};
  if (const auto change = gizmo.drag(handle, hold_->press, pointer, {})) {
    const glm::dvec3 place = scene::tidy(hold_->start + change->move);
    const std::string value = fmt::format("[{}, {}, {}]", place.x, place.y, place.z);
    if (value != hold_->value)
      lab_.set(fmt::format("body.{}.position", hold_->body), value, !hold_->value.empty());
    hold_->value = value;
  }
  markup_.status = fmt::format("{} at {}", hold_->body, hold_->value);
  return true;
}

}  // namespace impactlab::ui
