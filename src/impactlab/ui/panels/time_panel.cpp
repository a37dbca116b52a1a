#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "impactlab/ui/display.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/preferences.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr double smoothing_time = 0.5;  // s
constexpr double profiled_span = 1;     // s before the playhead

struct Phase {
  std::string_view label;
  float frame::Timing::* milliseconds;
};

constexpr auto stages = std::to_array<Phase>({
    {"Broad phase", &frame::Timing::broadphase},
    {"Narrow phase", &frame::Timing::narrowphase},
    {"Solver", &frame::Timing::solver},
    {"Continuous collision, motion", &frame::Timing::continuous},
    {"Behaviours", &frame::Timing::behaviours},
});

void draw_profile(const session::Timeline& timeline, double time) {
  const std::size_t first = timeline.index_at(time - profiled_span);
  const auto frames = timeline.frames().subspan(first, timeline.index_at(time) + 1 - first);
  const auto mean = [&](float frame::Timing::* part) {
    float sum = 0;
    for (const session::FramePointer& frame : frames) sum += frame->timing.*part;
    return sum / static_cast<float>(frames.size());
  };
  float worst = 0;
  for (const session::FramePointer& frame : frames) worst = std::max(worst, frame->timing.total);
  const float total = mean(&frame::Timing::total);
  fact("Step: mean, worst", fmt::format("{:.3f}, {:.3f} ms", total, worst));

  ImGui::Dummy({ImGui::GetContentRegionAvail().x, em(0.5F)});
  const Rect bar = item_rect();
  fill(bar, colors::field);
  float left = bar.low.x;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const float part = mean(stages[i].milliseconds);
    const float right = std::min(bar.high.x, left + (total > 0 ? bar.width() * part / total : 0));
    fill({{left, bar.low.y}, {right, bar.high.y}}, series_color(i));
    left = right;
    fact(stages[i].label, fmt::format("{:.3f} ms", part), series_color(i));
  }
}

class TimePanel final : public Panel {
 public:
  TimePanel(Lab& lab, const Display& display, Plots& plots, Form& form, Preferences& preferences)
      : lab_(lab), display_(display), plots_(plots), form_(form), preferences_(preferences) {}

  Badge badge() const override {
    return {"Time", "The stepper, the profiler and the timeline's memory", Icon::clock};
  }

  void update() override {
    const double share = 1 - std::exp(-display_.frame_time / smoothing_time);
    frame_time_ = std::lerp(frame_time_, display_.frame_time, share);
    draw_time_ = std::lerp(draw_time_, display_.draw_time, share);
    steps_ = std::lerp(steps_, static_cast<double>(lab_.session().clocks().last_steps), share);
  }

  void draw() override {
    const session::Session& session = lab_.session();
    heading("Stepper");
    form_.draw("world.step_hz");
    form_.draw("stepping");
    ImGui::Spacing();
    fact("Frames each second", fmt::format("{:.0f}", frame_time_ > 0 ? 1 / frame_time_ : 0));
    fact("Steps in a frame", fmt::format("{:.1f}", steps_));
    fact("Simulated for each second", fmt::format("{:.2f} s", plots_.pace.rate()));
    fact("Time dropped", fmt::format("{:.2f} s", session.clocks().dropped),
         session.clocks().dropped >= 0.005 ? colors::changed : colors::text);
    tooltip("Wall time that was never simulated, because frames or steps took too long");
    ImGui::Spacing();
    draw_measures(lab_, plots_, pace_plot(), {0, em(9.5F)});

    heading("Profiler");
    tooltip("Over the simulated second before the playhead");
    for (std::size_t i = 0; i < session.runs().size(); ++i) {
      if (!session.variants().empty()) text(session.variants()[i].label, variant_color(session, i));
      draw_profile(session.track(i).timeline(), session.time());
    }
    fact("Drawing a frame", fmt::format("{:.1f} ms", draw_time_ * 1000));
    tooltip("With any wait for the display");

    heading("Timeline");
    constexpr double megabyte = 1 << 20;
    fact("Stored frames",
         fmt::format("{:.1f} MB", static_cast<double>(session.stored_bytes()) / megabyte));
    double budget = static_cast<double>(session.options().frame_budget) / megabyte;
    if (slider("Memory budget", budget, {least_frame_memory, most_frame_memory, "MB", true, true},
               "Beyond it older frames thin out, and are simulated again when you look at them")) {
      preferences_.set(frame_memory_key, budget);
      lab_.later(
          [&](session::Session& live) { live.set_frame_budget(frame_budget(preferences_)); });
    }
  }

 private:
  Lab& lab_;
  const Display& display_;
  Plots& plots_;
  Form& form_;
  Preferences& preferences_;
  double frame_time_ = 0;
  double draw_time_ = 0;
  double steps_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_time_panel(Lab& lab, const Display& display, Plots& plots, Form& form,
                                       Preferences& preferences) {
  return std::make_unique<TimePanel>(lab, display, plots, form, preferences);
}

}  // namespace impactlab::ui
