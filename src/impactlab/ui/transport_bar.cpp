#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/plot.hpp"
#include "impactlab/ui/plots.hpp"

namespace impactlab::ui {
namespace {

Color color_of(frame::EventType type) {
  // In the order of frame::EventType.
  static constexpr std::array by_type{colors::text, colors::good,    rgb(0xE884D8),
                                      colors::bad,  colors::changed, rgb(0xC9A27A)};
  return by_type.at(static_cast<std::size_t>(type));
}

std::string describe(const frame::Event& event) {
  return fmt::format("{}: {}{}", frame::name(event.type),
                     event.joint.empty() ? event.a : event.joint,
                     event.b.empty() || !event.joint.empty() ? "" : ", " + event.b);
}

/// Empty for the commands that are too frequent to mark.
std::string describe(const sim::Command& command) {
  if (const auto* set = std::get_if<sim::SetParameter>(&command))
    return set->key + " = " + set->value;
  if (const auto* toss = std::get_if<sim::Throw>(&command)) return "throw: " + toss->body;
  if (const auto* grab = std::get_if<sim::Grab>(&command)) return "drag: " + grab->body;
  if (const auto* push = std::get_if<sim::Push>(&command)) return "push: " + push->body;
  if (const auto* blow = std::get_if<sim::Hammer>(&command)) return "strike: " + blow->body;
  if (std::holds_alternative<sim::Explode>(command)) return "charge";
  if (const auto* removal = std::get_if<sim::Remove>(&command)) return "remove: " + removal->body;
  const bool fires = std::holds_alternative<sim::Shoot>(command) ||
                     std::holds_alternative<sim::ShootBullet>(command) ||
                     std::holds_alternative<sim::Fire>(command);
  return fires ? "shot" : "";
}

std::string describe(const Mark& mark) {
  return mark.text;
}

/// The bar of time, with the events above it and the user's commands on it.
class Scrubber {
 public:
  Scrubber(const session::Session& session, std::size_t variant, const Rect& box)
      : session_(session),
        variant_(variant),
        y_(std::round(box.low.y + box.height() * 0.44F)),
        axis_{box.low.x + em(0.5F), std::max(box.width() - em(), 1.0F),
              std::max({session.end_time(), session.is_replay() ? 0 : session.scene().duration,
                        session::same_moment})},
        mouse_(ImGui::GetIO().MousePos.x) {}

  const TimeAxis& axis() const { return axis_; }

  /// Returns the time that the user holds it at.
  std::optional<double> draw(std::span<const Mark> marks) {
    draw_ruler();
    const float half = em(0.16F);
    const auto band = [&](double until, Color color) {
      fill({{axis_.left, y_ - half}, {x_of(until), y_ + half}}, color, half);
    };
    band(axis_.span, colors::field);
    band(session_.end_time(), with_alpha(colors::accent, 80));
    band(session_.time(), colors::accent);
    draw_marks();
    draw_flags(marks);
    ImGui::GetWindowDrawList()->AddCircleFilled({x_of(session_.time()), y_}, em(0.42F),
                                                colors::text);

    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return std::nullopt;
    const double pointed = axis_.time_at(mouse_);
    const bool clicks_mark = marked_time_ && !ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    const double time = clicks_mark ? *marked_time_ : pointed;
    tooltip(fmt::format("{:.3f} s{}", time, marks_under_mouse_));
    return ImGui::IsItemActive() ? std::optional(time) : std::nullopt;
  }

 private:
  float x_of(double time) const { return axis_.x_of(time); }

  void draw_ruler() const {
    const UseFont font(Font::small);
    for (const double tick :
         axis_ticks(0, axis_.span, static_cast<int>(axis_.width / em(4.5F)), false)) {
      const std::string label = format_number(tick, "s");
      const float x =
          std::clamp(x_of(tick) - text_width(label) / 2, axis_.left - em(0.5F),
                     std::max(axis_.left, axis_.left + axis_.width + em(0.5F) - text_width(label)));
      draw_text({x, y_ + em(0.42F)}, label, colors::faint);
    }
  }

  template <class Thing>
  void note(double time, const Thing& thing) {
    constexpr int most_lines = 6;
    if (std::abs(x_of(time) - mouse_) > em(0.25F) || ++lines_ > most_lines + 1) return;
    if (!marked_time_) marked_time_ = time;
    marks_under_mouse_ += lines_ > most_lines ? "\nand more" : "\n" + describe(thing);
  }

  void draw_marks() {
    const session::Track& track = session_.track(variant_);
    std::array<float, 6> last_x{-1e9F, -1e9F, -1e9F, -1e9F, -1e9F, -1e9F};
    for (const frame::Event& event : track.events()) {
      note(event.time, event);
      const float x = std::round(x_of(event.time));
      float& last = last_x.at(static_cast<std::size_t>(event.type));
      if (std::abs(x - last) < 3) continue;
      last = x;
      // A blast stands taller than the shattering that comes with it.
      const float height = em(event.type == frame::EventType::explode ? 0.95F : 0.7F);
      fill({{x - 1, y_ - height}, {x + 1, y_ - em(0.3F)}}, color_of(event.type));
    }
    float last = -1e9F;
    for (const sim::TimedCommand& timed : track.script()) {
      if (timed.time > axis_.span || describe(timed.command).empty()) continue;
      note(timed.time, timed.command);
      if (x_of(timed.time) - last < 3) continue;
      last = x_of(timed.time);
      const bool sets = std::holds_alternative<sim::SetParameter>(timed.command);
      ImGui::GetWindowDrawList()->AddCircleFilled({last, y_}, em(0.22F),
                                                  sets ? colors::changed : colors::text);
    }
  }

