#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/tools/tools.hpp"

namespace impactlab::ui {
namespace {

class ChargeTool final : public Tool {
 public:
  ChargeTool(Lab& lab, Markup& markup) : lab_(lab), markup_(markup) {}

  Badge badge() const override {
    return {"Charge", "Click a surface to set off TNT before it", Icon::blast};
  }

  bool use(const Pointer& pointer) override {
    if (!pointer.hit || pointer.dragged) return false;
    const glm::vec3 place =
        pointer.hit->point + pointer.hit->normal * static_cast<float>(standoff_);
    const glm::vec3 color = to_srgb(colors::bad);
    mark_hit(markup_, pointer, color);
    markup_.sketch.line(pointer.hit->point, place, {{color, 0.9F}, 1.5F, true});
    markup_.sketch.dot(place, {{color, 1}, 11, true});
    markup_.labels.push_back({place, format_number(charge_, "kg")});
    if (is_click(pointer)) lab_.apply(sim::Explode{place, charge_});
    return pointer.released;
  }

  void draw_options() override {
    ImGui::AlignTextToFramePadding();
    option_field("Click to set off", "Charge", charge_, {0.01, 50, "kg", true});
    ImGui::SameLine();
    option_field("of TNT, from", "Standoff", standoff_, {0.02, 10, "m", true});
  }

 private:
  Lab& lab_;
  Markup& markup_;
  double charge_ = 1;
  double standoff_ = 0.3;
};

}  // namespace

std::unique_ptr<Tool> make_charge_tool(Lab& lab, Markup& markup) {
  return std::make_unique<ChargeTool>(lab, markup);
}

}  // namespace impactlab::ui
