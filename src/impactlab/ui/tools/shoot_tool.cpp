#include <algorithm>

#include "impactlab/scene/shot.hpp"
#include "impactlab/ui/controls.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::string_view plain_bullet = "a plain bullet";

class ShootTool final : public Tool {
 public:
  ShootTool(Lab& lab, Markup& markup) : lab_(lab), markup_(markup) {}

  Badge badge() const override { return {"Shoot", "Click to fire a projectile", Icon::target}; }

  bool use(const Pointer& pointer) override {
    if (pointer.dragged) return false;
    mark_hit(markup_, pointer, to_srgb(colors::bad));
    if (is_click(pointer)) {
      // From beside the eye, where the trail can be seen.
      const render::Camera& camera = pointer.camera;
      const float reach = pointer.hit ? pointer.hit->distance : 10 * camera.distance();
      const float beside = std::min(reach, camera.distance()) / 30;
      const glm::vec3 muzzle = camera.eye + (camera.right() - camera.up()) * beside;
      const glm::vec3 target =
          pointer.hit ? pointer.hit->point : pointer.ray.origin + reach * pointer.ray.direction;
      const glm::dvec3 direction = glm::normalize(target - muzzle);
      if (name_.empty()) {
        lab_.apply(sim::ShootBullet{muzzle, direction * speed_, grams_ / 1000});
      } else {
        lab_.apply(sim::Shoot{name_, muzzle, direction});
      }
    }
    return pointer.released;
  }

  void draw_options() override {
    std::vector<std::string_view> options{plain_bullet};
    for (const scene::Projectile& projectile : lab_.scene().projectiles) {
      options.emplace_back(projectile.name);
    }
    if (std::ranges::count(options, name_) == 0) name_.clear();
    ImGui::AlignTextToFramePadding();
    text(options.size() == 1 ? "Click to shoot a bullet" : "Click to shoot", colors::muted);
    if (options.size() > 1) {
      ImGui::SameLine();
      const auto index = combo("Projectile", name_.empty() ? plain_bullet : name_, options, em(9));
      if (index) name_ = *index == 0 ? "" : options[*index];
    }
    ImGui::SameLine();
    if (name_.empty()) return draw_bullet();
    const auto& own = *std::ranges::find(lab_.scene().projectiles, name_, &scene::Projectile::name);
    text(fmt::format("of {} at {}", format_number(1000 * own.mass, "g"),
                     format_number(scene::launch_speed(own), "m/s")),
         colors::muted);
  }

 private:
  void draw_bullet() {
    option_field("of", "Bullet mass", grams_, {1, 10'000, "g", true});
    ImGui::SameLine();
    option_field("at", "Bullet speed", speed_, {10, 1000, "m/s", true});
  }

  Lab& lab_;
  Markup& markup_;
  std::string name_;
  // A pistol's.
  double grams_ = 8;
  double speed_ = 360;
};

}  // namespace

std::unique_ptr<Tool> make_shoot_tool(Lab& lab, Markup& markup) {
  return std::make_unique<ShootTool>(lab, markup);
}

}  // namespace impactlab::ui
