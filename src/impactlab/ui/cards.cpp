#include <fmt/core.h>

#include <algorithm>

#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr double notice_time = 5;  // s
constexpr double error_time = 20;  // s

void draw_status(const Context& context, const Rect& view) {
  const session::Session& session = context.session();
  const std::optional<session::Session::Work>& work = session.work();
  if (!work && context.status.empty()) return;
  const Pane card("status", {view.center().x, view.low.y + em(0.6F)}, {0.5F, 0},
                  ImGuiWindowFlags_NoInputs);
  if (!context.status.empty()) text(context.status, colors::changed);
  if (!work) return;
  text(work->kind == session::Session::Work::Kind::rebuilding ? "Rebuilding the world up to here"
                                                              : "Simulating this span again");
  progress_bar(work->done, fmt::format("{:.0f}%", 100 * work->done));
}

void draw_notices(Context& context, const Rect& view) {
  glm::vec2 anchor{view.high.x - em(0.6F), view.low.y + em(0.6F)};
  for (std::size_t i = 0; i < context.notices.size(); ++i) {
    Notice& notice = context.notices[i];
    const Pane card(fmt::format("notice {}", i).c_str(), anchor, {1, 0});
    ImGui::PushTextWrapPos(std::min(em(28), view.width() - em(3)));
    text(notice.text, notice.is_error ? colors::bad : colors::text);
    ImGui::PopTextWrapPos();
    anchor.y += ImGui::GetWindowHeight() + em(0.3F);
    // It stays while it is being read, and a click sends it away.
    if (!ImGui::IsWindowHovered()) {
      notice.age += context.frame_time;
    } else if (ImGui::IsMouseReleased(ImGuiMouseButton_Left)) {
      notice.age = error_time;
    }
  }
  std::erase_if(context.notices, [](const Notice& notice) {
    return notice.age >= (notice.is_error ? error_time : notice_time);
  });
}

}  // namespace

void draw_cards(Context& context, const Rect& view, Tool* tool) {
  if (tool != nullptr) {
    const Pane card("tool options", {view.low.x + em(0.6F), view.high.y - em(0.6F)}, {0, 1});
    guarded(context, [&] { tool->draw_options(context); });
  }
  draw_status(context, view);
  draw_notices(context, view);
}

}  // namespace impactlab::ui
