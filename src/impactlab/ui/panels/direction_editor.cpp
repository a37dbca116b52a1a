#include "impactlab/ui/panels/direction_editor.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>

#include "impactlab/record/director.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/record/pacing.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr double same_shot = 0.02;  // s

void edit(Context& context, std::string label,
          const std::function<void(scene::Direction&)>& change) {
  scene::Scene scene = context.scene();
  change(scene.direction);
  const bool continues = ImGui::IsItemActive() && !ImGui::IsItemActivated();
  context.restyle(std::move(scene), std::move(label), continues);
}

/// To the millimetre or millisecond, so that the saved file stays readable.
double rounded(double value) {
  return std::round(value * 1000) / 1000;
}

glm::dvec3 rounded(const glm::vec3& point) {
  return {rounded(point.x), rounded(point.y), rounded(point.z)};
}

template <class Item>
std::string unused_name(const std::vector<Item>& items, std::string_view stem) {
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}{}", stem, number);
    if (std::ranges::count(items, name, &Item::name) == 0) return name;
  }
}

void take_view(const Context& context, scene::Shot& shot) {
  shot.position = rounded(context.camera.eye);
  shot.target = rounded(context.camera.target);
  shot.fov = rounded(context.camera.fov);
}

/// The names of the scene's own things, which unlike thrown ones are there in every run.
std::vector<std::string> subjects(const scene::Scene& scene) {
  std::vector<std::string> names{""};
  for (const scene::Body& body : scene.bodies) names.push_back(body.name);
  for (const scene::Projectile& projectile : scene.projectiles) names.push_back(projectile.name);
  return names;
}

double last_moment(const Context& context) {
  return std::max(context.scene().duration, context.session().end_time());
}

render::Camera directed_camera(const Context& context, double time) {
  const frame::Frame& first = *context.session().track().timeline().frames().front();
  const record::Director director(context.scene().direction,
                                  record::opening_camera(context.scene(), first));
  return director.camera(context.frame(), time);
}

bool draw_shot(const Context& context, scene::Shot& shot) {
  bool changed =
      slider("Shot time", shot.at, {0, last_moment(context), "s"}, "When the camera is here");
  changed |= choice("Follow", shot.follow, subjects(context.scene()),
                    "Looks at a body, from the same distance and side");
  changed |= slider("Orbit", shot.orbit, {-90, 90, "°/s"},
                    "Circles what it looks at, until the next shot");
  changed |= toggle("Cut", shot.cut, "Jumps here rather than moving from the shot before");
  return changed;
}

bool draw_ramp(const Context& context, scene::Ramp& ramp) {
  constexpr auto cues =
      std::to_array<std::string_view>({"The start", "First hit", "First stick", "First break",
                                       "First explosion", "First shattering"});
  int cue = static_cast<int>(ramp.from);
  bool changed =
      choice("Counts from", cue, cues, "Tied to an event, it stays with that when the run changes");
  if (changed) {
    ramp.from = static_cast<scene::Ramp::Cue>(cue);
    ramp.at = cue == 0 ? rounded(context.session().time()) : 0;
  }
  changed |= slider("Ramp time", ramp.at, {cue == 0 ? 0.0 : -2.0, last_moment(context), "s"},
                    "When the speed is reached");
  changed |= slider("Holds for", ramp.duration, {0, 5, "s"}, "In simulated time");
  changed |= slider("Ramp speed", ramp.speed, {0.01, 4, "×", true},
                    "Simulated seconds for each second of video");
  changed |= slider("Ease", ramp.ease, {0, 1, "s"},
                    "The simulated time that the change takes, before and after");
  return changed;
}

/// A switch for a list that is filled from what the viewer shows.
bool list_toggle(std::string_view label, scene::Labelled& list, const scene::Labelled& offered,
                 std::size_t most, std::string_view help) {
  bool on = !list.empty();
  if ((!on && offered.empty()) || !toggle(label, on, help)) return false;
  list = offered;
  list.resize(on ? std::min(list.size(), most) : 0);
  return true;
}

void draw_lettering(Context& context) {
  scene::Video video = context.scene().direction.video;
  const auto commit = [&](bool changed, const char* label) {
    if (changed)
      edit(context, label, [&](scene::Direction& direction) { direction.video = video; });
  };
  scene::Labelled plots;
  for (const PlotChoice& plot : context.plots) {
    const auto is_measure = [](const std::string& path) {
      return path.find('.') != std::string::npos;
    };
    if (std::ranges::all_of(plot.paths, is_measure)) plots.emplace_back(plot.title, plot.paths);
  }
  commit(text_field("Title", video.title, "None"), "Change the title");
  commit(toggle("Clock", video.clock, "The simulated time and the speed"), "Switch the clock");
  commit(list_toggle("Captions", video.captions, context.scene().panel.parameters, 6,
                     "The values of the scene's main parameters"),
         "Switch the captions");
  commit(list_toggle("Live plot", video.plots, plots, 1, "The first of the plots under the view"),
         "Switch the plot");

  bool fixed = video.overlays.has_value();
  if (toggle("Keep overlays", fixed,
             "Stores the overlays that are on now; otherwise a video takes those of the view")) {
    video.overlays = fixed ? std::optional(record::keys_of(context.overlays)) : std::nullopt;
    commit(true, "Change the video's overlays");
  }
}

}  // namespace

