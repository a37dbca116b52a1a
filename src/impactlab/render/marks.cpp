#include "impactlab/render/marks.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "impactlab/render/body_buffers.hpp"

namespace impactlab::render {
namespace {

constexpr float scorching_time = 0.06F;  // s

constexpr float shading_cell = 0.2F;  // of a scorch's radius

MarkVertex between(const MarkVertex& a, const MarkVertex& b, float share) {
  return {glm::mix(a.position, b.position, share), a.on_ground, glm::mix(a.within, b.within, share),
          a.look};
}

/// Cuts from the soot on a static body what walls hid from the blast, such as the floor beyond one.
class Shading {
 public:
  Shading(const Mark& mark, const frame::Body& body)
      : pose_(body.pose),
        centre_(pose_.to_world(body.info->look.pattern.to_local(mark.centre))),
        enclosure_(*mark.walls, centre_, 1.8F * mark.radius) {}

  /// Adds the triangles that are left of one.
  void add(std::array<MarkVertex, 3> corners, std::vector<MarkVertex>& triangles) const {
    const auto side = [&](int k) {
      return glm::distance(corners.at(k).within, corners.at((k + 1) % 3).within);
    };
    const int longest = std::ranges::max({0, 1, 2}, {}, side);
    if (side(longest) > shading_cell) {
      std::ranges::rotate(corners, corners.begin() + longest);
      const MarkVertex middle = between(corners[0], corners[1], 0.5F);
      add({corners[0], middle, corners[2]}, triangles);
      add({middle, corners[1], corners[2]}, triangles);
      return;
    }
    const std::array reached{is_reached(corners[0]), is_reached(corners[1]),
                             is_reached(corners[2])};
    std::vector<MarkVertex> polygon;
    for (std::size_t k = 0; k < 3; ++k) {
      const MarkVertex& next = corners.at((k + 1) % 3);
      if (reached.at(k)) polygon.push_back(corners.at(k));
      if (reached.at(k) != reached.at((k + 1) % 3))
        polygon.push_back(reached.at(k) ? border(corners.at(k), next)
                                        : border(next, corners.at(k)));
    }
    for (std::size_t k = 2; k < polygon.size(); ++k)
      triangles.insert(triangles.end(), {polygon[0], polygon[k - 1], polygon[k]});
  }

 private:
  bool is_reached(const MarkVertex& vertex) const {
    return !enclosure_.cast(centre_, glm::mix(centre_, pose_.to_world(vertex.position), 0.99F));
  }

  MarkVertex border(MarkVertex reached, MarkVertex hidden) const {
    for (int halving = 0; halving < 6; ++halving) {
      const MarkVertex middle = between(reached, hidden, 0.5F);
      (is_reached(middle) ? reached : hidden) = middle;
    }
    return reached;
  }

  frame::Pose pose_;
  glm::vec3 centre_;
  Enclosure enclosure_;
};

/// Cuts away what lies beyond 1 along an axis, or below -1 if `side` is negative.
void clip(std::vector<MarkVertex>& polygon, int axis, float side) {
  std::vector<MarkVertex> kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const MarkVertex& a = polygon[i];
    const MarkVertex& b = polygon[(i + 1) % polygon.size()];
    const float over_a = side * a.within[axis] - 1;
    const float over_b = side * b.within[axis] - 1;
    if (over_a <= 0) kept.push_back(a);
    if ((over_a <= 0) == (over_b <= 0)) continue;
    kept.push_back(between(a, b, over_a / (over_a - over_b)));
  }
  polygon = std::move(kept);
}

std::vector<MarkVertex> cut_decal(const Mark& mark, const frame::Body& body) {
  const frame::BodyInfo& info = *body.info;
  const frame::Model& model = *info.model;
  const frame::Pose& pattern = info.look.pattern;
  const glm::vec3 centre = pattern.to_local(mark.centre);
  const bool scorch = mark.kind == Mark::Kind::scorch;
  const Bounds reach = Bounds::around(centre, mark.radius * 1.8F);
  if (!reach.overlaps({model.low, model.high})) return {};
  glm::mat3 to_mark = glm::mat3_cast(pattern.orientation) / mark.radius;
  if (!scorch) {
    const glm::vec3 up = std::abs(mark.normal.y) < 0.9F ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0);
    const glm::vec3 side = glm::normalize(glm::cross(up, mark.normal));
    to_mark = glm::transpose(glm::mat3(side, glm::cross(mark.normal, side), mark.normal)) * to_mark;
  }

