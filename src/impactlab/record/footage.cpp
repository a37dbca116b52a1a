#include "impactlab/record/footage.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/scenery.hpp"

namespace impactlab::record {

Take::Take(std::string label, scene::Scene scene, session::Track::Script commands,
           std::function<Reel()> open)
    : label_(std::move(label)),
      start_(std::move(scene)),
      commands_(std::move(commands)),
      open_(std::move(open)),
      scene_(start_) {
  for (const scene::Action& action : start_.actions) {
    if (action.verb == scene::Action::Verb::set)
      changes_.push_back({action.at, {action.key, action.value.toml}});
  }
  for (const sim::TimedCommand& timed : commands_) {
    if (const auto* set = std::get_if<sim::SetParameter>(&timed.command)) {
      changes_.push_back({timed.time, {set->key, set->value}});
    }
  }
  std::ranges::stable_sort(changes_, {}, &Change::time);
  std::ranges::reverse(changes_);
}

Take Take::simulated(std::string label, scene::Scene scene, session::Track::Script commands,
                     int threads) {
  const auto warnings = std::make_shared<std::vector<std::string>>();
  auto open = [scene, commands, threads, warnings]() -> Reel {
    const auto track = std::make_shared<session::Track>(scene, commands, threads, 0);
    return [track, warnings, started = false]() mutable {
      if (std::exchange(started, true)) track->step();
      if (!track->failure().empty()) throw std::runtime_error(track->failure());
      if (const auto& all = track->simulation().warnings(); all.size() > warnings->size())
        *warnings = all;
      return track->timeline().frames().back();
    };
  };
  Take take(std::move(label), std::move(scene), std::move(commands), std::move(open));
  take.warnings_ = warnings;
  return take;
}

Take Take::replayed(const std::shared_ptr<const replay::Playback>& replay) {
  return {"", replay->scene(), replay->commands(), [replay]() -> Reel {
            return [replay, next = std::size_t{0}]() mutable {
              return next < replay->frame_count() ? replay->frame(next++) : nullptr;
            };
          }};
}

Take Take::of_track(std::string label, const session::Track& track, double from, double until,
                    int threads) {
  if (track.capture()) return replayed(track.capture());
  const session::Timeline& timeline = track.timeline();
  const auto frames = timeline.frames().first(timeline.index_at(until) + 1);
  const bool lacking = track.end_time() < until - session::same_moment ||
                       std::ranges::any_of(
                           frames,
                           [&](const session::FramePointer& frame) {
                             return frame->time > from &&
                                    track.needs_refill(frame->time - 10 * session::same_moment);
                           });
  if (lacking) return simulated(std::move(label), track.scene(), track.script(), threads);
  const auto stored =
      std::make_shared<const std::vector<session::FramePointer>>(frames.begin(), frames.end());
  return {std::move(label), track.scene(), track.script(), [stored]() -> Reel {
            return [stored, next = std::size_t{0}]() mutable {
              return next < stored->size() ? (*stored)[next++] : nullptr;
            };
          }};
}

frame::Frame Take::advance_to(double time, const std::function<void(const frame::Frame&)>& see) {
  if (!reel_) reel_ = open_();
  while (!later_ || later_->time < time - session::same_moment) {
    session::FramePointer next = reel_();
    if (!next) break;
    earlier_ = std::exchange(later_, std::move(next));
    if (see) see(*later_);
  }
  for (; !changes_.empty() && changes_.back().time <= time + session::same_moment;
       changes_.pop_back()) {
    try {
      scene::assign(scene_, changes_.back().change);
    } catch (const files::InputError&) {
      continue;  // A variant need not have every key of the scene that it varies.
    }
  }
  if (!earlier_ || later_->time <= time + session::same_moment) return *later_;
  return frame::blend(*earlier_, *later_,
                      (time - earlier_->time) / (later_->time - earlier_->time));
}

Footage footage_of(const scene::Scene& scene, const std::vector<analysis::Variant>& variants,
                   int threads, const session::Track::Script& commands) {
  Footage footage{.scene = scene, .duration = scene.duration};
  for (const analysis::Variant& variant : variants) {
    footage.takes.push_back(
        Take::simulated(variant.label, scene::with(scene, variant.overrides), commands, threads));
  }
  if (variants.empty()) footage.takes.push_back(Take::simulated("", scene, commands, threads));
  return footage;
}

Footage footage_of(const std::shared_ptr<const replay::Playback>& replay,
                   const std::vector<scene::Override>& changes,
                   const std::vector<analysis::Variant>& variants, int threads) {
  const auto any_key = [&](const auto& matches) {
    return std::ranges::any_of(changes, matches, &scene::Override::key);
  };
  const scene::Scene scene =
      changes.empty() ? replay->scene() : scene::with(replay->scene(), changes);
  const bool cut = any_key([](const std::string& key) { return key == "duration"; });
  const bool changed = any_key([](const std::string& key) {
    return key != "duration" && !scene::is_direction(key) && !scene::is_scenery(key);
  });
  const bool redirected = any_key(
      [](const std::string& key) { return key.starts_with("camera") || key.starts_with("shot"); });
  const double duration = cut ? scene.duration : replay->duration();

  Footage footage{.scene = scene};
  if (changed || !variants.empty() || duration > replay->duration() + session::same_moment) {
    if (!replay->is_repeatable()) {
      throw files::InputError(
          {scene.name},
          "a capture cannot be changed, compared or made longer; `impactlab import "
          "--at` makes a scene of it that can");
    }
    footage = footage_of(scene, variants, threads, replay->commands());
  } else {
    footage.takes.push_back(Take::replayed(replay));
    footage.takes.back().restyle(scene.scenery);
  }
  footage.duration = duration;
  if (!redirected) footage.camera_path = replay->camera_path();
  return footage;
}

}  // namespace impactlab::record