void DirectionEditor::add_shot(Context& context) {
  const double now = rounded(context.session().time());
  edit(context, "Add a shot", [&](scene::Direction& direction) {
    std::vector<scene::Shot>& shots = direction.shots;
    auto shot = std::ranges::find_if(
        shots, [&](const scene::Shot& other) { return std::abs(other.at - now) < same_shot; });
    if (shot == shots.end()) {
      const auto later =
          std::ranges::find_if(shots, [&](const scene::Shot& other) { return other.at > now; });
      shot = shots.insert(later, {.name = unused_name(shots, "view"), .at = now});
    }
    take_view(context, *shot);
    shot->follow = context.scene().find_body(context.follow) != nullptr ? context.follow : "";
    shot_ = shot->name;
  });
  context.notify(fmt::format("Shot '{}' is this view, at {:g} s", shot_, now));
}

void DirectionEditor::draw_shots(Context& context) {
  const std::vector<scene::Shot>& shots = context.scene().direction.shots;
  for (std::size_t i = 0; i < shots.size(); ++i) {
    scene::Shot shot = shots[i];
    if (list_item(shot.name, shot.name == shot_, format_number(shot.at, "s"))) {
      shot_ = shot.name == shot_ ? "" : shot.name;
      context.later([&context, shot] {
        context.session().paused = true;
        context.session().seek(shot.at);
        context.refresh_frames();
        context.follow.clear();
        context.camera = directed_camera(context, shot.at);
      });
    }
    if (shot.name != shot_) continue;
    bool changed = draw_shot(context, shot);
    if (button("Use this view", "Moves the shot to where the camera is now")) {
      take_view(context, shot);
      changed = true;
    }
    if (changed)
      edit(context, "Change a shot",
           [&](scene::Direction& direction) { direction.shots[i] = shot; });
    ImGui::SameLine();
    if (button("Delete shot")) {
      edit(context, "Delete a shot", [&](scene::Direction& direction) {
        direction.shots.erase(direction.shots.begin() + static_cast<std::ptrdiff_t>(i));
      });
    }
  }
  if (button("Add shot", "Makes this view a keyframe at the playhead (K)", Emphasis::normal, -1))
    add_shot(context);
}

void DirectionEditor::draw_ramps(Context& context) {
  const std::vector<scene::Ramp>& ramps = context.scene().direction.ramps;
  for (std::size_t i = 0; i < ramps.size(); ++i) {
    scene::Ramp ramp = ramps[i];
    if (list_item(ramp.name, ramp.name == ramp_, format_number(ramp.speed, "×")))
      ramp_ = ramp.name == ramp_ ? "" : ramp.name;
    if (ramp.name != ramp_) continue;
    if (draw_ramp(context, ramp))
      edit(context, "Change a ramp",
           [&](scene::Direction& direction) { direction.ramps[i] = ramp; });
    if (button("Delete ramp")) {
      edit(context, "Delete a ramp", [&](scene::Direction& direction) {
        direction.ramps.erase(direction.ramps.begin() + static_cast<std::ptrdiff_t>(i));
      });
    }
  }
  if (button("Add ramp", "Slows the video down at the playhead", Emphasis::normal, -1)) {
    ramp_ = unused_name(ramps, "slow");
    edit(context, "Add a ramp", [&](scene::Direction& direction) {
      direction.ramps.push_back({.name = ramp_, .at = rounded(context.session().time())});
    });
  }
}

void DirectionEditor::draw(Context& context) {
  if (section("Shots and speed", true)) {
    bool previewing = preview_.has_value();
    if (toggle("Preview", previewing, "Plays through the shots and ramps, as a video would")) {
      if (previewing) preview_ = {context.openings(), context.scene().stepping.speed};
      if (!previewing) stop_preview(context);
    }
    draw_shots(context);
    draw_ramps(context);
  }
  if (section("In the picture")) draw_lettering(context);
}

void DirectionEditor::stop_preview(Context& context) {
  context.later(
      [&context, speed = preview_->earlier_speed] { context.session().set_speed(speed); });
  preview_.reset();
}

void DirectionEditor::update(Context& context) {
  if (preview_ && preview_->opening != context.openings()) preview_.reset();
  if (!preview_) return;
  const double now = context.frame().time;
  context.camera = directed_camera(context, now);
  context.follow.clear();
  if (context.status.empty()) context.status = "Previewing the shots";

  const auto ramps =
      record::cued(context.scene().direction.ramps, context.session().track().events());
  const double speed = std::clamp(record::speed_at(now, 1, ramps), 0.01, 4.0);
  if (speed != context.scene().stepping.speed)
    context.later([&context, speed] { context.session().set_speed(speed); });
}

}  // namespace impactlab::ui
