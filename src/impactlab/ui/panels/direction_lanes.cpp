// The shots and the ramps as keys on the timeline.

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/record/pacing.hpp"
#include "impactlab/ui/panels/direction_editor.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr Color shot_color = colors::accent;
constexpr Color ramp_color = colors::changed;

/// A time near the playhead or near the first event of a type is drawn to it.
double snapped(double time, const Lab& lab, const TimeAxis& axis) {
  const auto& events = lab.session().track(lab.session().runs().size() - 1).events();
  std::vector<double> marks{lab.session().time()};
  for (const auto cue : {scene::Cue::hit, scene::Cue::stick, scene::Cue::snap, scene::Cue::explode,
                         scene::Cue::shatter, scene::Cue::fracture}) {
    if (const auto mark = record::time_of(cue, events)) marks.push_back(*mark);
  }
  const auto gap = [&](double mark) { return std::abs(axis.x_of(mark) - axis.x_of(time)); };
  const double nearest = std::ranges::min(marks, {}, gap);
  return gap(nearest) < em(0.3F) ? nearest : time;
}

std::string when(scene::Cue cue, double at, bool has_come) {
  if (cue == scene::Cue::start) return fmt::format("at {:g} s", at);
  return fmt::format("{:g} s {} the first {}{}", std::abs(at), at < 0 ? "before" : "after",
                     scene::name(cue), has_come ? "" : ", which has not come yet");
}

void draw_diamond(glm::vec2 center, float radius, Color color) {
  ImGui::GetWindowDrawList()->AddQuadFilled(
      im(center - glm::vec2(0, radius)), im(center + glm::vec2(radius, 0)),
      im(center + glm::vec2(0, radius)), im(center - glm::vec2(radius, 0)), color);
}

/// The name of a lane and the button that adds to it. Returns whether that was pressed.
bool draw_lane_head(const Rect& lane, std::string_view name, std::string_view adding,
                    std::string_view help) {
  const float side = lane.height();
  draw_text({lane.low - glm::vec2(em(6), 0), {lane.low.x - side - em(0.6F), lane.high.y}}, 1, name,
            colors::muted);
  ImGui::SetCursorScreenPos({lane.low.x - side - em(0.4F), lane.low.y});
  const bool pressed = hot_area(adding, glm::vec2(side));
  if (ImGui::IsItemHovered()) fill(item_rect(), colors::raised, em(0.25F));
  draw_icon(Icon::plus, item_rect().center(), em(0.8F), colors::text);
  tooltip(help);
  fill(lane, colors::panel, em(0.25F));
  return pressed;
}

/// Returns the time of a double click beside the keys.
std::optional<double> use_lane(Lab& lab, std::string_view name, const Rect& lane,
                               const TimeAxis& axis) {
  ImGui::SetCursorScreenPos(im(lane.low));
  hot_area(name, lane.size());
  const double time = axis.time_at(ImGui::GetIO().MousePos.x);
  if (!ImGui::IsItemActive()) return std::nullopt;
  lab.go_to(time);
  return ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) ? std::optional(time) : std::nullopt;
}

}  // namespace

DirectionEditor::Handling DirectionEditor::handle(const std::string& name, const Rect& box,
                                                  double time, const TimeAxis& axis) {
  ImGui::SetCursorScreenPos(im(box.low));
  const bool released = hot_area(name, box.size());
  if (ImGui::IsItemActivated()) {
    grabbed_at_ = time;
    has_dragged_ = false;
  }
  Handling handling{.hot = ImGui::IsItemHovered() || ImGui::IsItemActive(),
                    .clicked = released && !has_dragged_,
                    .deleted = ImGui::IsItemClicked(ImGuiMouseButton_Right),
                    .continues = has_dragged_};
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, em(0.2F))) {
    const float way = ImGui::GetMouseDragDelta(ImGuiMouseButton_Left, 0).x;
    const double free = std::clamp(grabbed_at_ + way / axis.width * axis.span, 0.0,
                                   std::max(axis.span, grabbed_at_));
    const double goal = ImGui::GetIO().KeyShift ? free : snapped(free, lab_, axis);
    if (std::abs(goal - time) > 1e-3) {
      handling.moved_to = goal;
      has_dragged_ = true;
    }
  }
  return handling;
}

void DirectionEditor::draw_shot_key(std::size_t index, const Rect& lane, const TimeAxis& axis) {
  const scene::Shot& shot = lab_.scene().direction.shots[index];
  const std::optional<double> cue = time_of(shot.from);
  const double time = cue ? *cue + shot.at : axis.span;
  const glm::vec2 center{std::round(axis.x_of(time)), lane.center().y};
  const glm::vec2 reach{em(0.5F), lane.height() / 2};
  const Handling mouse = handle("Shot " + shot.name, {center - reach, center + reach}, time, axis);
  tooltip(fmt::format("{} '{}' {}\nDrag to move it, click to look, right-click to delete",
                      shot.cut ? "Cut to" : "Shot", shot.name,
                      when(shot.from, shot.at, cue.has_value())));
  if (shot.name == shot_ || mouse.hot) draw_diamond(center, em(0.6F), colors::text);
  draw_diamond(center, em(0.46F), cue ? shot_color : colors::faint);
  if (shot.cut)
    fill({center - glm::vec2(1, reach.y), center + glm::vec2(1, reach.y)}, colors::text);

  if (mouse.clicked || mouse.moved_to) shot_ = shot.name;
  if (mouse.deleted) delete_shot(index);
  if (!cue) return;
  if (mouse.clicked) visit_shot(time);
  if (mouse.moved_to) {
    edit("Move a shot", mouse.continues, [&](scene::Direction& direction) {
      direction.shots[index].at = to_thousandths(*mouse.moved_to - *cue);
    });
  }
}

