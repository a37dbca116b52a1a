#include "impactlab/ui/panels/direction_editor.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <utility>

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

/// Whether the number or the text that has just changed has done so before, in this drag or typing.
bool is_still_held() {
  return ImGui::IsItemActive() && !ImGui::IsItemActivated();
}

glm::dvec3 rounded(const glm::vec3& point) {
  return {to_thousandths(point.x), to_thousandths(point.y), to_thousandths(point.z)};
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
  shot.fov = to_thousandths(viewpoint.camera.fov);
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

/// The video's camera at the playhead.
render::Camera directed_camera(const Lab& lab) {
  constexpr double memory = 1;  // s after which a following camera has forgotten a jolt
  constexpr std::size_t most_frames = 60;
  // As in a video, it keeps to the last of the runs.
  const std::size_t last = lab.session().runs().size() - 1;
  const session::Track& track = lab.session().track(last);
  const auto frames = track.timeline().frames();
  scene::Direction direction{.camera = lab.scene().direction.camera};
  direction.shots = record::cued(lab.scene().direction.shots, track.events());
  record::Director director(direction, record::opening_camera(lab.scene(), *frames.front()));
  const double time = lab.frame(last).time;
  const std::size_t now = track.timeline().index_at(time);
  const std::size_t count = now - track.timeline().index_at(time - memory);
  const std::size_t stride = count / (most_frames + 1) + 1;
  for (std::size_t i = now - count / stride * stride; i <= now; i += stride)
    director.see(*frames[i]);
  return director.camera(lab.frame(last), time);
}

bool draw_shot(const Lab& lab, scene::Shot& shot) {
  bool changed = choice("Follow", shot.follow, subjects(lab.scene()),
                        "Looks at a body, from the same distance and side");
  changed |= slider("Orbit", shot.orbit, {-90, 90, "°/s"},
                    "Circles what it looks at, until the next shot");
  changed |= toggle("Cut", shot.cut, "Jumps here rather than moving from the shot before");
  return changed;
}

bool draw_ramp(scene::Ramp& ramp) {
  bool changed = slider("Holds for", ramp.duration, {0, 5, "s"}, "In simulated time");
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
    if (!changed) return;
    scene::Scene scene = lab.scene();
    scene.direction.video = video;
    lab.restyle(std::move(scene), label, is_still_held());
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

void DirectionEditor::edit(std::string label, bool continues,
                           const std::function<void(scene::Direction&)>& change) {
  scene::Scene scene = lab_.scene();
  change(scene.direction);
  lab_.restyle(std::move(scene), std::move(label), continues);
}

std::optional<double> DirectionEditor::time_of(scene::Cue cue) const {
  const session::Session& session = lab_.session();
  return record::time_of(cue, session.track(session.runs().size() - 1).events());
}

void DirectionEditor::add_shot(double time) {
  const double now = to_thousandths(time);
  const auto time_in_run = [&](const scene::Shot& shot) {
    return time_of(shot.from).value_or(HUGE_VAL) + shot.at;
  };
  bool is_new = false;
  edit("Add a shot", false, [&](scene::Direction& direction) {
    std::vector<scene::Shot>& shots = direction.shots;
    auto shot = std::ranges::find_if(shots, [&](const scene::Shot& other) {
      return std::abs(time_in_run(other) - now) < same_shot;
    });
    is_new = shot == shots.end();
    if (is_new) {
      const auto later = std::ranges::find_if(
          shots, [&](const scene::Shot& other) { return time_in_run(other) > now; });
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

void DirectionEditor::add_ramp(double time) {
  ramp_ = unused_name(lab_.scene().direction.ramps, "slow");
  edit("Add a ramp", false, [&](scene::Direction& direction) {
    direction.ramps.push_back({.name = ramp_, .at = to_thousandths(time)});
  });
}

void DirectionEditor::delete_shot(std::size_t index) {
  edit("Delete a shot", false, [&](scene::Direction& direction) {
    notices_.notify(
        fmt::format("Deleted shot '{}'; Ctrl+Z brings it back", direction.shots[index].name));
    direction.shots.erase(direction.shots.begin() + static_cast<std::ptrdiff_t>(index));
  });
}

void DirectionEditor::delete_ramp(std::size_t index) {
  edit("Delete a ramp", false, [&](scene::Direction& direction) {
    notices_.notify(
        fmt::format("Deleted ramp '{}'; Ctrl+Z brings it back", direction.ramps[index].name));
    direction.ramps.erase(direction.ramps.begin() + static_cast<std::ptrdiff_t>(index));
  });
}

void DirectionEditor::visit_shot(double time) {
  lab_.go_to(std::max(time, 0.0));
  is_visiting_ = true;
}

/// A key that is tied to another cue stays where it is, if both have come.
template <class Key>
bool DirectionEditor::draw_timing(Key& key, std::string_view label, std::string_view help) const {
  constexpr auto cues =
      std::to_array<std::string_view>({"The start", "First hit", "First stick", "First break",
                                       "First explosion", "First shattering", "First fracture"});
  const IdScope scope(label);
  int cue = static_cast<int>(key.from);
  const bool retied =
      choice("Counts from", cue, cues, "Tied to an event, it stays with that when the run changes");
  if (retied) {
    const std::optional<double> old =
        time_of(std::exchange(key.from, static_cast<scene::Cue>(cue)));
    const double time = old ? std::max(*old + key.at, 0.0) : lab_.session().time();
    key.at = to_thousandths(time - time_of(key.from).value_or(time));
  }
  const double earliest = cue == 0 ? 0 : -std::max(2.0, time_of(key.from).value_or(0));
  return slider(label, key.at, {earliest, last_moment(lab_), "s"}, help) || retied;
}

void DirectionEditor::draw_shots() {
  const std::vector<scene::Shot>& shots = lab_.scene().direction.shots;
  for (std::size_t i = 0; i < shots.size(); ++i) {
    scene::Shot shot = shots[i];
    const std::optional<double> cue = time_of(shot.from);
    if (list_item(shot.name, shot.name == shot_,
                  cue ? format_number(*cue + shot.at, "s") : "waiting")) {
      shot_ = shot.name == shot_ ? "" : shot.name;
      if (cue) visit_shot(*cue + shot.at);
    }
    if (shot.name != shot_) continue;
    bool changed = draw_timing(shot, "Shot time", "When the camera is here");
    changed |= draw_shot(lab_, shot);
    if (button("Use this view", "Moves the shot to where the camera is now")) {
      take_view(viewpoint_, shot);
      changed = true;
    }
    if (changed)
      edit("Change a shot", is_still_held(),
           [&](scene::Direction& direction) { direction.shots[i] = shot; });
    ImGui::SameLine();
    if (button("Delete shot")) delete_shot(i);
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
    bool changed = draw_timing(ramp, "Ramp time", "When the speed is reached");
    changed |= draw_ramp(ramp);
    if (changed)
      edit("Change a ramp", is_still_held(),
           [&](scene::Direction& direction) { direction.ramps[i] = ramp; });
    if (button("Delete ramp")) delete_ramp(i);
  }
  if (button("Add ramp", "Slows the video down at the playhead", Emphasis::normal, -1))
    add_ramp(lab_.session().time());
}

void DirectionEditor::draw() {
  was_drawn_ = true;
  if (section("Shots and speed", true)) {
    constexpr auto shapes = std::to_array<std::string_view>({"Wide", "Square", "Upright"});
    int shape = static_cast<int>(lab_.scene().direction.video.frame);
    row("Frame", "The shape of the picture: 16:9, 1:1 or 9:16");
    if (segments("Frame", shape, shapes)) {
      edit("Change the frame", false, [&](scene::Direction& direction) {
        direction.video.frame = static_cast<scene::Video::Shape>(shape);
      });
    }
    bool previewing = preview_.has_value();
    if (toggle("Preview", previewing, "Plays through the shots and ramps, as a video would (V)"))
      toggle_preview();
    draw_shots();
    draw_ramps();
  }
  if (section("In the picture")) draw_lettering(lab_, display_, plots_);
}

void DirectionEditor::toggle_preview() {
  if (!preview_) {
    preview_ = {lab_.openings(), lab_.scene().stepping.speed};
    return;
  }
  lab_.later(
      [speed = preview_->earlier_speed](session::Session& session) { session.set_speed(speed); });
  preview_.reset();
}

void DirectionEditor::update(float aspect) {
  if (preview_ && preview_->opening != lab_.openings()) preview_.reset();
  // Whoever moves the camera wants to keep it, as for the next shot.
  if (preview_ && preview_->camera.value_or(viewpoint_.camera) != viewpoint_.camera)
    toggle_preview();
  // A wide picture differs from the view only at its sides.
  const bool is_composing = std::exchange(was_drawn_, false) && aspect <= 1;
  if (preview_ || is_composing) markup_.aspect = aspect;
  if (!preview_ && !is_visiting_) return;
  viewpoint_.camera = directed_camera(lab_);
  viewpoint_.follow.clear();
  is_visiting_ = is_visiting_ && lab_.session().work().has_value();
  if (!preview_) return;
  preview_->camera = viewpoint_.camera;
  if (markup_.status.empty()) markup_.status = "Previewing the video (V stops)";

  const session::Track& track = lab_.session().track(lab_.session().runs().size() - 1);
  const auto ramps = record::cued(lab_.scene().direction.ramps, track.events());
  const double speed = std::clamp(record::speed_at(lab_.frame().time, 1, ramps), 0.01, 4.0);
  if (speed != lab_.scene().stepping.speed)
    lab_.later([speed](session::Session& session) { session.set_speed(speed); });
}

}  // namespace impactlab::ui
