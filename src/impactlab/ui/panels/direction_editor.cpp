#include "impactlab/ui/panels/direction_editor.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>

#include "impactlab/record/director.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/record/pacing.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr double same_shot = 0.02;  // s

void edit(Lab& lab, std::string label, const std::function<void(scene::Direction&)>& change) {
  scene::Scene scene = lab.scene();
  change(scene.direction);
  const bool continues = ImGui::IsItemActive() && !ImGui::IsItemActivated();
  lab.restyle(std::move(scene), std::move(label), continues);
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

void take_view(const Viewpoint& viewpoint, scene::Shot& shot) {
  shot.position = rounded(viewpoint.camera.eye);
  shot.target = rounded(viewpoint.camera.target);
  shot.fov = rounded(viewpoint.camera.fov);
}

/// The names of the scene's own things, which unlike thrown ones are there in every run.
std::vector<std::string> subjects(const scene::Scene& scene) {
  std::vector<std::string> names{""};
  for (const scene::Body& body : scene.bodies) names.push_back(body.name);
  for (const scene::Projectile& projectile : scene.projectiles) names.push_back(projectile.name);
  return names;
}

double last_moment(const Lab& lab) {
  return std::max(lab.scene().duration, lab.session().end_time());
}

render::Camera directed_camera(const Lab& lab, double time) {
  const frame::Frame& first = *lab.session().track().timeline().frames().front();
  const record::Director director(lab.scene().direction,
                                  record::opening_camera(lab.scene(), first));
  return director.camera(lab.frame(), time);
}

bool draw_shot(const Lab& lab, scene::Shot& shot) {
  bool changed =
      slider("Shot time", shot.at, {0, last_moment(lab), "s"}, "When the camera is here");
  changed |= choice("Follow", shot.follow, subjects(lab.scene()),
                    "Looks at a body, from the same distance and side");
  changed |= slider("Orbit", shot.orbit, {-90, 90, "°/s"},
                    "Circles what it looks at, until the next shot");
  changed |= toggle("Cut", shot.cut, "Jumps here rather than moving from the shot before");
  return changed;
}

bool draw_ramp(const Lab& lab, scene::Ramp& ramp) {
  constexpr auto cues =
      std::to_array<std::string_view>({"The start", "First hit", "First stick", "First break",
                                       "First explosion", "First shattering"});
  int cue = static_cast<int>(ramp.from);
  bool changed =
      choice("Counts from", cue, cues, "Tied to an event, it stays with that when the run changes");
  if (changed) {
    ramp.from = static_cast<scene::Ramp::Cue>(cue);
    ramp.at = cue == 0 ? rounded(lab.session().time()) : 0;
  }
  changed |= slider("Ramp time", ramp.at, {cue == 0 ? 0.0 : -2.0, last_moment(lab), "s"},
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

void draw_lettering(Lab& lab, const Display& display, const Plots& plots) {
  scene::Video video = lab.scene().direction.video;
  const auto commit = [&](bool changed, const char* label) {
    if (changed) edit(lab, label, [&](scene::Direction& direction) { direction.video = video; });
  };
  scene::Labelled shown;
  for (const PlotChoice& plot : plots.chosen) {
    const auto is_measure = [](const std::string& path) {
      return path.find('.') != std::string::npos;
    };
    if (std::ranges::all_of(plot.paths, is_measure)) shown.emplace_back(plot.title, plot.paths);
  }
  commit(text_field("Title", video.title, "None"), "Change the title");
  commit(toggle("Clock", video.clock, "The simulated time and the speed"), "Switch the clock");
  commit(list_toggle("Captions", video.captions, lab.scene().panel.parameters, 6,
                     "The values of the scene's main parameters"),
         "Switch the captions");
  commit(list_toggle("Live plot", video.plots, shown, 1, "The first of the plots under the view"),
         "Switch the plot");

  bool fixed = video.overlays.has_value();
  if (toggle("Always these overlays", fixed,
             "Saves the overlays that are on now with the scene, for all its videos. Otherwise a "
             "video shows whichever are on when it is made.")) {
    video.overlays = fixed ? std::optional(record::keys_of(display.overlays)) : std::nullopt;
    commit(true, "Change the video's overlays");
  }
}

}  // namespace

void DirectionEditor::add_shot() {
  const double now = rounded(lab_.session().destination());
  bool is_new = false;
  edit(lab_, "Add a shot", [&](scene::Direction& direction) {
    std::vector<scene::Shot>& shots = direction.shots;
    auto shot = std::ranges::find_if(
        shots, [&](const scene::Shot& other) { return std::abs(other.at - now) < same_shot; });
    is_new = shot == shots.end();
    if (is_new) {
      const auto later =
          std::ranges::find_if(shots, [&](const scene::Shot& other) { return other.at > now; });
      shot = shots.insert(later, {.name = unused_name(shots, "view"), .at = now});
    }
    take_view(viewpoint_, *shot);
    shot->follow = lab_.scene().find_body(viewpoint_.follow) != nullptr ? viewpoint_.follow : "";
    shot_ = shot->name;
  });
  notices_.notify(
      is_new ? fmt::format("Added shot '{}' at {:g} s", shot_, now)
             : fmt::format("Shot '{}' at {:g} s is now this view; Ctrl+Z brings the old one back",
                           shot_, now));
}

void DirectionEditor::draw_shots() {
  const std::vector<scene::Shot>& shots = lab_.scene().direction.shots;
  for (std::size_t i = 0; i < shots.size(); ++i) {
    scene::Shot shot = shots[i];
    if (list_item(shot.name, shot.name == shot_, format_number(shot.at, "s"))) {
      shot_ = shot.name == shot_ ? "" : shot.name;
      lab_.later([&, shot](session::Session& session) {
        session.paused = true;
        session.seek(shot.at);
        lab_.refresh_frames();
        viewpoint_.follow.clear();
        viewpoint_.camera = directed_camera(lab_, shot.at);
      });
    }
    if (shot.name != shot_) continue;
    bool changed = draw_shot(lab_, shot);
    if (button("Use this view", "Moves the shot to where the camera is now")) {
      take_view(viewpoint_, shot);
      changed = true;
    }
    if (changed)
      edit(lab_, "Change a shot", [&](scene::Direction& direction) { direction.shots[i] = shot; });
    ImGui::SameLine();
    if (button("Delete shot")) {
      edit(lab_, "Delete a shot", [&](scene::Direction& direction) {
        direction.shots.erase(direction.shots.begin() + static_cast<std::ptrdiff_t>(i));
      });
    }
  }
  if (button("Add shot", "Makes this view a keyframe at the playhead (K)", Emphasis::normal, -1))
    add_shot();
}

void DirectionEditor::draw_ramps() {
  const std::vector<scene::Ramp>& ramps = lab_.scene().direction.ramps;
  for (std::size_t i = 0; i < ramps.size(); ++i) {
    scene::Ramp ramp = ramps[i];
    if (list_item(ramp.name, ramp.name == ramp_, format_number(ramp.speed, "×")))
      ramp_ = ramp.name == ramp_ ? "" : ramp.name;
    if (ramp.name != ramp_) continue;
    if (draw_ramp(lab_, ramp))
      edit(lab_, "Change a ramp", [&](scene::Direction& direction) { direction.ramps[i] = ramp; });
    if (button("Delete ramp")) {
      edit(lab_, "Delete a ramp", [&](scene::Direction& direction) {
        direction.ramps.erase(direction.ramps.begin() + static_cast<std::ptrdiff_t>(i));
      });
    }
  }
  if (button("Add ramp", "Slows the video down at the playhead", Emphasis::normal, -1)) {
    ramp_ = unused_name(ramps, "slow");
    edit(lab_, "Add a ramp", [&](scene::Direction& direction) {
      direction.ramps.push_back({.name = ramp_, .at = rounded(lab_.session().time())});
    });
  }
}

void DirectionEditor::draw() {
  if (section("Shots and speed", true)) {
    bool previewing = preview_.has_value();
    if (toggle("Preview", previewing, "Plays through the shots and ramps, as a video would")) {
      if (previewing) preview_ = {lab_.openings(), lab_.scene().stepping.speed};
      if (!previewing) stop_preview();
    }
    draw_shots();
    draw_ramps();
  }
  if (section("In the picture")) draw_lettering(lab_, display_, plots_);
}

void DirectionEditor::stop_preview() {
  lab_.later(
      [speed = preview_->earlier_speed](session::Session& session) { session.set_speed(speed); });
  preview_.reset();
}

void DirectionEditor::update() {
  if (preview_ && preview_->opening != lab_.openings()) preview_.reset();
  if (!preview_) return;
  const double now = lab_.frame().time;
  viewpoint_.camera = directed_camera(lab_, now);
  viewpoint_.follow.clear();
  if (markup_.status.empty()) markup_.status = "Previewing the shots";

  const auto ramps = record::cued(lab_.scene().direction.ramps, lab_.session().track().events());
  const double speed = std::clamp(record::speed_at(now, 1, ramps), 0.01, 4.0);
  if (speed != lab_.scene().stepping.speed)
    lab_.later([speed](session::Session& session) { session.set_speed(speed); });
}

}  // namespace impactlab::ui