  std::vector<MarkVertex> triangles;
  std::vector<MarkVertex> polygon;
  for (std::size_t i = 0; i + 2 < model.indices.size(); i += 3) {
    const auto corner = [&](std::size_t k) {
      return model.vertices[model.indices[i + k]].position;
    };
    Bounds bounds;
    for (std::size_t k = 0; k < 3; ++k) bounds.add(corner(k));
    if (!bounds.overlaps(reach) || model.vertices[model.indices[i]].fractured) continue;
    const glm::vec3 normal = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    if (scorch && glm::dot(normal, centre - corner(0)) <= 0) continue;
    const bool ground =
        info.type == frame::BodyType::fixed && normal.y > 0.999F * glm::length(normal);
    polygon.clear();
    for (std::size_t k = 0; k < 3; ++k)
      polygon.push_back({corner(k), ground ? 1.0F : 0.0F, {to_mark * (corner(k) - centre), 0}, {}});
    for (int plane = 0; plane < 6; ++plane) clip(polygon, plane % 3, plane < 3 ? 1 : -1);
    for (MarkVertex& vertex : polygon) vertex.within.z *= scorch ? 1 : 0;
    for (std::size_t k = 2; k < polygon.size(); ++k)
      triangles.insert(triangles.end(), {polygon[0], polygon[k - 1], polygon[k]});
  }
  if (!mark.walls || info.type != frame::BodyType::fixed || triangles.empty()) return triangles;
  const Shading shading(mark, body);
  std::vector<MarkVertex> reached;
  for (std::size_t i = 0; i < triangles.size(); i += 3)
    shading.add({triangles[i], triangles[i + 1], triangles[i + 2]}, reached);
  return reached;
}

}  // namespace

std::vector<MarkVertex> Decals::at(const frame::Frame& frame, float before,
                                   const Aftermath& aftermath, int most) {
  std::unordered_map<std::string_view, std::vector<std::shared_ptr<const Mark>>> by_owner;
  int count = 0;
  for (auto next = aftermath.marks().rbegin(); next != aftermath.marks().rend() && count < most;
       ++next) {
    if ((*next)->time > frame.time) continue;
    by_owner[(*next)->owner].push_back(*next);
    ++count;
  }
  auto earlier = std::exchange(cut_, {});
  std::vector<MarkVertex> vertices;
  if (by_owner.empty()) return vertices;

  for (const frame::Body& body : frame.bodies) {
    const auto marks = by_owner.find(aftermath.owner_of(*body.info));
    if (marks == by_owner.end() || body.info->model == nullptr) continue;
    const frame::Pose pose = pose_before(body, before);
    for (const auto& mark : marks->second) {
      const Key key{mark, body.info};
      auto known = earlier.extract(key);
      const std::vector<MarkVertex>& decal =
          known ? cut_.insert(std::move(known)).position->second
                : cut_.emplace(key, cut_decal(*mark, body)).first->second;
      const auto age = static_cast<float>(frame.time - mark->time);
      const float grown =
          mark->kind == Mark::Kind::scorch ? std::min(age / scorching_time, 1.0F) : 1;
      const glm::vec4 look{static_cast<float>(mark->kind), grown, mark->chance};
      for (const MarkVertex& vertex : decal)
        vertices.push_back({pose.to_world(vertex.position), vertex.on_ground, vertex.within, look});
    }
  }
  return vertices;
}

}  // namespace impactlab::render
