#include "impactlab/ui/soundtrack.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace impactlab::ui {
namespace {

constexpr const char* muted_key = "muted";

/// The speaker gets enough to last through a slow frame, and this much more (s).
constexpr double spare_sound = 0.03;
constexpr double longest_backlog = 0.4;
/// The playhead has jumped if it went this much further than play would take it (s).
constexpr double least_jump = 0.1;

}  // namespace

bool Soundtrack::is_muted() const {
  return preferences_.flag(muted_key, false);
}

void Soundtrack::toggle_mute() {
  if (!has_device())
    return notices_.notify("There is no sound device. Videos can still have sound.");
  preferences_.set(muted_key, !is_muted());
  notices_.notify(is_muted() ? "Sound off" : "Sound on");
}

void Soundtrack::hear(double from, double to) {
  const session::Track& track = lab_.session().track(lab_.focus);
  std::vector<frame::Event> events;
  std::ranges::copy_if(track.events(), std::back_inserter(events), [&](const frame::Event& event) {
    return event.time >= from && event.time < to;
  });
  mixer_.hear(lab_.frame(), track.timeline().impacts(from, to), events);
}

void Soundtrack::update(const render::Camera& camera, double frame_time) {
  if (!has_device()) return;
  const session::Session& session = lab_.session();
  const double now = std::min(session.time(), session.track(lab_.focus).end_time());
  const double speed = session.paused || is_muted() ? 0 : lab_.scene().stepping.speed;
  const double before = std::exchange(heard_until_, now);
  const double reach = speed > 0 ? speed * frame_time + least_jump : 0;
  const bool reopened = std::exchange(opening_, lab_.openings()) != lab_.openings();
  if (is_muted() || reopened || now < before || now > before + reach) {
    mixer_.interrupt();
    played_until_ = now;
  } else if (now > before) {
    hear(before, now);
  }
  if (speed == 0 && mixer_.is_silent()) return;

  slow_frame_ = std::max(frame_time, slow_frame_ * std::exp(-frame_time / 2));
  const std::size_t wanted = audio::samples_in(
      static_cast<float>(std::min(1.2 * slow_frame_ + spare_sound, longest_backlog)));
  const std::size_t backlog = speaker_->backlog();
  if (backlog >= wanted) return;
  std::vector<audio::Sample> samples(wanted - backlog);
  const bool is_held = session.work().has_value() && now == before;
  mixer_.play({std::exchange(played_until_, now), now, is_held ? 0 : speed},
              {camera.eye, camera.right()}, samples);
  speaker_->play(samples);
}

}  // namespace impactlab::ui
