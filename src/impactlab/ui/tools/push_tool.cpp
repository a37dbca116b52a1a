#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/tools/tools.hpp"

namespace impactlab::ui {
namespace {

class PushTool final : public Tool {
 public:
  Badge badge() const override {
    return {"Push", "Click a body to give it an impulse there", Icon::push};
  }

  bool use(Context& context, const Pointer& pointer) override {
    const frame::Body* body = pointer.hit ? context.frame().find(pointer.hit->body) : nullptr;
    if (body == nullptr || body->info->type != frame::BodyType::dynamic || pointer.dragged) {
      return false;
    }
    const double impulse = body->info->mass * speed_;
    context.hovered = body->id;
    mark_hit(context, pointer, to_srgb(colors::changed));
    context.labels.push_back({pointer.hit->point, format_number(impulse, "N s")});
    if (is_click(pointer)) {
      context.apply(sim::Push{body->info->name, pointer.hit->point,
                              glm::dvec3(pointer.ray.direction) * impulse});
    }
    return pointer.released;
  }

  void draw_options(Context& /*context*/) override {
    ImGui::AlignTextToFramePadding();
    text("Click a body to push it to", colors::muted);
    ImGui::SameLine();
    const NumberEdit edit =
        number_field("Push speed", speed_, {{0.1, 100, "m/s", true}, 0.001, 1000, {}, em(7.5F)});
    if (edit.changed) speed_ = edit.value;
  }

 private:
  double speed_ = 3;
};

}  // namespace

std::unique_ptr<Tool> make_push_tool() {
  return std::make_unique<PushTool>();
}

}  // namespace impactlab::ui
