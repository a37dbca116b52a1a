#include "impactlab/ui/shortcuts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "impactlab/ui/actions.hpp"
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

auto seek_to(double time) {
  return [time](Context& context) {
    context.later([&context, time] { context.session().seek(time); });
  };
}

}  // namespace

std::vector<Shortcut> general_shortcuts(std::span<Tool* const> tools, Requests& requests) {
  const auto ask = [&requests](bool Requests::* what) {
    return [&requests, what](Context&) { requests.*what = true; };
  };
  const auto back = [](Context& context) { step(context, false); };
  const auto on = [](Context& context) { step(context, true); };
  std::vector<Shortcut> all{
      {"Space", "Play or pause", toggle_pause},
      {",", "One step back", back, true},
      {"Left", "One step back", back, true},
      {".", "One step on", on, true},
      {"Right", "One step on", on, true},
      {"Home", "To the start", seek_to(0)},
      {"End", "To the latest moment", seek_to(std::numeric_limits<double>::max())},
      {"R", "Restart", restart},
      {"-", "Slower", [](Context& context) { change_speed(context, false); }},
      {"=", "Faster", [](Context& context) { change_speed(context, true); }},
      {"0", "Real time",
       [](Context& context) { context.later([&context] { context.session().set_speed(1); }); }},
      {"C", "Compare the profiles, or stop comparing", toggle_comparison},
      {"G", "Clear the ghost of the earlier run",
       [](Context& context) {
         context.later([&context] { context.session().forget_previous(); });
       }},
      {"F", "Follow the selected body", toggle_follow},
      {"H", "The scene's own camera", [](Context& context) { context.camera = context.home; }},
      {"Esc", "Select nothing", [](Context& context) { context.selection = {}; }},
      {"Ctrl+Z", "Undo", undo, true},
      {"Ctrl+Y", "Redo", redo, true},
      {"Ctrl+Shift+Z", "Redo", redo, true},
      {"L", "List the scenes", ask(&Requests::scenes)},
      {"Ctrl+O", "Open a file", ask(&Requests::open_file)},
      {"P", "Show or hide the plots", toggle_plots},
      {"Tab", "Show or hide all panels", ask(&Requests::toggle_panels)},
      {"F11", "Full screen", ask(&Requests::full_screen)},
      {"F1", "This list", ask(&Requests::shortcuts)},
      {"Ctrl+Q", "Quit", ask(&Requests::quit)},
  };
  for (std::size_t i = 0; i < tools.size(); ++i) {
    const std::string_view title = tools[i]->badge().title;
    all.push_back({std::to_string(i + 1), fmt::format("{} tool", title),
                   [title](Context& context) { context.tool = title; }});
  }
  return all;
}

void run_shortcuts(Context& context, std::span<const Shortcut> shortcuts,
                   std::span<const KeyPress> presses) {
  for (const KeyPress& press : presses) {
    for (const Shortcut& shortcut : shortcuts) {
      if (shortcut.keys != press.keys || (press.repeated && !shortcut.repeats)) continue;
      context.attempt([&] { shortcut.action(context); });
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
