#include <fmt/core.h>

#include <algorithm>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

float labelled_width(std::string_view label) {
  return text_width(label) + em(2.5F);
}

bool labelled_button(Icon icon, std::string_view label, std::string_view name,
                     std::string_view help, bool lit) {
  const bool pressed = hot_area(name, {labelled_width(label), ImGui::GetFrameHeight()});
  const Rect box = item_rect();
  if (lit || ImGui::IsItemHovered()) {
    fill(box, lit ? with_alpha(colors::accent, 50) : colors::field, em(0.3F));
  }
  draw_icon(icon, {box.low.x + em(0.95F), box.center().y}, em(0.95F),
            lit ? colors::accent : colors::muted);
  draw_text({box.low + glm::vec2(em(1.85F), 0), box.high}, 0, label,
            lit || ImGui::IsItemHovered() ? colors::text : colors::muted);
  tooltip(help);
  return pressed;
}

void draw_scene_button(const Lab& lab, float width, Requests& requests) {
  requests.scenes |= hot_area("Scenes", {width, ImGui::GetFrameHeight()});
  const Rect box = item_rect();
  fill(box, ImGui::IsItemHovered() ? colors::raised : colors::field, em(0.3F));
  draw_icon(Icon::down, {box.high.x - em(0.9F), box.center().y}, em(), colors::muted);
  tooltip("Choose a scene, or open a file (L)");
  const UseFont font(Font::strong);
  const std::string title = title_of(lab.scene()) + (lab.session().is_capture()  ? " (capture)"
                                                     : lab.session().is_replay() ? " (replay)"
                                                                                 : "");
  draw_text({box.low + glm::vec2(em(0.7F), 0), box.high}, 0, fitted(title, width - em(2.5F)),
            colors::text);
}

void draw_tools(Navigation& navigation, std::span<const std::unique_ptr<Tool>> tools, float room) {
  for (const auto& tool : tools) room -= labelled_width(tool->badge().title) + em(0.15F);
  for (std::size_t i = 0; i < tools.size(); ++i) {
    const Badge badge = tools[i]->badge();
    const std::string name = fmt::format("tool {}", badge.title);
    const std::string help = fmt::format("{}: {} ({})", badge.title, badge.help, i + 1);
    const bool lit = navigation.tool == badge.title;
    ImGui::SameLine(0, em(i == 0 ? 1 : 0.15F));
    if (room >= 0 ? labelled_button(badge.icon, badge.title, name, help, lit)
                  : icon_button(badge.icon, name, help, lit)) {
      navigation.tool = badge.title;
    }
  }
}

void draw_profile(Lab& lab, float width) {
  const bool compared = lab.session().is_compared("world.profile");
  int profile = compared ? -1 : static_cast<int>(lab.scene().world.fixes.profile);
  if (segments("profile", profile, scene::profile_names, width)) {
    if (compared) toggle_comparison(lab);
    lab.set("world.profile", std::string(scene::profile_names.at(profile)));
  }
  tooltip("stock: Bullet as it comes\nrecipe: with the usual advice\nrobust: with the cures");
}

void draw_history(Lab& lab, Notices& notices) {
  const session::History& history = lab.session().history();
  const auto draw = [&](Icon icon, const char* verb, const session::Edit* edit, const char* keys) {
    ImGui::BeginDisabled(edit == nullptr);
    const bool pressed = icon_button(
        icon, verb, fmt::format("{} {}({})", verb, edit != nullptr ? edit->label + " " : "", keys));
    ImGui::EndDisabled();
    ImGui::SameLine(0, 0);
    return pressed;
  };
  if (draw(Icon::undo, "Undo", history.next_undo(), "Ctrl+Z")) undo(lab, notices);
  if (draw(Icon::redo, "Redo", history.next_redo(), "Ctrl+Y")) redo(lab, notices);
}

}  // namespace

void draw_top_bar(Lab& lab, Navigation& navigation, Notices& notices, const Rect& area,
                  std::span<const std::unique_ptr<Tool>> tools, Requests& requests) {
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.5F), em(0.4F)});
  {
    const float margin = em(0.6F);
    const Pane pane("top bar", area, colors::bar,
                    {margin, std::floor((area.height() - ImGui::GetFrameHeight()) / 2)});
    const float profile_width = em(12.5F);
    const float icons_width = 3 * (ImGui::GetFrameHeight() + em(0.25F));
    const float right =
        area.width() - profile_width - labelled_width("Compare") - icons_width - 3 * margin;
    const float scene_width = std::min(em(25.2F), area.width() / 4);

    draw_scene_button(lab, scene_width, requests);
    if (lab.session().is_capture()) {
      ImGui::SameLine(area.width() - ImGui::GetFrameHeight() - margin);
    } else {
      draw_tools(navigation, tools, right - scene_width - em(2.5F));
      ImGui::SameLine(right);
      draw_profile(lab, profile_width);
      ImGui::SameLine(0, margin);
      const bool comparing = !lab.session().variants().empty();
      if (labelled_button(Icon::compare, "Compare", "Compare profiles",
                          comparing ? "End the comparison (C)" : "All three side by side (C)",
                          comparing)) {
        toggle_comparison(lab);
      }
      ImGui::SameLine(0, margin);
      draw_history(lab, notices);
    }
    requests.shortcuts |= icon_button(Icon::help, "Shortcuts", "Keys and mouse (F1)");
  }
  ImGui::PopStyleVar();
}

}  // namespace impactlab::ui
