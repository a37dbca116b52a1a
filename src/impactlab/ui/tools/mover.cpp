#include "impactlab/ui/tools/mover.hpp"

#include <fmt/format.h>

#include "impactlab/scene/editing.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/theme.hpp"

namespace impactlab::ui {

/// The body's angles or its position, in round numbers so that a saved file reads well.
std::optional<glm::dvec3> Mover::wanted(const Pointer& pointer) const {
  if (hold_->turns) {
    constexpr float degrees_per_em = 7.5F;
    const double angle = std::round((pointer.pixel.x - hold_->pixel_x) / em() * degrees_per_em);
    const glm::dquat turn = glm::angleAxis(glm::radians(angle), glm::dvec3(0, 1, 0));
    return glm::round(scene::to_degrees(turn * hold_->start.quaternion()) * 100.0) / 100.0 + 0.0;
  }
  // A ray that grazes the plane would send the body to the horizon.
  constexpr float longest_reach = 6;
  const glm::vec3 up(0, 1, 0);
  const glm::vec3 normal = hold_->lifts ? glm::cross(up, pointer.camera.right()) : up;
  const glm::vec3 offset = hold_->grip - pointer.ray.origin;
  const float distance = glm::dot(offset, normal) / glm::dot(pointer.ray.direction, normal);
  if (!(distance > 0 && distance < longest_reach * glm::length(offset))) return std::nullopt;
  const glm::vec3 move =
      (distance * pointer.ray.direction - offset) * (hold_->lifts ? up : 1.0F - up);
  return glm::round((hold_->start.position + glm::dvec3(move)) * 1000.0) / 1000.0 + 0.0;
}

bool Mover::use(const Pointer& pointer, const frame::Body* body) {
  if (!pointer.down && body != nullptr) markup_.hovered = body->id;
  if (pointer.pressed) {
    hold_.reset();
    if (const scene::Body* source =
            body != nullptr ? lab_.scene().find_body(body->info->source) : nullptr) {
      hold_ = Hold{source->name,    source->placement, pointer.hit->point,
                   pointer.pixel.x, pointer.shift,     pointer.control};
    }
  }
  const bool has_mouse = hold_ && pointer.dragged;
  if (pointer.released) hold_.reset();
  if (!has_mouse || !hold_) return has_mouse;

  if (const std::optional<glm::dvec3> numbers = wanted(pointer)) {
    const std::string value = fmt::format("[{}, {}, {}]", numbers->x, numbers->y, numbers->z);
    if (value != hold_->value) {
      lab_.set(fmt::format("body.{}.{}", hold_->body, hold_->turns ? "rotation" : "position"),
               value, !hold_->value.empty());
    }
    hold_->value = value;
  }
  markup_.status =
      fmt::format("{} {} {}", hold_->body, hold_->turns ? "turned by" : "at", hold_->value);
  return true;
}

}  // namespace impactlab::ui
