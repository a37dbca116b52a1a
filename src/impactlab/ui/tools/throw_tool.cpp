#include <algorithm>
#include <cmath>
#include <utility>

#include "impactlab/ui/controls.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/tools/throwing.hpp"
#include "impactlab/ui/tools/tools.hpp"

namespace impactlab::ui {
namespace {

constexpr double usual_speed = 12;  // m/s, for a body that the scene does not throw
/// Where the hand shows in the view, as shares of its size.
constexpr glm::vec2 hand_on_screen{0.66F, 0.86F};

class ThrowTool final : public Tool {
 public:
  ThrowTool(Lab& lab, Markup& markup) : lab_(lab), markup_(markup) {}

  Badge badge() const override { return {"Throw", "Aim with the mouse and click", Icon::arc}; }

  bool use(const Pointer& pointer) override {
    const scene::Body* body = chosen();
    if (body == nullptr || pointer.dragged) return false;
    const glm::vec3 target =
        pointer.hit ? pointer.hit->point
                    : pointer.ray.origin + pointer.ray.direction * 2.0F * pointer.camera.distance();
    const glm::dvec3 hand = hand_position(pointer, chosen_speed_.value_or(own_speed(*body)));
    const glm::dvec3 way = glm::dvec3(target) - hand;
    const double fuse = body->explosive ? body->explosive->fuse.value_or(HUGE_VAL) : HUGE_VAL;
    const double speed = chosen_speed_.value_or(
        std::max(own_speed(*body), speed_to_reach(way, lab_.frame().gravity, fuse)));
    last_speed_ = speed;
    const Lob aim = lob(way, speed, lab_.frame().gravity);

    const double seconds = 3 * glm::length(way) / speed;
    const Flight flight =
        predict_flight(lab_.frame(), hand, aim.velocity, body->linear_damping, seconds);
    const glm::vec3 color = to_srgb(aim.reaches ? colors::text : colors::changed);
    markup_.sketch.path(flight.points, {{color, 0.9F}, 2.5F});
    markup_.sketch.dot(hand, {{color, 1}, 9});
    Pointer landing = pointer;
    landing.hit = flight.hit;
    mark_hit(markup_, landing, color);
    if (!aim.reaches && flight.hit) {
      markup_.labels.push_back({flight.hit->point, "too slow to get there", color});
    }

    if (is_click(pointer)) lab_.apply(sim::Throw{body->name, hand, aim.velocity});
    return pointer.released;
  }

  void draw_options() override {
    if (chosen() == nullptr) {
      text("This scene has no dynamic body to throw.", colors::muted);
      return;
    }
    ImGui::AlignTextToFramePadding();
    text("Click to throw", colors::muted);
    ImGui::SameLine();
    const std::vector<std::string> names = throwables(lab_.scene());
    const std::vector<std::string_view> options(names.begin(), names.end());
    if (const auto index = combo("Thrown body", name_, options, em(8.5F))) name_ = names[*index];
    ImGui::SameLine();
    text("at", colors::muted);
    ImGui::SameLine();
    const NumberEdit edit =
        number_field("Throw speed", chosen_speed_.value_or(last_speed_),
                     {{1, 500, "m/s", true},
                      0.01,
                      10'000,
                      chosen_speed_ ? "" : "auto: " + format_number(std::round(last_speed_), "m/s"),
                      em(7.5F)});
    tooltip("With auto, as hard as it takes to get there before any fuse ends");
    if (edit.changed) chosen_speed_ = edit.value;
    if (edit.cleared) chosen_speed_.reset();
  }

 private:
  static double own_speed(const scene::Body& body) {
    const double own = glm::length(body.launch_velocity());
    return own > 0 ? own : usual_speed;
  }

  const scene::Body* chosen() {
    const std::vector<std::string> names = throwables(lab_.scene());
    if (names.empty()) return nullptr;
    if (std::ranges::count(names, name_) == 0) name_ = names.front();
    return lab_.scene().find_body(name_);
  }

  /// In view and in the open, and near enough to the camera's target to reach it.
  glm::vec3 hand_position(const Pointer& pointer, double speed) const {
    const render::CameraRay ray =
        pointer.camera.ray(pointer.view_size * hand_on_screen, pointer.view_size);
    const float gravity = std::max(glm::length(lab_.frame().gravity), 1e-3F);
    const float range = static_cast<float>(speed * speed) / gravity;
    const float to_target = pointer.camera.distance();
    float distance = std::clamp(to_target - 0.6F * range, 0.3F * to_target, 0.8F * to_target);
    for (const frame::Body& body : lab_.frame().bodies) {
      if (body.info->type == frame::BodyType::dynamic) continue;
      if (const std::optional<Hit> hit = pick(body, ray, distance / 0.8F)) {
        distance = 0.8F * hit->distance;
      }
    }
    return ray.origin + distance * ray.direction;
  }

  Lab& lab_;
  Markup& markup_;
  std::string name_;
  std::optional<double> chosen_speed_;
  double last_speed_ = usual_speed;
};

}  // namespace

std::unique_ptr<Tool> make_throw_tool(Lab& lab, Markup& markup) {
  return std::make_unique<ThrowTool>(lab, markup);
}

}  // namespace impactlab::ui