  void draw_flags(std::span<const Mark> marks) {
    // A click near both goes to the fault.
    for (const bool faults : {true, false}) {
      for (const Mark& mark : marks) {
        if (mark.is_fault == faults) note(mark.time, mark);
      }
    }
    for (const Mark& mark : marks) {
      const float x = std::round(x_of(mark.time));
      const Color color = mark.is_fault ? colors::bad : colors::muted;
      fill({{x - 1, y_ - em(mark.is_fault ? 1 : 0.6F)}, {x + 1, y_ - em(0.3F)}}, color);
      if (!mark.is_fault) continue;
      ImGui::GetWindowDrawList()->AddTriangleFilled({x - em(0.35F), y_ - em(1.15F)},
                                                    {x + em(0.35F), y_ - em(1.15F)},
                                                    {x, y_ - em(0.55F)}, color);
    }
  }

  const session::Session& session_;
  std::size_t variant_;
  float y_;
  TimeAxis axis_;
  float mouse_;
  int lines_ = 0;
  std::optional<double> marked_time_;
  std::string marks_under_mouse_;
};

void draw_buttons(Lab& lab) {
  const session::Session& session = lab.session();
  if (icon_button(Icon::restart, "Restart", "Restart, keeping the parameters (R)")) restart(lab);
  ImGui::SameLine(0, 0);
  if (icon_button(Icon::step_back, "Step back", "One step back (,)")) step(lab, false);
  ImGui::SameLine(0, em(0.2F));
  const float side = ImGui::GetFrameHeight();
  if (hot_area("Play", {side + em(0.6F), side})) toggle_pause(lab);
  fill(item_rect(), ImGui::IsItemHovered() ? rgb(0x7DBBFF) : colors::accent, em(0.35F));
  draw_icon(session.paused ? Icon::play : Icon::pause, item_rect().center(), em(), colors::bar);
  tooltip(session.paused ? "Play (Space)" : "Pause (Space)");
  ImGui::SameLine(0, em(0.2F));
  if (icon_button(Icon::step_forward, "Step", "One step on (.)")) step(lab, true);
}

void draw_clock(const Lab& lab) {
  ImGui::Dummy({em(4.6F), ImGui::GetFrameHeight()});
  const Rect box = item_rect();
  const double time = lab.session().time();
  draw_text({box.low.x, box.center().y - em()}, fmt::format("{:.{}f} s", time, time < 100 ? 3 : 1),
            colors::text);
  const UseFont font(Font::small);
  draw_text({box.low.x, box.center().y + em(0.05F)}, fmt::format("step {}", lab.frame(0).step),
            colors::muted);
}

}  // namespace

TimeAxis draw_transport_bar(Lab& lab, Plots& plots, Soundtrack& soundtrack,
                            std::span<const Mark> marks, const Rect& area) {
  TimeAxis axis;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.5F), em(0.33F)});
  {
    const float top = std::floor((area.height() - ImGui::GetFrameHeight()) / 2);
    const Pane pane("transport", area, colors::bar, {em(0.5F), top});
    draw_buttons(lab);
    ImGui::SameLine(0, em(0.7F));
    draw_clock(lab);

    const float speed_width = em(4.6F);
    const float buttons = soundtrack.has_device() ? 3 : 2;
    const float right = area.width() - speed_width - buttons * ImGui::GetFrameHeight() - em(1.5F);
    ImGui::SameLine(0, 0);
    ImGui::SetCursorPosY(0);
    hot_area("Timeline", {right - ImGui::GetCursorPosX() - em(0.5F), area.height()});
    Scrubber scrubber(lab.session(), lab.focus, item_rect());
    if (const auto time = scrubber.draw(marks)) lab.go_to(*time);
    axis = scrubber.axis();

    ImGui::SetCursorPos({right, top});
    const NumberEdit speed = number_field(
        "Speed", lab.scene().stepping.speed,
        {{least_speed, greatest_speed, "×", true}, least_speed, greatest_speed, {}, speed_width});
    tooltip("Speed of play (- and =, and 0 for real time). It leaves the physics unchanged.");
    if (speed.changed)
      lab.later([speed](session::Session& session) { session.set_speed(speed.value); });
    ImGui::SameLine();
    const bool loop = lab.session().loop;
    if (icon_button(Icon::loop, "Loop", "Play the scene's duration again and again", loop)) {
      lab.later([loop](session::Session& session) { session.loop = !loop; });
    }
    ImGui::SameLine(0, em(0.1F));
    if (icon_button(Icon::chart, "Plots", "Show the plots (P)", plots.is_shown())) {
      plots.toggle();
    }
    if (soundtrack.has_device()) {
      ImGui::SameLine(0, em(0.1F));
      const bool muted = soundtrack.is_muted();
      if (icon_button(muted ? Icon::muted : Icon::sound, "Mute",
                      muted ? "Sound on (M)" : "Sound off (M)"))
        soundtrack.toggle_mute();
    }
  }
  ImGui::PopStyleVar();
  return axis;
}

}  // namespace impactlab::ui
