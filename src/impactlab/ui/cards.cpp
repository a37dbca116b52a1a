#include <fmt/core.h>

#include <algorithm>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr double notice_time = 5;  // s
constexpr double error_time = 20;  // s

void draw_status(const Lab& lab, const Markup& markup, const Rect& view) {
  const session::Session& session = lab.session();
  const std::optional<session::Session::Work>& work = session.work();
  if (!work && markup.status.empty()) return;
  const Pane card("status", {view.center().x, view.low.y + em(0.6F)}, {0.5F, 0},
                  ImGuiWindowFlags_NoInputs);
  if (!markup.status.empty()) text(markup.status, colors::changed);
  if (!work) return;
  // In the order of Work::Kind.
  constexpr std::array doings{"Rebuilding the world up to here", "Simulating this span again",
                              "Simulating up to there"};
  text(doings.at(static_cast<std::size_t>(work->kind)));
  progress_bar(work->done, fmt::format("{:.0f}%", 100 * work->done));
}

/// Once the scene has had its time, and so has whatever the user last did.
void offer_rerun(Lab& lab, const Rect& view) {
  const session::Session& session = lab.session();
  double start = 0;
  for (const sim::TimedCommand& timed : session.track().script()) {
    if (!std::holds_alternative<sim::SetParameter>(timed.command) &&
        !std::holds_alternative<sim::SetStepLength>(timed.command))
      start = timed.time;
  }
  const double end = session.is_replay() ? session.end_time() : start + lab.scene().duration;
  if (session.loop || session.is_capture() || session.time() < end - session::same_moment) return;
  const Pane card("rerun", view.high - em(0.6F), {1, 1});
  if (button("Run it again (R)", "The scene has played to its end", Emphasis::primary)) {
    restart(lab);
    lab.later([](session::Session& again) { again.paused = false; });
  }
}

void draw_notices(const Display& display, Notices& notices, const Rect& view) {
  glm::vec2 anchor{view.high.x - em(0.6F), view.low.y + em(0.6F)};
  for (std::size_t i = 0; i < notices.shown.size(); ++i) {
    Notice& notice = notices.shown[i];
    const Pane card(fmt::format("notice {}", i).c_str(), anchor, {1, 0});
    ImGui::PushTextWrapPos(std::min(em(28), view.width() - em(3)));
    text(notice.text, notice.is_error ? colors::bad : colors::text);
    ImGui::PopTextWrapPos();
    anchor.y += ImGui::GetWindowHeight() + em(0.3F);
    // It stays while it is being read, and a click sends it away.
    if (!ImGui::IsWindowHovered()) {
      notice.age += display.frame_time;
    } else if (ImGui::IsMouseReleased(ImGuiMouseButton_Left)) {
      notice.age = error_time;
    }
  }
  std::erase_if(notices.shown, [](const Notice& notice) {
    return notice.age >= (notice.is_error ? error_time : notice_time);
  });
}

}  // namespace

void draw_cards(Lab& lab, const Display& display, const Markup& markup, Notices& notices,
                const Rect& view, Tool* tool) {
  if (tool != nullptr) {
    const Pane card("tool options", {view.low.x + em(0.6F), view.high.y - em(0.6F)}, {0, 1});
    guarded(notices, [&] { tool->draw_options(); });
  }
  if (tool != nullptr) offer_rerun(lab, view);
  draw_status(lab, markup, view);
  draw_notices(display, notices, view);
}

}  // namespace impactlab::ui
