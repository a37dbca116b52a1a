#include "impactlab/session/track.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

namespace impactlab::session {
namespace {

/// A refill also keeps this many seconds before its moment, for stepping backwards.
constexpr double refill_lead = 1;
/// How far checkpoints stay behind a resting playhead and behind the end, in simulated seconds.
constexpr double playhead_lag = 0.2;
constexpr std::array checkpoint_lags{3.0, 15.0, 60.0};

/// How much of a capture is read at once, and in how few frames at least.
constexpr std::size_t capture_sample_bytes = std::size_t{160} << 20U;
constexpr std::size_t least_samples = 200;

bool has_passed(Deadline deadline) {
  return deadline != no_deadline && std::chrono::steady_clock::now() >= deadline;
}

}  // namespace

Track::Track(scene::Scene scene, Script script, int threads, std::size_t budget)
    : scene_(std::move(scene)),
      script_(std::move(script)),
      threads_(threads),
      timeline_(budget),
      player_(std::make_unique<Player>(scene_, threads_, script_)),
      caught_up_(true) {
  store();
}

Track::Track(std::shared_ptr<const replay::Playback> replay, int threads, std::size_t budget)
    : scene_(replay->scene()),
      script_(replay->commands()),
      threads_(threads),
      timeline_(budget),
      events_(replay->events()),
      recorded_expectations_(analysis::expectations_of(scene_)),
      player_(std::make_unique<Player>(scene_, threads_, script_)),
      goal_(replay->duration()),
      replay_(std::move(replay)),
      recorded_until_(goal_) {
  if (capture()) {
    timeline_.put(replay_->frame(0));
    read_capture_after(end_time());
    return;
  }
  for (std::size_t index = 0; index < replay_->frame_count(); ++index) {
    FramePointer stored = replay_->frame(index);
    if (stored->step <= scene_.steps()) {
      for (analysis::Expectation& expectation : recorded_expectations_)
        expectation.observe(*stored);
    }
    timeline_.put(std::move(stored));
  }
}

Track::Track(const Track& trunk, double time, std::unique_ptr<Player> player)
    : scene_(trunk.scene_),
      script_(trunk.script_),
      threads_(trunk.threads_),
      timeline_(trunk.timeline_),
      events_(trunk.events_),
      player_(player ? std::move(player) : std::make_unique<Player>(scene_, threads_, script_)),
      goal_(time),
      replay_(trunk.replay_),
      recorded_until_(std::min(trunk.recorded_until_, time)) {
  timeline_.cut(time);
  std::erase_if(events_, [&](const frame::Event& event) { return event.time > time; });
}

Track::~Track() = default;

std::shared_ptr<const replay::Playback> Track::capture() const {
  return replay_ && !replay_->is_repeatable() ? replay_ : nullptr;
}

void Track::read_capture_after(double time) {
  timeline_.cut(time);
  const auto first = static_cast<std::size_t>(timeline_.last().step);
  const std::size_t last = replay_->frame_count() - 1;
  // Of a long capture it takes an even sample, and `refill` brings what is looked at.
  const std::size_t room = std::min(timeline_.budget() / 2, capture_sample_bytes);
  for (std::size_t index = first, stride = 1; index < last;) {
    index = std::min(index + stride, last);
    FramePointer frame = replay_->frame(index);
    const bool shares = frame->bodies.backdrop() == timeline_.last().bodies.backdrop();
    const std::size_t bytes =
        bytes_of(*frame) + (shares ? 0 : frame->bodies.size() * sizeof(frame::Body));
    stride = 1 + std::min(bytes * (last - first) / (room + 1), (last - first) / least_samples);
    timeline_.put(std::move(frame));
  }
  goal_ = recorded_until_ = end_time();
}

void Track::store() {
  timeline_.put(player_->frame());
  const std::vector<frame::Event>& all = player_->simulation.events();
  events_.insert(events_.end(), all.begin() + static_cast<std::ptrdiff_t>(events_.size()),
                 all.end());
  if (on_frame) on_frame(timeline_.last());
}

void Track::step() {
  if (!caught_up_ || !failure_.empty()) return;
  try {
    player_->step(script_);
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
    return;
  }
  store();
}

void Track::advance_to(double time) {
  while (caught_up_ && failure_.empty() && !player_->has_reached(time)) step();
}

bool Track::is_past(double time) const {
  return caught_up_ ? player_->earlier_time >= time - same_moment : time < goal_ - same_moment;
}

std::unique_ptr<Track> Track::branch(double time) {
  checkpoints_.give(std::move(scout_));
  std::unique_ptr<Track> twig(new Track(*this, time, checkpoints_.take(time)));
  // The earlier ones serve the branch as well, and a run that is left behind needs none.
  while (auto spare = checkpoints_.take(std::numeric_limits<double>::max())) {
    if (!spare->has_reached(time)) twig->checkpoints_.give(std::move(spare));
  }
  return twig;
}

bool Track::keep_checkpoints(std::optional<double> playhead, double patience) {
  if (!caught_up_ || end_time() <= 0) return false;
  const sim::Simulation& main = simulation();
  const double cost = main.mean_step_ms() / 1000 * static_cast<double>(main.steps()) / main.time();
  std::vector<Checkpoints::Place> places;
  const auto wish = [&](double time, double slack) {
    if (time > 0 && time * cost > patience) places.push_back({time - slack, time});
  };
  if (playhead && is_past(*playhead)) wish(*playhead - playhead_lag, playhead_lag);
  for (const double lag : checkpoint_lags) wish(end_time() - lag, lag / 2);
  if (end_time() > 4 * checkpoint_lags.back()) wish(end_time() / 2, end_time() / 8);
  return checkpoints_.tend(places, script_);
}

void Track::add(double time, const sim::Command& command) {
  const auto pending = script_.begin() + static_cast<std::ptrdiff_t>(player_->cursor);
  if (pending != script_.begin()) time = std::max(time, std::prev(pending)->time);
  const auto place = std::partition_point(
      pending, script_.end(), [&](const auto& timed) { return timed.time <= time + same_moment; });
  script_.insert(place, {timeline_.last().step, time, command});
  if (failure_.empty() && player_->apply_due(script_) && caught_up_) store();
}

void Track::drop_after(double time, const std::function<bool(const sim::Command&)>& unwanted) {
  const auto pending = script_.begin() + static_cast<std::ptrdiff_t>(player_->cursor);
  script_.erase(std::remove_if(pending, script_.end(),
                               [&](const sim::TimedCommand& timed) {
                                 return timed.time > time + same_moment && unwanted(timed.command);
                               }),
                script_.end());
}

bool Track::is_rebuilding() const {
  return !caught_up_ && failure_.empty();
}

double Track::rebuild(Deadline deadline) {
  if (!is_rebuilding()) return 1;
  try {
    while (!player_->has_reached(goal_)) {
      player_->step(script_);
      if (player_->simulation.time() > end_time()) timeline_.put(player_->frame());
      if (!player_->has_reached(goal_) && has_passed(deadline)) {
        return player_->simulation.time() / goal_;
      }
    }
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
    return 1;
  }
  caught_up_ = true;
  events_.clear();
  recorded_expectations_.clear();
  store();
  return 1;
}

bool Track::needs_refill(double time) const {
  if (!timeline_.is_thin(time)) return false;
  if (!replay_ || time > recorded_until_) return true;
  // A replay may lack steps of its own; simulating those could show another motion.
  const std::size_t ours = timeline_.index_at(time);
  return replay_->frame_index(timeline_.frames()[ours]->time) >
         replay_->frame_index(timeline_.frames()[ours - 1]->time) + 1;
}

double Track::refill(double time, Deadline deadline) {
  timeline_.focus_on(time);
  if (replay_ && time <= recorded_until_) {
    const std::size_t index = replay_->frame_index(time);
    if (index > 0) timeline_.put(replay_->frame(index - 1));
    if (replay_->frame_time(index) <= recorded_until_) timeline_.put(replay_->frame(index));
    return 1;
  }
  if (!scout_ || scout_->has_reached(time) || scout_goal_ != time) {
    checkpoints_.give(std::move(scout_));
    scout_ = checkpoints_.take(time - 2 * same_moment);
    if (!scout_) scout_ = std::make_unique<Player>(scene_, threads_, script_);
    scout_goal_ = time;
  }
  const auto keep_if_near = [&] {
    const sim::Simulation& simulation = scout_->simulation;
    if (simulation.time() + simulation.step_length() + refill_lead < time) return;
    if (!replay_ || simulation.time() > recorded_until_) timeline_.put(scout_->frame());
  };
  keep_if_near();
  while (!scout_->has_reached(time)) {
    scout_->step(script_);
    keep_if_near();
    if (has_passed(deadline)) break;
  }
  return std::min(1.0, scout_->simulation.time() / (time - same_moment));
}

std::span<const analysis::Expectation> Track::expectations() const {
  return recorded_expectations_.empty() ? player_->expectations : recorded_expectations_;
}

const sim::Simulation& Track::simulation() const {
  return player_->simulation;
}

replay::Recording Track::recording() const {
  replay::Recording recording{.scene = scene_, .steps = timeline_.last().step};
  if (caught_up_) {
    recording.commands = simulation().commands();
    if (failure_.empty()) recording.final_hash = simulation().hash();
    return recording;
  }
  for (const sim::TimedCommand& timed : script_) {
    if (timed.time <= end_time() + same_moment) recording.commands.push_back(timed);
  }
  return recording;
}

}  // namespace impactlab::session
