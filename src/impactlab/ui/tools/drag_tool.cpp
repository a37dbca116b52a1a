#include <algorithm>
#include <cmath>

#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/tools/mover.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

/// A ray that grazes the plane would send the hand to the horizon.
constexpr float farthest_reach = 4;

/// A static body stays put, unless it is there to be shot at.
bool is_aimed_at(const scene::Scene& scene, const frame::Body& body) {
  return std::ranges::any_of(scene.projectiles, [&](const scene::Projectile& projectile) {
    return projectile.aim && projectile.aim->body == body.info->name;
  });
}

class DragTool final : public Tool {
 public:
  DragTool(Lab& lab, Markup& markup) : lab_(lab), markup_(markup), mover_(lab, markup) {}

  Badge badge() const override {
    return {"Drag", "Click a body to inspect it, or drag it on a spring", Icon::hand};
  }

  bool use(const Pointer& pointer) override {
    const frame::Body* under = pointer.hit ? lab_.frame().find(pointer.hit->body) : nullptr;
    const bool is_fixed = under != nullptr && under->info->type == frame::BodyType::fixed;
    if (mover_.use(pointer, is_fixed && is_aimed_at(lab_.scene(), *under) ? under : nullptr))
      return true;
    if (is_fixed) under = nullptr;
    if (!pointer.down && under != nullptr) markup_.hovered = under->id;
    if (pointer.pressed) {
      hold_.reset();
      if (under != nullptr) {
        hold_ =
            Hold{under->info->name, under->pose.to_local(pointer.hit->point), pointer.hit->point};
      }
    }
    if (!hold_ || !pointer.dragged) {
      if (pointer.released) hold_.reset();
      return false;
    }
    if (pointer.released) {
      if (hold_->grabbed) lab_.apply(sim::Release{});
      hold_.reset();
    } else {
      pull(pointer);
    }
    return true;
  }

  void draw_options() override {
    text(hold_ && hold_->grabbed ? "Hold Shift to move it level"
                                 : "Drag a body, or click to inspect it. Elsewhere, drag to orbit.",
         colors::muted);
  }

 private:
  struct Hold {
    std::string body;
    glm::vec3 local_point;
    glm::vec3 hand;
    bool grabbed = false;
  };

  void pull(const Pointer& pointer) {
    // The grab waits for a drag, so that a click in the past does not branch the run.
    if (!hold_->grabbed) lab_.apply(sim::Grab{hold_->body, hold_->local_point});
    const glm::vec3 normal = pointer.shift ? glm::vec3(0, 1, 0) : pointer.camera.forward();
    const glm::vec3 offset = hold_->hand - pointer.ray.origin;
    const float distance = glm::dot(offset, normal) / glm::dot(pointer.ray.direction, normal);
    const glm::vec3 before = hold_->hand;
    if (distance > 0 && distance < farthest_reach * glm::length(offset)) {
      hold_->hand = pointer.ray.origin + distance * pointer.ray.direction;
    }
    const float pixel = pointer.camera.pixel_size(before, pointer.view_size.y);
    if (!hold_->grabbed || glm::distance(before, hold_->hand) > pixel / 4) {
      lab_.apply(sim::Drag{hold_->hand});
    } else {
      hold_->hand = before;
    }
    hold_->grabbed = true;

    if (const frame::Body* body = lab_.frame().find(hold_->body)) {
      const glm::vec4 color(to_srgb(colors::text), 1);
      const glm::vec3 grip = body->pose.to_world(hold_->local_point);
      markup_.hovered = body->id;
      markup_.sketch.line(grip, hold_->hand, {color, 2, true});
      markup_.sketch.dot(grip, {color, 7, true});
      markup_.sketch.dot(hold_->hand, {{to_srgb(colors::accent), 1}, 10, true});
    }
  }

  Lab& lab_;
  Markup& markup_;
  std::optional<Hold> hold_;
  Mover mover_;
};

}  // namespace

std::unique_ptr<Tool> make_drag_tool(Lab& lab, Markup& markup) {
  return std::make_unique<DragTool>(lab, markup);
}

}  // namespace impactlab::ui
