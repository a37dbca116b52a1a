#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/tools/mover.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

class MoveTool final : public Tool {
 public:
  MoveTool(Lab& lab, const Selection& selection, const Viewpoint& viewpoint, Markup& markup,
           Notices& notices)
      : lab_(lab),
        selection_(selection),
        viewpoint_(viewpoint),
        notices_(notices),
        mover_(lab, markup) {}

  Badge badge() const override {
    return {"Move", "Change where the scene places a body", Icon::move};
  }

  bool use(const Pointer& pointer) override {
    const frame::Body* body = pointer.hit ? lab_.frame().find(pointer.hit->body) : nullptr;
    if (body != nullptr && body->info->type == frame::BodyType::fixed) {
      // A drag that starts on the floor is meant for the camera, unless the floor is selected.
      const glm::vec3 size = body->high - body->low;
      const bool is_scenery = std::min(size.x, size.z) > viewpoint_.camera.distance();
      if (is_scenery && body != lab_.frame().find(selection_.body())) body = nullptr;
    } else if (body != nullptr && pointer.pressed) {
      const bool has_moved = lab_.session().time() > 0;
      lab_.pause();
      if (has_moved) {
        restart(lab_);
        notices_.notify("Back at the start, where the scene places its bodies");
        body = nullptr;
      }
    }
    return mover_.use(pointer, body);
  }

  void draw_options() override {
    text("Drag a body to place it. Start with Shift to lift it, or with Ctrl to turn it.",
         colors::muted);
  }

 private:
  Lab& lab_;
  const Selection& selection_;
  const Viewpoint& viewpoint_;
  Notices& notices_;
  Mover mover_;
};

}  // namespace

std::unique_ptr<Tool> make_move_tool(Lab& lab, const Selection& selection,
                                     const Viewpoint& viewpoint, Markup& markup, Notices& notices) {
  return std::make_unique<MoveTool>(lab, selection, viewpoint, markup, notices);
}

}  // namespace impactlab::ui
