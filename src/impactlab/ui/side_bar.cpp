#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

void draw_rail(Navigation& navigation, const Rect& area,
               std::span<const std::unique_ptr<Panel>> panels) {
  const Pane pane("rail", area, colors::bar, {0, 0});
  const float height = std::floor(
      std::min(em(3.4F),
               area.height() / static_cast<float>(panels.size() - navigation.hidden_pages.size())));
  glm::vec2 corner = area.low;
  for (const std::unique_ptr<Panel>& panel : panels) {
    const Badge badge = panel->badge();
    if (navigation.hidden_pages.contains(badge.title)) continue;
    const bool open = navigation.page == badge.title;
    ImGui::SetCursorScreenPos(im(corner));
    if (hot_area("page " + std::string(badge.title), {area.width(), height})) {
      navigation.page = open ? "" : badge.title;
    }
    const Rect box = item_rect();
    if (open) {
      fill(box, colors::panel);
      fill({box.low, {box.low.x + em(0.15F), box.high.y}}, colors::accent);
    }
    const Color ink = open || ImGui::IsItemHovered() ? colors::text : colors::muted;
    draw_icon(badge.icon, box.center() - glm::vec2(0, em(0.45F)), em(1.2F),
              open ? colors::accent : ink);
    tooltip(badge.help);
    const UseFont font(Font::small);
    const float middle = box.center().y + em(0.8F);
    draw_text({{box.low.x, middle}, {box.high.x, middle}}, 0.5F, badge.title, ink);
    corner.y += height;
  }
}

}  // namespace

void guarded(Notices& notices, const std::function<void()>& draw) {
#if IMGUI_VERSION_NUM < 19130
  const ImGuiWindow* window = ImGui::GetCurrentWindowRead();
  const int fonts = ImGui::GetCurrentContext()->FontStack.Size;
  if (notices.attempt(draw)) return;
  for (;; ImGui::End()) {
    while (ImGui::GetCurrentContext()->FontStack.Size > fonts) ImGui::PopFont();
    ImGui::ErrorCheckEndWindowRecover(nullptr);
    if (ImGui::GetCurrentWindowRead() == window) break;
    ImGui::GetCurrentContext()->WithinEndChild = true;
  }
  ImGui::GetCurrentContext()->WithinEndChild = false;
#else
  ImGui::GetIO().ConfigErrorRecoveryEnableAssert = false;  // It closes them by itself.
  notices.attempt(draw);
#endif
}

void draw_side_bar(Navigation& navigation, Notices& notices, const Layout& layout,
                   std::span<const std::unique_ptr<Panel>> panels) {
  const auto open = std::ranges::find(panels, navigation.page,
                                      [](const auto& panel) { return panel->badge().title; });
  draw_rail(navigation, layout.rail, panels);
  if (open == panels.end() || layout.page.width() <= 0) return;
  // Each page is a window of its own, so that it keeps its place.
  const std::string name = "page " + std::string((*open)->badge().title);
  const Pane pane(name.c_str(), layout.page, 0, {em(0.85F), em(0.7F)}, 0);
  probe("page", layout.page);
  guarded(notices, [&] { (*open)->draw(); });
}

}  // namespace impactlab::ui
