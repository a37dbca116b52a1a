#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/scenery.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/session/session.hpp"

namespace impactlab::session {
namespace {

using Overrides = std::vector<scene::Override>;

template <class Kind>
bool is(const sim::Command& command) {
  return std::holds_alternative<Kind>(command);
}

scene::Scene restyled(scene::Scene scene, const scene::Scene& style) {
  scene.title = style.title;
  scene.description = style.description;
  scene.stepping = style.stepping;
  scene.scenery = style.scenery;
  scene.direction = style.direction;
  scene.panel = style.panel;
  return scene;
}

std::shared_ptr<const scene::Scene> shared(scene::Scene scene) {
  return std::make_shared<const scene::Scene>(std::move(scene));
}

/// What the user did by hand, without changes of parameters and of the step's length.
Track::Script gestures(Track::Script script) {
  std::erase_if(script, [](const sim::TimedCommand& timed) {
    return is<sim::SetParameter>(timed.command) || is<sim::SetStepLength>(timed.command);
  });
  return script;
}

bool is_holding(const Track::Script& script, double time) {
  bool holding = false;
  for (const sim::TimedCommand& timed : script) {
    if (timed.time > time + same_moment) break;
    holding = is<sim::Grab>(timed.command) || (holding && !is<sim::Release>(timed.command));
  }
  return holding;
}

}  // namespace

Edit::Effect Session::effect_of(std::string_view key) const {
  static constexpr auto simulated = std::to_array<std::string_view>(
      {"world", "body", "joint", "projectile", "action", "ray", "expect", "seed", "duration"});
  if (std::ranges::find(simulated, key.substr(0, key.find('.'))) == simulated.end()) {
    return Edit::Effect::presentation;
  }
  return scene::is_live(*scene_, key) ? Edit::Effect::live : Edit::Effect::restart;
}

const scene::Scene& Session::shown_scene(std::size_t run) const {
  const bool varied =
      std::ranges::any_of(runs_.variant(run).overrides, scene::is_scenery, &scene::Override::key);
  return varied ? track(run).scene() : *scene_;
}

bool Session::is_compared(std::string_view key) const {
  return std::ranges::any_of(variants_, [&](const analysis::Variant& variant) {
    return std::ranges::any_of(variant.overrides,
                               [&](const scene::Override& change) { return change.key == key; });
  });
}

scene::Scene Session::edited_scene() const {
  scene::Scene edited = *scene_;
  std::size_t seen = 0;
  for (const sim::TimedCommand& timed : track().script()) {
    const auto* change = std::get_if<sim::SetParameter>(&timed.command);
    if (change != nullptr && ++seen > changes_in_scene_)
      scene::assign(edited, {change->key, change->value});
  }
  return edited;
}

void Session::set_file_scene(scene::Scene file) {
  file_ = std::move(file);
  ++revision_;
}

void Session::set(const Overrides& changes, bool continues) {
  if (changes.empty()) return;
  Edit edit{changes.front().key, Edit::Effect::presentation};
  for (const scene::Override& change : changes) {
    if (is_compared(change.key)) {
      throw files::InputError(
          fmt::format("the comparison sets {}; end it to change that", change.key));
    }
    edit.effect = std::max(edit.effect, effect_of(change.key));
  }
  // A new run takes in the changes beyond the playhead too, or they would be lost.
  const bool starts_again = edit.effect == Edit::Effect::restart || rerun_on_change;
  edit.before = starts_again ? shared(edited_scene()) : scene_;
  edit.after = shared(scene::with(*edit.before, changes));
  perform(edit, changes, continues);
  history_.push(std::move(edit), continues);
}

void Session::replace_scene(scene::Scene scene, const std::string& label, bool continues) {
  Edit edit{label, Edit::Effect::restart, shared(edited_scene()), shared(std::move(scene))};
  perform(edit, {}, continues);
  history_.push(std::move(edit), continues);
}

void Session::restyle(const scene::Scene& scene, const std::string& label, bool continues) {
  Edit edit{label, Edit::Effect::presentation, scene_, shared(restyled(*scene_, scene))};
  perform(edit, {}, continues);
  history_.push(std::move(edit), continues);
}

void Session::set_speed(double speed) {
  scene::Scene style = *scene_;
  style.stepping.speed = speed;
  take_style(style);
}

void Session::take_style(const scene::Scene& style) {
  start_ = shared(restyled(*start_, style));
  scene_ = shared(restyled(*scene_, style));
  ++revision_;
}

void Session::undo() {
  History history = history_;
  if (const std::optional<Edit> edit = history.undo()) repeat(*edit);
  history_ = std::move(history);
}

void Session::redo() {
  History history = history_;
  if (const std::optional<Edit> edit = history.redo()) repeat(*edit);
  history_ = std::move(history);
}

void Session::repeat(Edit edit) {
  Overrides changes;
  if (edit.effect == Edit::Effect::live) changes = differences(*edit.before, *edit.after);
  scene::Scene target = changes.empty() ? *edit.after : scene::with(edited_scene(), changes);
  // The speed belongs to the transport controls, which are not undone.
  if (edit.before->stepping.speed == edit.after->stepping.speed) {
    target.stepping.speed = scene_->stepping.speed;
  }
  edit.after = shared(std::move(target));
  perform(edit, changes, false);
}

void Session::refuse_capture() const {
  if (!is_capture()) return;
  throw files::InputError("A capture shows what the game did. Branch from it to change anything.");
}

void Session::perform(const Edit& edit, const Overrides& changes, bool continues) {
  if (edit.effect == Edit::Effect::presentation) {
    take_style(*edit.after);
    return;
  }
  if (edit.effect == Edit::Effect::restart || rerun_on_change) {
    start(edit.after, variants_, rerun_on_change ? gestures(track().script()) : Track::Script{},
          rerun_on_change && !continues);
    return;
  }
  const double now = open_present();
  for (const scene::Override& change : changes) {
    if (effect_of(change.key) == Edit::Effect::presentation || is_compared(change.key)) continue;
    const auto overrules_it = [&](const sim::Command& command) {
      return is<sim::SetParameter>(command) &&
             std::get<sim::SetParameter>(command).key == change.key;
    };
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      runs_.track(i).drop_after(now, overrules_it);
      runs_.track(i).add(now, sim::SetParameter{change.key, change.value});
      if (paused && change.key.find(".motion.") != std::string::npos)
        runs_.track(i).add(now, sim::MoveNow{});
    }
  }
  take_style(*edit.after);
  follow_playhead();
}

