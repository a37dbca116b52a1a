#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/tools/tools.hpp"

namespace impactlab::ui {
namespace {

class StrikeTool final : public Tool {
 public:
  StrikeTool(Lab& lab, Markup& markup) : lab_(lab), markup_(markup) {}

  Badge badge() const override {
    return {"Strike", "Click a body to hit it with a hammer", Icon::hammer};
  }

  bool use(const Pointer& pointer) override {
    const frame::Body* body = pointer.hit ? lab_.frame().find(pointer.hit->body) : nullptr;
    if (body == nullptr || body->info->type != frame::BodyType::dynamic || pointer.dragged)
      return false;
    mark_hit(markup_, pointer, to_srgb(colors::changed));
    markup_.labels.push_back({pointer.hit->point, format_number(mass_ * speed_ * speed_ / 2, "J")});
    if (is_click(pointer))
      lab_.apply(sim::Hammer{body->info->name, pointer.hit->point,
                             glm::dvec3(pointer.hit->normal) * -speed_, mass_});
    return pointer.released;
  }

  void draw_options() override {
    ImGui::AlignTextToFramePadding();
    option_field("Click to strike with", "Hammer mass", mass_, {0.1, 1000, "kg", true});
    ImGui::SameLine();
    option_field("at", "Hammer speed", speed_, {0.5, 100, "m/s", true});
  }

 private:
  Lab& lab_;
  Markup& markup_;
  // A sledgehammer's.
  double mass_ = 6;
  double speed_ = 14;
};

}  // namespace

std::unique_ptr<Tool> make_strike_tool(Lab& lab, Markup& markup) {
  return std::make_unique<StrikeTool>(lab, markup);
}

}  // namespace impactlab::ui