void DirectionEditor::draw_ramp_key(std::size_t index, const Rect& lane, const TimeAxis& axis) {
  scene::Ramp ramp = lab_.scene().direction.ramps[index];
  const std::optional<double> cue = time_of(ramp.from);
  const double start = cue ? *cue + ramp.at : axis.span;
  const double end = start + ramp.duration;
  const float top = lane.low.y + em(0.12F);
  const float bottom = lane.high.y - em(0.12F);
  // However short it is, there is a middle to take it by.
  const float spare = std::max(0.0F, em(0.6F) - axis.x_of(end) + axis.x_of(start)) / 2;
  const Rect body{{axis.x_of(start) - spare, top}, {axis.x_of(end) + spare, bottom}};
  const std::string name = "Ramp " + ramp.name;
  const auto part = [&](const char* suffix, float left, float right, double time,
                        const char* help) {
    const Handling mouse = handle(name + suffix, {{left, top}, {right, bottom}}, time, axis);
    tooltip(fmt::format("'{}': {:g}× for {:g} s, {}\n{}", ramp.name, ramp.speed, ramp.duration,
                        when(ramp.from, ramp.at, cue.has_value()), help));
    if (mouse.hot && *suffix != '\0') ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    return mouse;
  };
  const float grip = em(0.4F);
  const Handling whole =
      part("", body.low.x + 1, body.high.x - 1, start, "Drag to move it, right-click to delete");
  const Handling head =
      part(" start", body.low.x - grip, body.low.x + 1, start, "Drag to move its start");
  const Handling tail =
      part(" end", body.high.x - 1, body.high.x + grip, end, "Drag to move its end");

  const Color color = cue ? ramp_color : colors::faint;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddQuadFilled({std::min(axis.x_of(start - ramp.ease), body.low.x), bottom}, im(body.low),
                     {body.high.x, top},
                     {std::max(axis.x_of(end + ramp.ease), body.high.x), bottom},
                     with_alpha(color, 90));
  fill(body, color, em(0.15F));
  if (ramp.name == ramp_ || whole.hot || head.hot || tail.hot)
    list.AddRect(im(body.low), im(body.high), colors::text, em(0.15F), 0, 2);
  const std::string label = format_number(ramp.speed, "×");
  if (text_width(label) + em(0.3F) < body.width()) draw_text(body, 0.5F, label, colors::bar);

  if (whole.deleted || head.deleted || tail.deleted) return delete_ramp(index);
  if (whole.clicked || head.clicked || tail.clicked) ramp_ = ramp.name;
  if (!cue || !(whole.moved_to || head.moved_to || tail.moved_to)) return;
  const double new_start = whole.moved_to.value_or(std::min(head.moved_to.value_or(start), end));
  ramp.at = to_thousandths(new_start - *cue);
  if (!whole.moved_to)
    ramp.duration = to_thousandths(std::max(tail.moved_to.value_or(end) - new_start, 0.0));
  ramp_ = ramp.name;
  edit(whole.moved_to ? "Move a ramp" : "Resize a ramp",
       whole.continues && head.continues && tail.continues,
       [&](scene::Direction& direction) { direction.ramps[index] = ramp; });
}

void DirectionEditor::draw_lanes(const Rect& area, const TimeAxis& axis) {
  const float gap = em(0.25F);
  const float height = std::floor((area.height() - 2 * gap) / 2);
  const auto lane_at = [&](float row) {
    const float top = std::round(area.low.y + 1.5F * gap + row * (height + gap / 2));
    return Rect{{axis.left - em(0.5F), top}, {axis.left + axis.width + em(0.5F), top + height}};
  };
  const Rect shots = lane_at(0);
  const Rect ramps = lane_at(1);
  ImGui::SetCursorScreenPos(
      {shots.high.x + em(0.5F), area.center().y - ImGui::GetFrameHeight() / 2 + gap / 2});
  if (button(preview_ ? "Stop preview" : "Preview video",
             "Looks through the video's camera, at its speed (V)",
             preview_ ? Emphasis::primary : Emphasis::normal, area.high.x - shots.high.x - em()))
    toggle_preview();

  const UseFont font(Font::small);
  const double now = lab_.session().destination();
  if (draw_lane_head(shots, "Shots", "Add a shot key",
                     "Makes this view a shot at the playhead (K)"))
    add_shot(now);
  if (draw_lane_head(ramps, "Speed", "Add a ramp key", "Slows the video down at the playhead"))
    add_ramp(now);
  const float playhead = std::round(axis.x_of(lab_.session().time()));
  draw_line({playhead, shots.low.y}, {playhead, area.high.y}, colors::muted);

  // Of two items in one place the first gets the mouse, so the keys come before their lanes.
  const scene::Direction& direction = lab_.scene().direction;
  for (std::size_t i = 0; i < direction.shots.size(); ++i) draw_shot_key(i, shots, axis);
  for (std::size_t i = 0; i < direction.ramps.size(); ++i) draw_ramp_key(i, ramps, axis);
  if (const auto time = use_lane(lab_, "Shot lane", shots, axis)) add_shot(*time);
  if (const auto time = use_lane(lab_, "Ramp lane", ramps, axis)) add_ramp(*time);
}

}  // namespace impactlab::ui
