#include "impactlab/ui/shortcuts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr const char* shortcuts_popup = "shortcuts";

struct Line {
  std::vector<std::string> keys;
  std::string help;
};

void draw_line_of_list(const Line& line) {
  const float left = ImGui::GetCursorPosX();
  glm::vec2 corner = vec(ImGui::GetCursorScreenPos());
  const float height = ImGui::GetFontSize();
  for (const std::string& keys : line.keys) {
    const UseFont font(Font::small);
    const Rect cap{corner - glm::vec2(0, 1),
                   corner + glm::vec2(std::max(text_width(keys) + em(0.6F), height), height + 1)};
    fill(cap, colors::raised, em(0.25F));
    draw_text(cap, 0.5F, keys, colors::text);
    corner.x = cap.high.x + em(0.25F);
  }
  ImGui::SetCursorPosX(left + em(9));
  paragraph(line.help);
}

}  // namespace

std::vector<Shortcut> playing_shortcuts(Lab& lab, Notices& notices) {
  const auto change = [&lab](auto with_session) {
    return [&lab, with_session] { lab.later(with_session); };
  };
  const auto seek_to = [&](double time) {
    return change([time](session::Session& session) { session.seek(time); });
  };
  const auto back = [&] { step(lab, false); };
  const auto on = [&] { step(lab, true); };
  return {
      {"Space", "Play or pause", [&] { toggle_pause(lab); }},
      {",", "One step back", back, true},
      {"Left", "One step back", back, true},
      {".", "One step on", on, true},
      {"Right", "One step on", on, true},
      {"Home", "To the start", seek_to(0)},
      {"End", "To the latest moment", seek_to(std::numeric_limits<double>::max())},
      {"R", "Restart", [&] { restart(lab); }},
      {"-", "Slower", [&] { change_speed(lab, false); }},
      {"=", "Faster", [&] { change_speed(lab, true); }},
      {"0", "Real time", change([](session::Session& session) { session.set_speed(1); })},
      {"C", "Compare the profiles, or stop comparing", [&] { toggle_comparison(lab); }},
      {"G", "Clear the ghost of the earlier run",
       change([](session::Session& session) { session.forget_previous(); })},
      {"Ctrl+Z", "Undo", [&] { undo(lab, notices); }, true},
      {"Ctrl+Y", "Redo", [&] { redo(lab, notices); }, true},
      {"Ctrl+Shift+Z", "Redo", [&] { redo(lab, notices); }, true},
  };
}

std::vector<Shortcut> looking_shortcuts(Selection& selection, Viewpoint& viewpoint, Plots& plots,
                                        Notices& notices) {
  return {
      {"F", "Follow the selected body", [&] { toggle_follow(selection, viewpoint, notices); }},
      {"H", "The scene's own camera", [&] { viewpoint.camera = viewpoint.home; }},
      {"Esc", "Select nothing", [&] { selection.clear(); }},
      {"P", "Show or hide the plots", [&] { plots.toggle(); }},
  };
}

std::vector<Shortcut> window_shortcuts(std::span<const std::unique_ptr<Tool>> tools,
                                       Navigation& navigation, Requests& requests) {
  const auto ask = [&requests](bool Requests::* what) {
    return [&requests, what] { requests.*what = true; };
  };
  std::vector<Shortcut> all{
      {"L", "List the scenes", ask(&Requests::scenes)},
      {"Ctrl+O", "Open a file", ask(&Requests::open_file)},
      {"Tab", "Show or hide all panels", ask(&Requests::toggle_panels)},
      {"F11", "Full screen", ask(&Requests::full_screen)},
      {"F1", "This list", ask(&Requests::shortcuts)},
      {"Ctrl+Q", "Quit", ask(&Requests::quit)},
  };
  for (std::size_t i = 0; i < tools.size(); ++i) {
    const std::string_view title = tools[i]->badge().title;
    all.push_back({std::to_string(i + 1), fmt::format("{} tool", title),
                   [&navigation, title] { navigation.tool = title; }});
  }
  return all;
}

void run_shortcuts(Notices& notices, std::span<const Shortcut> shortcuts,
                   std::span<const KeyPress> presses) {
  for (const KeyPress& press : presses) {
    for (const Shortcut& shortcut : shortcuts) {
      if (shortcut.keys != press.keys || (press.repeated && !shortcut.repeats)) continue;
      notices.attempt([&] { shortcut.action(); });
    }
  }
}

void draw_shortcut_list(std::span<const Shortcut> shortcuts, bool open) {
  if (open) ImGui::OpenPopup(shortcuts_popup);
  if (!begin_dialog(shortcuts_popup, {em(58), em(38)}, false)) return;
  std::vector<Line> lines{
      {{"Click"}, "Inspect a body or a joint, or use the tool"},
      {{"Drag"}, "Orbit, or pull the body under the mouse"},
      {{"Right drag"}, "Pan; also the middle button, or with Shift"},
      {{"Wheel"}, "Zoom"},
      {{"W", "A", "S", "D", "Q", "E"}, "Fly: faster with Shift; drag to look around"},
      {{"Drag a number"}, "Change it, finely with Shift; click to type"},
      {{"Right click a row"}, "Compare its values, or copy it"},
  };
  for (const Shortcut& shortcut : shortcuts) {
    if (lines.back().help != shortcut.help) lines.push_back({{}, shortcut.help});
    lines.back().keys.push_back(shortcut.keys);
  }
  {
    const UseFont font(Font::title);
    text("Keys and mouse");
  }
  ImGui::Spacing();
  if (ImGui::BeginTable("lines", 2, ImGuiTableFlags_SizingStretchSame)) {
    const std::size_t half = (lines.size() + 1) / 2;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (i % half == 0) ImGui::TableNextColumn();
      draw_line_of_list(lines[i]);
    }
    ImGui::EndTable();
  }
  ImGui::EndPopup();
}

}  // namespace impactlab::ui
