#include "impactlab/record/composer.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "impactlab/record/framing.hpp"
#include "impactlab/record/lettering.hpp"

namespace impactlab::record {
namespace {

constexpr glm::vec4 divider_color{0.06F, 0.07F, 0.09F, 1};

/// Two or three views stand in a row, or in a column if the picture is upright; four make a square.
std::vector<Box> split(glm::ivec2 size, int count) {
  const glm::ivec2 grid = count == 4         ? glm::ivec2(2)
                          : size.x >= size.y ? glm::ivec2(count, 1)
                                             : glm::ivec2(1, count);
  std::vector<Box> views;
  for (int i = 0; i < count; ++i) {
    const glm::ivec2 cell{i % grid.x, i / grid.x};
    views.push_back({size * cell / grid, size * (cell + 1) / grid});
  }
  return views;
}

frame::Overlays video_overlays(const scene::Scene& scene) {
  const std::optional<scene::Texts>& keys = scene.direction.video.overlays;
  return keys ? overlays_named(*keys) : overlays_of(scene);
}

render::Camera along_path(const std::vector<replay::CameraSample>& path, double time) {
  const auto camera_of = [](const replay::CameraSample& sample) {
    return render::Camera{sample.eye, sample.target, sample.fov};
  };
  const auto next = std::ranges::upper_bound(path, time, {}, &replay::CameraSample::time);
  if (next == path.begin()) return camera_of(path.front());
  if (next == path.end()) return camera_of(path.back());
  const replay::CameraSample& last = *std::prev(next);
  return render::blend(camera_of(last), camera_of(*next),
                       static_cast<float>((time - last.time) / (next->time - last.time)));
}

render::Camera fitted_to(const Box& view, const render::Camera& camera) {
  return camera.fitted(view.size().x / std::max(view.size().y, 1.0F));
}

}  // namespace

Composer::Composer(Footage footage, glm::ivec2 size, double from, double to)
    : footage_(std::move(footage)),
      size_(size),
      em_(std::max(9.0F, std::sqrt(static_cast<float>(size.x * size.y)) / 54)),
      overlays_(video_overlays(footage_.scene)),
      views_(split(size, static_cast<int>(footage_.takes.size()))),
      trails_(views_.size()),
      aftermaths_(views_.size()),
      canvas_(size) {
  std::vector<std::string> labels(footage_.takes.size());
  std::ranges::transform(footage_.takes, labels.begin(), &Take::label);
  for (const auto& [title, paths] : footage_.scene.direction.video.plots)
    plots_.emplace_back(title, paths, labels, from, to);
}

void Composer::see(std::size_t take, const frame::Frame& frame) {
  trails_[take].add(frame);
  aftermaths_[take].add(frame);
  for (LivePlot& plot : plots_) plot.see(take, frame);
  // The camera keeps to the last take, which among the profiles is the one that goes right.
  if (take + 1 < trails_.size()) return;
  if (!director_)
    director_.emplace(footage_.scene.direction, opening_camera(footage_.scene, frame));
  director_->see(frame);
  if (on_frame) on_frame(frame);
}

render::Camera Composer::skip_to(double time) {
  const std::size_t last = footage_.takes.size() - 1;
  return camera(
      footage_.takes[last].advance_to(time, [&](const frame::Frame& frame) { see(last, frame); }),
      time);
}

render::Camera Composer::camera(const frame::Frame& frame, double time) const {
  return footage_.camera_path.empty() ? director_->camera(frame, time)
                                      : along_path(footage_.camera_path, time);
}

render::Image Composer::compose(double time, double speed, double shutter) {
  std::vector<frame::Frame> frames(views_.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    frames[i] =
        footage_.takes[i].advance_to(time, [&](const frame::Frame& frame) { see(i, frame); });
  }
  const render::Camera now = camera(frames.back(), time);
  const render::Camera opening = camera(frames.back(), time - shutter);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const glm::ivec2 low = views_[i].low;
    const glm::ivec2 high = views_[i].high;
    renderer_.draw(
        {.frame = &frames[i],
         .camera = fitted_to(views_[i], now),
         .quality = static_cast<render::Quality>(footage_.scene.direction.video.quality),
         .overlays = overlays_,
         .trails = &trails_[i],
         .aftermath = &aftermaths_[i],
         .scenery = footage_.takes[i].scene().scenery,
         .wind = footage_.takes[i].scene().world.air.wind,
         .pen_scale = std::max(0.6F, em_ / 17),
         .shutter = static_cast<float>(shutter),
         .opening_camera = fitted_to(views_[i], opening),
         .slot = static_cast<int>(i)},
        {canvas_.viewport().framebuffer, low.x, size_.y - high.y, high.x - low.x, high.y - low.y});
  }
  render::Image image = canvas_.read();
  letter(image, frames, now, speed);
  return image;
}

void Composer::letter(render::Image& image, const std::vector<frame::Frame>& frames,
                      const render::Camera& shared, double speed) {
  const scene::Video& video = footage_.scene.direction.video;
  const glm::vec2 size = size_;
  const float margin = 0.8F * em_;
  const float rule = std::max(1.0F, std::round(em_ / 12));
  const double time = frames.front().time;
  painter_.begin(image);
  for (std::size_t i = 0; i < views_.size(); ++i) {
    const Box& view = views_[i];
    if (view.low.x > 0)
      painter_.fill({view.low - glm::vec2(rule, 0), {view.low.x + rule, view.high.y}},
                    divider_color);
    if (view.low.y > 0)
      painter_.fill({view.low - glm::vec2(0, rule), {view.high.x, view.low.y + rule}},
                    divider_color);
    draw_projectile_labels(painter_, view, em_, fitted_to(view, shared), frames[i]);
  }

  const Box header{glm::vec2(margin), {size.x - margin, margin + 2.3F * em_}};
  draw_header(painter_, header, em_, video.title, video.clock ? clock_text(time, speed) : "");
  const bool header_in_the_way = !video.title.empty() || (video.clock && views_.size() > 1);
  for (std::size_t i = 0; i < views_.size(); ++i) {
    Box view = views_[i];
    if (header_in_the_way) view.low.y = std::max(view.low.y, header.high.y - 0.3F * em_);
    const Take& take = footage_.takes[i];
    draw_legend(painter_, view, em_, take.label(), series_color(i),
                read_captions(video.captions, take.scene(), frames[i]));
  }

  const auto count = static_cast<float>(std::max<std::size_t>(plots_.size(), 1));
  const glm::vec2 plot_size{std::min(23 * em_, (size.x - margin) / count - margin), 10 * em_};
  glm::vec2 corner = size - margin;
  for (LivePlot& plot : std::views::reverse(plots_)) {
    plot.draw(painter_, {corner - plot_size, corner}, 0.85F * em_, time);
    corner.x -= plot_size.x + margin;
  }
}

}  // namespace impactlab::record
