#include "impactlab/debugger/capture_file.hpp"

#include "impactlab/debugger/reading.hpp"
#include "impactlab/exchange/import/legal.hpp"
#include "impactlab/replay/replay.hpp"

namespace impactlab::debugger {

CaptureFile::CaptureFile(const std::filesystem::path& path)
    : path_(path), shared_(std::make_shared<Shared>(open_reader(path))), frames_(shared_->reader) {
  scene_.name = path.string();
  scene_.title = exchange::bullet_file::printable(path.stem().string());
  scene_.captured_body = [shared = shared_](std::string_view name) {
    const std::scoped_lock lock(shared->mutex);
    return std::ranges::any_of(shared->reader.lives(),
                               [&](const capture::Life& life) { return name_of(life) == name; });
  };
  scene_.duration = std::clamp(duration(), 0.001, 1e5);
  scene_.world.fixes.profile = scene::Profile::stock;
  scene_.scenery.place = frame::Scenery::Place::none;
  // Without joints, whose frames would bury a game's ragdolls.
  scene_.panel.overlays = scene::Texts{"trails"};
  reading(path_, [&] { frames_.stand_upright(); });
}

capture::Reader::Growth CaptureFile::refresh() {
  const std::scoped_lock lock(shared_->mutex);
  return reading(path_, [&] { return shared_->reader.refresh(); });
}

bool CaptureFile::is_replaced() const {
  return with_reader([](const auto& reader) { return reader.is_replaced(); });
}

void CaptureFile::mark(std::vector<Spell> spells) {
  const std::scoped_lock lock(shared_->mutex);
  frames_.spells = std::move(spells);
}

double CaptureFile::duration() const {
  return with_reader([](const auto& reader) { return reader.step(reader.size() - 1).time; });
}

std::size_t CaptureFile::frame_count() const {
  return with_reader([](const auto& reader) { return reader.size(); });
}

double CaptureFile::frame_time(std::size_t index) const {
  return with_reader([&](const auto& reader) { return reader.step(index).time; });
}

std::size_t CaptureFile::frame_index(double time) const {
  return with_reader([&](const auto& reader) { return reader.index_at(time); });
}

std::shared_ptr<const frame::Frame> CaptureFile::frame(std::size_t index) const {
  const std::scoped_lock lock(shared_->mutex);
  return reading(path_, [&] { return std::make_shared<const frame::Frame>(frames_.make(index)); });
}

bool is_playback(const std::filesystem::path& path) {
  return capture::is_capture(path) || replay::is_replay(path);
}

std::shared_ptr<const replay::Playback> open_playback(const std::filesystem::path& path,
                                                      bool marked) {
  if (!capture::is_capture(path)) return std::make_shared<const replay::Replay>(path);
  const auto capture = std::make_shared<CaptureFile>(path);
  if (marked) {
    Inspector inspector(path);
    inspector.catch_up();
    capture->mark(inspector.findings().spells);
  }
  return capture;
}

}  // namespace impactlab::debugger
