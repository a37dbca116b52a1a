#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/tools/mover.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

class MoveTool final : public Tool {
 public:
  Badge badge() const override {
    return {"Move", "Change where the scene places a body", Icon::move};
  }

  bool use(Context& context, const Pointer& pointer) override {
    const frame::Body* body = pointer.hit ? context.frame().find(pointer.hit->body) : nullptr;
    if (body != nullptr && body->info->type == frame::BodyType::fixed) {
      // A drag that starts on the floor is meant for the camera, unless the floor is selected.
      const glm::vec3 size = body->high - body->low;
      const bool is_scenery = std::min(size.x, size.z) > context.camera.distance();
      if (is_scenery && body != context.selected_body()) body = nullptr;
    } else if (body != nullptr && pointer.pressed) {
      const bool has_moved = context.session().time() > 0;
      context.later([&context] { context.session().paused = true; });
      if (has_moved) {
        restart(context);
        context.notify("Back at the start, where the scene places its bodies");
        body = nullptr;
      }
    }
    return mover_.use(context, pointer, body);
  }

  void draw_options(Context& /*context*/) override {
    text("Drag a body to place it. Start with Shift to lift it, or with Ctrl to turn it.",
         colors::muted);
  }

 private:
  Mover mover_;
};

}  // namespace

std::unique_ptr<Tool> make_move_tool() {
  return std::make_unique<MoveTool>();
}

}  // namespace impactlab::ui
