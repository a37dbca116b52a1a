#include "impactlab/session/session.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace impactlab::session {
namespace {

/// How long a loop shows its last moment, in seconds of wall time.
constexpr double loop_rest = 1;
/// While the user scrubs, nothing is simulated. This much wall time at one place ends that.
constexpr double lingering_time = 0.25;
constexpr double camera_sample_spacing = 1.0 / 120;
/// Keeps a time that is a whole number of steps from rounding to a neighbour. In steps.
constexpr double step_slack = 1e-6;

/// The time of the step before or after `time`, whether or not its frame is stored.
double neighbouring_step(const Timeline& timeline, double time, bool forwards) {
  const std::size_t index = timeline.index_at(forwards ? time + 2 * same_moment : time);
  if (index == 0) return 0;
  const frame::Frame& earlier = *timeline.frames()[index - 1];
  const frame::Frame& later = *timeline.frames()[index];
  const auto count = static_cast<double>(later.step - earlier.step);
  const double place = (time - earlier.time) / (later.time - earlier.time) * count;
  const double step =
      forwards ? std::floor(place + step_slack) + 1 : std::ceil(place - step_slack) - 1;
  return std::lerp(earlier.time, later.time, std::clamp(step / count, 0.0, 1.0));
}

bool same_view(const replay::CameraSample& a, const replay::CameraSample& b) {
  return a.eye == b.eye && a.target == b.target && a.fov == b.fov;
}

}  // namespace

Session::Session(scene::Scene file, scene::Scene scene, std::vector<analysis::Variant> variants,
                 SessionOptions options)
    : options_(options),
      file_(std::move(file)),
      start_(std::make_shared<const scene::Scene>(std::move(scene))),
      scene_(start_),
      variants_(std::move(variants)),
      runs_(*start_, variants_, options.threads, {}, options.frame_budget) {}

Session::Session(const std::shared_ptr<const replay::Playback>& replay, SessionOptions options)
    : options_(options),
      file_(replay->scene()),
      start_(std::make_shared<const scene::Scene>(file_)),
      scene_(start_),
      runs_(std::make_unique<Track>(replay, options.threads, options.frame_budget)),
      camera_path_(replay->camera_path()),
      replay_(true) {
  follow_playhead();
}

void Session::update(double frame_time, Deadline deadline) {
  clocks_.last_steps = 0;
  if (is_capture() && !in_past()) {
    steps_wanted_ = 0;
    paused = paused || !loop;
  } else if (!in_past() && (!paused || steps_wanted_ > 0))
    replay_ = false;
  lingered_ = paused ? lingered_ + frame_time : 0;
  if (work_on(deadline) || advance(deadline)) return;

  for (; steps_wanted_ > 0; --steps_wanted_) {
    take_step(0);
    time_ = end_time();
    aligned_ = false;
  }
  if (!paused && !rests_at_end_of_loop(frame_time)) {
    if (in_past() || is_capture()) {
      play_stored(frame_time);
    } else {
      play_live(frame_time, deadline);
    }
    if (loop) time_ = std::min(time_, loop_end());
  }
  if (!track().failure().empty() && !in_past()) paused = true;
  work_on(deadline);
  follow_playhead();
  keep_checkpoints();
}

bool Session::advance(Deadline deadline) {
  if (!ahead_) return false;
  const auto is_short = [&] {
    return end_time() < *ahead_ - same_moment && track().failure().empty();
  };
  while (is_short()) {
    take_step(0);
    if (std::chrono::steady_clock::now() >= deadline) break;
  }
  time_ = std::min(*ahead_, end_time());
  aligned_ = false;
  follow_playhead();
  if (is_short()) {
    work_ = {Work::Kind::advancing, (time_ - set_out_) / (*ahead_ - set_out_)};
  } else {
    ahead_.reset();
  }
  return work_.has_value();
}

void Session::keep_checkpoints() {
  preparing_ = false;
  if (replay_ || work_) return;
  const auto playhead = lingered_ >= lingering_time ? std::optional(time_) : std::nullopt;
  for (std::size_t i = 0; i < runs_.size(); ++i)
    preparing_ |= runs_.track(i).keep_checkpoints(playhead, options_.longest_rebuild);
}

double Session::loop_end() const {
  return replay_ ? end_time() : scene_->duration;
}

bool Session::rests_at_end_of_loop(double frame_time) {
  if (!loop || time_ < loop_end() - same_moment) {
    rested_ = 0;
    return false;
  }
  rested_ += frame_time;
  if (rested_ >= loop_rest) seek(0);
  return true;
}

bool Session::work_on(Deadline deadline) {
  work_.reset();
  if (previous_) previous_->timeline().focus_on(time_);
  const auto share = [&](std::size_t index, double done) {
    return (static_cast<double>(index) + done) / static_cast<double>(runs_.size());
  };
  for (std::size_t i = 0; i < runs_.size() && !work_; ++i) {
    Track& run = runs_.track(i);
    run.timeline().focus_on(time_);
    if (run.is_rebuilding() && !replay_) {
      const double done = run.rebuild(deadline);
      if (run.is_rebuilding()) work_ = {Work::Kind::rebuilding, share(i, done)};
    }
    // Until the playhead rests, a thin span shows as a blend of the frames that are left.
    const bool refills = replay_ || lingered_ >= lingering_time;
    if (!work_ && refills && run.needs_refill(time_)) {
      const double done = run.refill(time_, deadline);
      if (done < 1) work_ = {Work::Kind::refilling, share(i, done)};
    }
  }
  return work_.has_value();
}

