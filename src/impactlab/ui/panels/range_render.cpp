#include "impactlab/ui/panels/range_render.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <array>

#include "impactlab/files/output_file.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

using Names = std::string_view;
constexpr std::array shorter_sides{360, 720, 1080, 1440, 2160};
constexpr auto format_names = std::to_array<Names>({"MP4", "WebM", "GIF", "PNG files"});
constexpr std::array extensions{".mp4", ".webm", ".gif", ""};
constexpr auto quality_names = std::to_array<Names>({"Low", "Medium", "High", "Ultra"});
constexpr auto lens_names =
    std::to_array<Names>({"The scene's shots", "This view", "As it was moved"});
constexpr double shortest_range = 0.01;  // s

}  // namespace

void RangeRender::draw_range() {
  const session::Session& session = lab_.session();
  const scene::Video& video = lab_.scene().direction.video;
  if (opening_ != lab_.openings()) {
    opening_ = lab_.openings();
    from_ = video.from;
    to_ = video.to.value_or(session.is_replay() ? session.end_time() : lab_.scene().duration);
    quality_ = static_cast<int>(video.quality);
    lens_ = session.is_replay() && !session.camera_path().empty() ? path : shots;
  }
  const SliderRange range{0, std::max({lab_.scene().duration, session.end_time(), to_}), "s"};
  bool moved_start = slider("From", from_, range, "In simulated time");
  slider("To", to_, range, "What has not been simulated yet will be");
  if (button("From playhead")) {
    from_ = session.time();
    moved_start = true;
  }
  ImGui::SameLine();
  if (button("To playhead")) to_ = session.time();
  if (!moved_start) from_ = std::max(0.0, std::min(from_, to_ - shortest_range));
  to_ = std::max(to_, from_ + shortest_range);
}

glm::ivec2 RangeRender::size() const {
  if (size_ == static_cast<int>(shorter_sides.size())) return own_size_;
  return record::frame_size(lab_.scene().direction.video.frame, shorter_sides.at(size_));
}

void RangeRender::draw_picture() {
  std::array<std::string, shorter_sides.size()> sizes;
  std::ranges::transform(shorter_sides, sizes.begin(), [&](int side) {
    const glm::ivec2 pixels = record::frame_size(lab_.scene().direction.video.frame, side);
    return fmt::format("{} × {}", pixels.x, pixels.y);
  });
  std::vector<Names> size_names(sizes.begin(), sizes.end());
  size_names.emplace_back("Another");
  choice("Camera", lens_, lens_names);
  choice("Size", size_, size_names, "In pixels, whatever the window's");
  if (size_ == static_cast<int>(sizes.size())) {
    const SliderRange side{record::shortest_side, record::longest_side, "px", false, true};
    slider("Width", own_size_.x, side);
    slider("Height", own_size_.y, side);
  }
  choice("Format", format_, format_names);
  if (record::can_have_sound(static_cast<record::Format>(format_)))
    toggle("Sound", sound_, "As heard at the video's camera");
  const double fastest =
      static_cast<record::Format>(format_) == record::Format::gif ? record::fastest_gif : 240;
  fps_ = std::min(fps_, fastest);
  slider("Frame rate", fps_, {1, fastest, "/s", false, true});
  choice("Video quality", quality_, quality_names, "Ultra adds supersampling and motion blur");
  const bool has_ramps = !lab_.scene().direction.ramps.empty();
  if (has_ramps) toggle("Speed ramps", ramps_, "The scene's own slow motion");
  if (!has_ramps || !ramps_) slider("Video speed", speed_, {0.01, 4, "×", true});
}

bool RangeRender::draw() {
  if (is_running()) {
    progress_bar(job_.done(), caption());
    if (button("Cancel", "Stops, and keeps what is done as a partial file", Emphasis::normal, -1))
      job_.cancel();
    return false;
  }
  draw_range();
  draw_picture();
  return button("Render", "Every frame is drawn, however long that takes", Emphasis::primary, -1);
}

record::Footage RangeRender::footage() const {
  const session::Session& session = lab_.session();
  record::Footage footage{.scene = lab_.scene(), .duration = to_};
  for (std::size_t i = 0; i < session.runs().size(); ++i) {
    footage.takes.push_back(
        record::Take::of_track(session.runs().variant(i).label, session.track(i), from_, to_, 1));
    footage.takes.back().restyle(session.shown_scene(i).scenery);
  }
  scene::Direction& direction = footage.scene.direction;
  direction.video.from = from_;
  direction.video.to = to_;
  direction.video.quality = static_cast<scene::Video::Quality>(quality_);
  if (!direction.video.overlays) direction.video.overlays = record::keys_of(display_.overlays);
  if (lens_ == path) footage.camera_path = session.camera_path();
  if (lens_ == view) {
    direction.shots.clear();
    direction.camera = {viewpoint_.camera.eye, viewpoint_.camera.target, viewpoint_.camera.fov,
                        viewpoint_.follow};
  }
  return footage;
}

void RangeRender::start(const std::filesystem::path& stem) {
  const auto format = static_cast<record::Format>(format_);
  std::filesystem::path file = files::unused_name(stem.string() + extensions.at(format_));
  if (format == record::Format::png) file /= "";
  const record::Output output{.path = file,
                              .size = record::allowed_size(format, size()),
                              .fps = fps_,
                              .sound = sound_ && record::can_have_sound(format)};
  const bool ramped = ramps_ && !lab_.scene().direction.ramps.empty();
  const std::optional<double> speed = ramped ? std::nullopt : std::optional(speed_);

  started_ = std::chrono::steady_clock::now();
  job_.start([film = footage(), output, speed](platform::Progress& progress) mutable {
    return record::record_video(
        std::move(film), output, speed, [&](std::int64_t done, std::int64_t total) {
          return progress(static_cast<double>(done) / static_cast<double>(total));
        });
  });
}

std::string RangeRender::caption() const {
  const double done = job_.done();
  if (job_.is_cancelled() || done >= 1) return "Finishing the file";
  if (!(done > 0)) return "Rendering";
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started_;
  const auto left = static_cast<int>(spent.count() * (1 - done) / done);
  return fmt::format("Rendering: {:.0f}%, {}:{:02} left", 100 * done, left / 60, left % 60);
}

}  // namespace impactlab::ui
