#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/tools/tools.hpp"

namespace impactlab::ui {
namespace {

class PushTool final : public Tool {
 public:
  PushTool(Lab& lab, Markup& markup) : lab_(lab), markup_(markup) {}

  Badge badge() const override {
    return {"Push", "Click a body to give it an impulse there", Icon::push};
  }

  bool use(const Pointer& pointer) override {
    const frame::Body* body = pointer.hit ? lab_.frame().find(pointer.hit->body) : nullptr;
    if (body == nullptr || body->info->type != frame::BodyType::dynamic || pointer.dragged) {
      return false;
    }
    const double impulse = body->info->mass * speed_;
    markup_.hovered = body->id;
    mark_hit(markup_, pointer, to_srgb(colors::changed));
    markup_.labels.push_back({pointer.hit->point, format_number(impulse, "N s")});
    if (is_click(pointer)) {
      lab_.apply(sim::Push{body->info->name, pointer.hit->point,
                           glm::dvec3(pointer.ray.direction) * impulse});
    }
    return pointer.released;
  }

  void draw_options() override {
    ImGui::AlignTextToFramePadding();
    text("Click a body to push it to", colors::muted);
    ImGui::SameLine();
    const NumberEdit edit =
        number_field("Push speed", speed_, {{0.1, 100, "m/s", true}, 0.001, 1000, {}, em(7.5F)});
    if (edit.changed) speed_ = edit.value;
  }

 private:
  Lab& lab_;
  Markup& markup_;
  double speed_ = 3;
};

}  // namespace

std::unique_ptr<Tool> make_push_tool(Lab& lab, Markup& markup) {
  return std::make_unique<PushTool>(lab, markup);
}

}  // namespace impactlab::ui