void Session::play_stored(double frame_time) {
  const scene::Stepping& stepping = scene_->stepping;
  time_ += std::clamp(frame_time, 0.0, stepping.max_frame_time) * stepping.speed;
  aligned_ = false;
  if (time_ < end_time() - same_moment) return;
  time_ = end_time();
  if (replay_ && !loop) paused = true;
}

void Session::align_stepper() {
  const double length = 1 / stepper_.settings.step_hz;
  const stepping::Settings settings = stepper_.settings;
  stepper_.reset();
  stepper_.settings = {.step_hz = settings.step_hz,
                       .max_frame_time = std::numeric_limits<double>::max()};
  stepper_.advance(std::clamp(length - (end_time() - time_), 0.0, length * (1 - step_slack)));
  stepper_.settings = settings;
  aligned_ = true;
}

void Session::play_live(double frame_time, Deadline deadline) {
  stepper_.settings = scene_->stepper_settings();
  stepper_.settings.step_hz = track().simulation().scene().world.step_hz;
  if (!aligned_) align_stepper();

  const double dropped_before = stepper_.dropped_time();
  const stepping::Plan plan = stepper_.advance(frame_time);
  const stepping::Policy policy = stepper_.settings.policy;
  const bool own_length =
      policy == stepping::Policy::frame_time || policy == stepping::Policy::bullet_default;
  int& taken = clocks_.last_steps;
  for (; taken < plan.steps && track().failure().empty(); ++taken) {
    if (taken > 0 && std::chrono::steady_clock::now() >= deadline) break;
    take_step(own_length ? plan.step_length : 0);
  }
  stepper_.skip(plan.steps - taken);
  clocks_.wall += frame_time;
  clocks_.dropped += stepper_.dropped_time() - dropped_before;

  const std::span<const FramePointer> frames = track().timeline().frames();
  const double earlier = frames[frames.size() - std::min<std::size_t>(2, frames.size())]->time;
  time_ = std::max(time_, std::lerp(earlier, end_time(), plan.blend));
}

void Session::take_step(double forced_length) {
  const sim::Simulation& simulation = track().simulation();
  const double length = forced_length > 0 ? forced_length : 1 / simulation.scene().world.step_hz;
  if (length != simulation.step_length()) {
    const double now = end_time();
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      runs_.track(i).add(now, sim::SetStepLength{forced_length});
    }
  }
  runs_.track(0).step();
  runs_.advance_to(end_time());
  if (previous_) previous_->advance_to(end_time());
}

void Session::seek(double time) {
  time = std::clamp(time, 0.0, end_time());
  if (time != time_) lingered_ = 0;
  time_ = time;
  ahead_.reset();
  aligned_ = false;
  steps_wanted_ = 0;
  follow_playhead();
}

void Session::go_to(double time) {
  seek(time);
  set_out_ = time_;
  if (time > time_ + same_moment && !replay_) ahead_ = time;
}

void Session::step_forward() {
  paused = true;
  if (time_ < end_time() - same_moment) {
    seek(neighbouring_step(track().timeline(), time_, true));
    lingered_ = lingering_time;
  } else {
    ++steps_wanted_;
  }
}

void Session::step_back() {
  paused = true;
  seek(neighbouring_step(track().timeline(), time_, false));
  lingered_ = lingering_time;
}

void Session::read_capture(std::optional<double> stale_after) {
  runs_.track(0).read_capture_after(stale_after.value_or(end_time()));
  if (stale_after) ++generation_;
}

void Session::forget_previous() {
  previous_.reset();
  share_budget();
}

void Session::set_frame_budget(std::size_t bytes) {
  options_.frame_budget = bytes;
  share_budget();
}

void Session::share_budget() {
  const std::size_t share = options_.frame_budget / (runs_.size() + (previous_ ? 1 : 0));
  for (std::size_t i = 0; i < runs_.size(); ++i) runs_.track(i).timeline().set_budget(share);
  if (previous_) previous_->timeline().set_budget(share);
}

std::size_t Session::stored_bytes() const {
  std::size_t bytes = previous_ ? previous_->timeline().bytes() : 0;
  for (std::size_t i = 0; i < runs_.size(); ++i) bytes += track(i).timeline().bytes();
  return bytes;
}

void Session::note_camera(const glm::vec3& eye, const glm::vec3& target, float fov) {
  if (replay_ || in_past()) return;
  const replay::CameraSample sample{time_, eye, target, fov};
  const std::size_t count = camera_path_.size();
  if (count > 0 && time_ < camera_path_.back().time + camera_sample_spacing) return;
  if (count > 1 && same_view(sample, camera_path_[count - 1]) &&
      same_view(sample, camera_path_[count - 2])) {
    camera_path_.pop_back();
  }
  camera_path_.push_back(sample);
}

}  // namespace impactlab::session