void Session::apply(const sim::Command& command) {
  if (const auto* change = std::get_if<sim::SetParameter>(&command)) {
    set({{change->key, change->value}});
    return;
  }
  const double now = open_present();
  loop = false;
  const auto release_is_lost = [&](const sim::TimedCommand& timed) {
    return timed.time > now + same_moment && is<sim::Release>(timed.command);
  };
  const bool must_let_go =
      std::ranges::any_of(track().script(), release_is_lost) && is_holding(track().script(), now);
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    Track& run = runs_.track(i);
    run.drop_after(now, [](const sim::Command& later) { return !is<sim::SetParameter>(later); });
    if (must_let_go) run.add(now, sim::Release{});
    run.add(now, command);
    if (paused && is<sim::Drag>(command)) run.add(now, sim::MoveNow{});
  }
}

double Session::present() const {
  const Timeline& timeline = track().timeline();
  if (timeline.is_thin(time_)) return time_;
  return std::max(time_, timeline.frames()[timeline.index_at(time_)]->time);
}

double Session::open_present() {
  refuse_capture();
  const double now = present();
  bool branched = false;
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (!track(i).is_past(now)) continue;
    std::unique_ptr<Track> trunk = runs_.branch(i, now);
    if (variants_.empty()) previous_ = std::move(trunk);
    // The lengths of the steps to come follow from the frames to come.
    runs_.track(i).drop_after(now, is<sim::SetStepLength>);
    branched = true;
  }
  if (branched) {
    std::erase_if(camera_path_,
                  [&](const replay::CameraSample& sample) { return sample.time > now; });
    share_budget();
    ++generation_;
  }
  if (branched || paused) {
    time_ = now;
    aligned_ = false;
  }
  replay_ = false;
  return now;
}

void Session::restart() {
  start(shared(edited_scene()), variants_, {}, false);
}

void Session::compare(std::vector<analysis::Variant> variants) {
  start(shared(edited_scene()), std::move(variants), gestures(track().script()), false);
}

void Session::start(const ScenePointer& scene, std::vector<analysis::Variant> variants,
                    const Track::Script& script, bool keep_previous) {
  refuse_capture();
  Comparison old = std::exchange(
      runs_, Comparison(*scene, variants, options_.threads, script, options_.frame_budget));
  if (keep_previous) previous_ = std::move(old).release_first();
  if (!variants.empty()) previous_.reset();
  variants_ = std::move(variants);
  start_ = scene;
  scene_ = start_;
  changes_in_scene_ = 0;
  camera_path_.clear();
  clocks_ = {};
  work_.reset();
  replay_ = false;
  share_budget();
  seek(0);
  ++revision_;
  ++generation_;
}

void Session::follow_playhead() {
  const double now = present();
  std::vector<const sim::SetParameter*> changes;
  for (const sim::TimedCommand& timed : track().script()) {
    if (timed.time > now + same_moment) break;
    if (const auto* change = std::get_if<sim::SetParameter>(&timed.command)) {
      changes.push_back(change);
    }
  }
  if (changes.size() == changes_in_scene_) return;
  const bool onwards = changes.size() > changes_in_scene_;
  scene::Scene scene = onwards ? *scene_ : *start_;
  for (std::size_t i = onwards ? changes_in_scene_ : 0; i < changes.size(); ++i) {
    scene::assign(scene, {changes[i]->key, changes[i]->value});
  }
  scene_ = shared(std::move(scene));
  changes_in_scene_ = changes.size();
  ++revision_;
}

replay::Recording Session::recording(std::size_t variant) const {
  refuse_capture();
  replay::Recording recording = track(variant).recording();
  recording.scene = restyled(std::move(recording.scene), *start_);
  recording.camera = camera_path_;
  return recording;
}

}  // namespace impactlab::session
