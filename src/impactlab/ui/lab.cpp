#include "impactlab/ui/lab.hpp"

#include <utility>

namespace impactlab::ui {
namespace {

template <class Lookups>
const std::vector<scene::Setting>& look_up(Lookups& lookups, const scene::Scene& scene,
                                           std::string_view key) {
  const auto found = lookups.find(key);
  if (found != lookups.end()) return found->second;
  return lookups.emplace(key, scene::settings(scene, key)).first->second;
}

}  // namespace

Lab::Lab(std::unique_ptr<session::Session> session, Notices& notices) : notices_(notices) {
  adopt(std::move(session));
}

void Lab::adopt(std::unique_ptr<session::Session> session) {
  revision_base_ = session_ ? revision() + 1 : 1;
  if (session_) session->rerun_on_change = session_->rerun_on_change;
  session_ = std::move(session);
  warned_.clear();
  ++openings_;
  refresh_frames();
}

const std::vector<scene::Setting>& Lab::settings(std::string_view key) const {
  return look_up(settings_, scene(), key);
}

const scene::Value* Lab::file_value(std::string_view key) const {
  const std::vector<scene::Setting>& found = look_up(file_settings_, session_->file_scene(), key);
  return !found.empty() && found.front().key == key ? &found.front().value : nullptr;
}

void Lab::later(std::function<void(session::Session&)> change) {
  changes_.push_back(std::move(change));
}

void Lab::set(std::string key, std::string value, bool continues) {
  later([change = scene::Override{std::move(key), std::move(value)},
         continues](session::Session& session) { session.set({change}, continues); });
}

void Lab::apply(sim::Command command) {
  later([command = std::move(command)](session::Session& session) { session.apply(command); });
}

void Lab::replace_scene(scene::Scene scene, std::string label, bool continues) {
  later([scene = std::move(scene), label = std::move(label), continues](session::Session& session) {
    session.replace_scene(scene, label, continues);
  });
}

void Lab::restyle(scene::Scene scene, std::string label, bool continues) {
  later([scene = std::move(scene), label = std::move(label), continues](session::Session& session) {
    session.restyle(scene, label, continues);
  });
}

void Lab::pause() {
  later([](session::Session& session) { session.paused = true; });
}

void Lab::go_to(double time) {
  pause();
  later([time](session::Session& session) { session.go_to(time); });
}

void Lab::run_changes() {
  while (!changes_.empty()) {
    for (const auto& change : std::exchange(changes_, {}))
      notices_.attempt([&] { change(*session_); });
  }
}

void Lab::play(double frame_time, session::Deadline deadline) {
  notices_.attempt([&] { session_->update(frame_time, deadline); });
  refresh_frames();

  report_warnings();
  std::string failures;
  for (std::size_t i = 0; i < session_->runs().size(); ++i) {
    const std::string& failure = session_->track(i).failure();
    if (!failure.empty()) failures += (failures.empty() ? "" : "\n") + failure;
  }
  if (std::exchange(failures_, failures) != failures && !failures.empty()) {
    notices_.complain("The run stopped: " + failures);
  }
}

void Lab::report_warnings() {
  const session::Track& track = session_->track();
  if (track.is_rebuilding()) return;
  for (const std::string& warning : track.simulation().warnings()) {
    if (warned_.insert(warning).second) notices_.notify("Ignored " + warning);
  }
}

void Lab::note_camera(const glm::vec3& eye, const glm::vec3& target, float fov) {
  session_->note_camera(eye, target, fov);
}

void Lab::refresh_frames() {
  frames_.resize(session_->runs().size());
  for (std::size_t i = 0; i < frames_.size(); ++i) frames_[i] = session_->frame(i);
  if (focus >= frames_.size()) focus = 0;
  if (std::exchange(looked_up_revision_, revision()) != revision()) {
    settings_.clear();
    file_settings_.clear();
  }
}

}  // namespace impactlab::ui
