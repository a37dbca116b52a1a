#include <algorithm>

#include "impactlab/ui/controls.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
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
      lab_.apply(sim::Shoot{name_, muzzle, glm::normalize(target - muzzle)});
    }
    return pointer.released;
  }

  void draw_options() override {
    std::vector<std::string_view> options{plain_bullet};
    for (const scene::Projectile& projectile : lab_.scene().projectiles) {
      options.emplace_back(projectile.name);
    }
    if (std::ranges::count(options, name_) == 0) name_.clear();
    if (options.size() == 1) {
      text("Click to shoot a bullet.", colors::muted);
      return;
    }
    ImGui::AlignTextToFramePadding();
    text("Click to shoot", colors::muted);
    ImGui::SameLine();
    const auto index = combo("Projectile", name_.empty() ? plain_bullet : name_, options, em(11));
    if (index) name_ = *index == 0 ? "" : options[*index];
  }

 private:
  Lab& lab_;
  Markup& markup_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Tool> make_shoot_tool(Lab& lab, Markup& markup) {
  return std::make_unique<ShootTool>(lab, markup);
}

}  // namespace impactlab::ui
