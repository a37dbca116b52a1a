#include "impactlab/render/trails.hpp"

#include <algorithm>

#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

constexpr std::size_t most_points = 1024;
constexpr std::size_t most_paths = 256;
constexpr float least_move = 1e-4F;     // m
constexpr float straight = 0.9997F;     // the cosine of a turn too slight to see
constexpr double longest_merge = 0.05;  // s; beyond it, scrubbing would show the points missing
constexpr double fading = 1;            // s for which a vanished body's trail lingers

}  // namespace

void Trails::extend(Path& path, const Point& point) {
  path.seen = point.time;
  std::deque<Point>& points = path.points;
  if (!points.empty()) {
    const glm::vec3 move = point.position - points.back().position;
    if (!(glm::length(move) > least_move)) return;
    const glm::vec3 heading = glm::normalize(move);
    if (points.size() > 1 && glm::dot(heading, path.heading) > straight &&
        point.time - points[points.size() - 2].time < longest_merge) {
      points.back() = point;
      return;
    }
    path.heading = heading;
  }
  points.push_back(point);
  if (points.size() > most_points) points.pop_front();
}

void Trails::add(const frame::Frame& frame) {
  if (frame.time < time_) cut(frame.time);
  time_ = frame.time;
  for (const frame::Body& body : frame.bodies.own()) {
    if (!body.info->look.trail) continue;
    Path& path = bodies_[body.id];
    const bool drab =
        body.info->look.material != frame::Material::plastic && !body.info->look.color;
    path.color = drab ? glm::vec3(1, 0.84F, 0.35F) : glm::mix(color_of(body), glm::vec3(1), 0.15F);
    extend(path, {frame.time, body.center_of_mass()});
  }
  for (const frame::Projectile& projectile : frame.projectiles) {
    Path& path = projectiles_[projectile.id];
    path.color = projectile.info->color;
    // The path ends at the hit, though the projectile may ride on with the body.
    const bool has_stopped = projectile.state == frame::ProjectileState::hit;
    const bool rides = has_stopped && path.stopped < frame.time && !path.points.empty();
    if (has_stopped) path.stopped = std::min(path.stopped, frame.time);
    extend(path,
           {frame.time, rides ? path.points.back().position : glm::vec3(projectile.position)});
  }
  for (Paths* paths : {&bodies_, &projectiles_}) {
    while (paths->size() > most_paths) paths->erase(paths->begin());
  }
}

void Trails::cut(double time) {
  for (Paths* paths : {&bodies_, &projectiles_}) {
    for (auto& [id, path] : *paths) {
      while (!path.points.empty() && path.points.back().time > time) path.points.pop_back();
      path.heading = glm::vec3(0);
      path.seen = std::min(path.seen, time);
      if (path.stopped > time) path.stopped = Path{}.stopped;
    }
    std::erase_if(*paths, [](const auto& entry) { return entry.second.points.empty(); });
  }
  time_ = std::min(time_, time);
}

void Trails::draw(const frame::Frame& now, const std::optional<glm::vec3>& tint,
                  Sketch& sketch) const {
  const auto draw_path = [&](const Path& path, double opacity) {
    const Pen pen{{tint.value_or(path.color), opacity * (tint ? 0.7 : 0.9)}, 2};
    for (std::size_t i = 1; i < path.points.size() && path.points[i - 1].time < now.time; ++i) {
      const Point& from = path.points[i - 1];
      const Point& to = path.points[i];
      const double share = std::min(1.0, (now.time - from.time) / (to.time - from.time));
      sketch.line(from.position, glm::mix(from.position, to.position, share), pen);
    }
  };
  for (const auto& [id, path] : bodies_) {
    const double gone_for = tint || now.find(id) != nullptr ? 0 : now.time - path.seen;
    if (gone_for < fading) draw_path(path, std::min(1.0, 1 - gone_for / fading));
  }
  for (const auto& [id, path] : projectiles_) {
    const double gone_for = now.time - path.seen;
    const bool kept =
        tint || std::ranges::binary_search(now.projectiles, id, {}, &frame::Projectile::id);
    if (kept || gone_for < fading) draw_path(path, kept ? 1 : std::min(1.0, 1 - gone_for / fading));
  }
}

}  // namespace impactlab::render
