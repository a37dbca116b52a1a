#include "impactlab/ui/editor/gizmo.hpp"

#include <glm/gtc/constants.hpp>

#include <array>
#include <cmath>

namespace impactlab::ui {
namespace {

constexpr float gizmo_radius = 0.115F;  // of the view's height
constexpr float catching_reach = 0.1F;  // of the gizmo's radius
/// The cosine below which a plane is too nearly edge-on to drag in.
constexpr float edge_on = 0.15F;

double in_steps(double value, double step) {
  return std::round(value / step) * step;
}

float distance_to_segment(glm::vec2 point, glm::vec2 from, glm::vec2 to) {
  const glm::vec2 way = to - from;
  const float along = glm::dot(point - from, way) / std::max(glm::dot(way, way), 1e-6F);
  return glm::distance(point, from + way * std::clamp(along, 0.0F, 1.0F));
}

glm::vec2 pixel_of(const glm::vec3& point, const Pointer& view) {
  return view.camera.project(point, view.view_size).value_or(glm::vec2(-1e6F));
}

}  // namespace

std::string Handle::name() const {
  // In the order of Kind.
  constexpr std::array verbs{"move ", "slide ", "turn ", "scale "};
  if (kind == Kind::grow) return "scale";
  return verbs.at(static_cast<std::size_t>(kind)) + std::string(1, static_cast<char>('x' + axis));
}

glm::vec3 Gizmo::direction(int axis) const {
  return glm::mat3_cast(axes)[axis % 3];
}

float Gizmo::radius(const Pointer& view) const {
  return gizmo_radius * view.view_size.y * view.camera.pixel_size(center, view.view_size.y);
}

std::vector<Handle> Gizmo::handles(const Pointer& view) const {
  using enum Handle::Kind;
  if (!view.camera.project(center, view.view_size)) return {};
  std::vector<Handle> all;
  if (mode == Mode::scale) all.push_back({grow});
  for (int axis = 0; axis < 3; ++axis) {
    const float facing =
        std::abs(glm::dot(direction(axis), glm::normalize(center - view.camera.eye)));
    const bool is_end_on = facing > 0.98F;
    if (mode == Mode::turn) all.push_back({ring, axis});
    if (mode == Mode::move && !is_end_on) all.push_back({arrow, axis});
    if (mode == Mode::move && facing > edge_on) all.push_back({plane, axis});
    if (mode == Mode::scale && stretches && !is_end_on) all.push_back({stretch, axis});
  }
  return all;
}

std::vector<glm::vec3> Gizmo::outline(const Handle& handle, const Pointer& view) const {
  const float size = radius(view);
  const glm::vec3 along = direction(handle.axis) * size;
  const glm::vec3 u = direction(handle.axis + 1) * size;
  const glm::vec3 v = direction(handle.axis + 2) * size;
  std::vector<glm::vec3> points;
  if (handle.kind == Handle::Kind::ring) {
    constexpr int sides = 48;
    for (int side = 0; side <= sides; ++side) {
      const float angle = glm::two_pi<float>() * static_cast<float>(side) / sides;
      points.push_back(center + std::cos(angle) * u + std::sin(angle) * v);
    }
  } else if (handle.kind == Handle::Kind::plane) {
    constexpr float inner = 0.32F;
    constexpr float outer = 0.52F;
    for (const glm::vec2 at :
         {glm::vec2(inner), {outer, inner}, glm::vec2(outer), {inner, outer}, glm::vec2(inner)})
      points.push_back(center + at.x * u + at.y * v);
  } else if (handle.kind == Handle::Kind::grow) {
    points = {center, center};
  } else {
    points = {center + 0.22F * along, center + along};
  }
  return points;
}

glm::vec3 Gizmo::grip(const Handle& handle, const Pointer& view) const {
  const std::vector<glm::vec3> points = outline(handle, view);
  if (handle.kind == Handle::Kind::plane) return (points[0] + points[2]) / 2.0F;
  // Rings cross each other on the axes.
  return handle.kind == Handle::Kind::ring ? points[points.size() / 8] : points.back();
}

std::optional<Handle> Gizmo::handle_at(const Pointer& pointer) const {
  float least = catching_reach * gizmo_radius * pointer.view_size.y;
  // The middle is for dragging the thing itself.
  if (mode != Mode::scale && glm::distance(pointer.pixel, pixel_of(center, pointer)) < least)
    return std::nullopt;
  std::optional<Handle> nearest;
  for (const Handle& handle : handles(pointer)) {
    std::vector<glm::vec3> points = outline(handle, pointer);
    if (handle.kind == Handle::Kind::plane) points.push_back(points[2]);
    for (std::size_t index = 1; index < points.size(); ++index) {
      const float distance = distance_to_segment(
          pointer.pixel, pixel_of(points[index - 1], pointer), pixel_of(points[index], pointer));
      if (distance >= least) continue;
      least = distance;
      nearest = handle;
    }
  }
  return nearest;
}

void Gizmo::draw(render::Sketch& sketch, const Pointer& view,
                 const std::optional<Handle>& lit) const {
  static constexpr std::array<glm::vec3, 3> inks{
      {{1, 0.33F, 0.33F}, {0.4F, 0.88F, 0.4F}, {0.35F, 0.6F, 1}}};
  for (const Handle& handle : handles(view)) {
    const bool grows = handle.kind == Handle::Kind::grow;
    const glm::vec3 ink = handle == lit ? glm::vec3(1, 0.9F, 0.3F)
                          : grows       ? glm::vec3(1)
                                        : inks.at(handle.axis);
    const render::Pen pen{{ink, 1}, handle == lit ? 4.0F : 3.0F, true};
    const std::vector<glm::vec3> points = outline(handle, view);
    if (handle.kind == Handle::Kind::arrow) {
      sketch.arrow(points.front(), points.back(), pen);
    } else if (!grows) {
      sketch.path(points, pen);
    }
    if (grows || handle.kind == Handle::Kind::stretch)
      sketch.dot(points.back(), {pen.color, 13, true});
  }
}

/// Where the mouse is in a handle's plane, or nearest to its line, as seen from the centre.
std::optional<glm::vec3> Gizmo::reach(const Handle& handle, const Pointer& pointer) const {
  constexpr float longest_reach = 6;
  const glm::vec3 axis = direction(handle.axis);
  const glm::vec3 offset = center - pointer.ray.origin;
  const bool is_line = handle.kind != Handle::Kind::plane && handle.kind != Handle::Kind::ring;
  const glm::vec3 normal = is_line ? offset - axis * glm::dot(offset, axis) : axis;
  const float distance = glm::dot(offset, normal) / glm::dot(pointer.ray.direction, normal);
  if (!(distance > 0 && distance < longest_reach * glm::length(offset))) return std::nullopt;
  const glm::vec3 point = distance * pointer.ray.direction - offset;
  const glm::vec3 on_axis = axis * glm::dot(point, axis);
  return is_line ? on_axis : point - on_axis;
}

double Gizmo::angle_dragged(const Handle& handle, const Pointer& from, const Pointer& to) const {
  const glm::vec3 axis = direction(handle.axis);
  const glm::vec3 sight = glm::normalize(center - from.camera.eye);
  const std::optional<glm::vec3> start = reach(handle, from);
  const std::optional<glm::vec3> end = reach(handle, to);
  if (std::abs(glm::dot(axis, sight)) > 2 * edge_on && start && end)
    return std::atan2(glm::dot(glm::cross(*start, *end), axis), glm::dot(*start, *end));
  // Edge-on, the ring's near side follows the mouse.
  const glm::vec3 tangent = glm::cross(sight, axis) * radius(from);
  const glm::vec2 on_screen = pixel_of(center + tangent, from) - pixel_of(center, from);
  return glm::dot(to.pixel - from.pixel, on_screen) /
         std::max(glm::dot(on_screen, on_screen), 1.0F);
}

std::optional<scene::Transform> Gizmo::drag(const Handle& handle, const Pointer& from,
                                            const Pointer& to, const Snapping& snapping) const {
  scene::Transform transform{.center = center, .axes = glm::normalize(glm::dquat(axes))};
  const auto factor = [&](double wanted) {
    const double change = in_steps(wanted - 1, snapping.factor);
    return std::max(1 + change, snapping.factor);
  };
  if (handle.kind == Handle::Kind::ring) {
    const double degrees = in_steps(glm::degrees(angle_dragged(handle, from, to)), snapping.angle);
    if (degrees != 0)
      transform.turn = glm::angleAxis(glm::radians(degrees), glm::dvec3(direction(handle.axis)));
    return transform;
  }
  if (handle.kind == Handle::Kind::grow) {
    const glm::vec2 way = (to.pixel - from.pixel) / (gizmo_radius * from.view_size.y);
    transform.scale = glm::dvec3(factor(std::exp2(way.x - way.y)));
    return transform;
  }
  const std::optional<glm::vec3> start = reach(handle, from);
  const std::optional<glm::vec3> end = reach(handle, to);
  if (!start || !end) return std::nullopt;
  if (handle.kind == Handle::Kind::stretch) {
    transform.scale[handle.axis] =
        factor(glm::dot(*end, *start) / std::max(glm::dot(*start, *start), 1e-20F));
  } else {
    for (int axis = 0; axis < 3; ++axis)
      transform.move[axis] = in_steps((*end - *start)[axis], snapping.length);
  }
  return transform;
}

}  // namespace impactlab::ui
