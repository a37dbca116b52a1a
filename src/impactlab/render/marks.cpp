#include "impactlab/render/marks.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "impactlab/render/body_buffers.hpp"

namespace impactlab::render {
namespace {

constexpr float scorching_time = 0.06F;  // s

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
    const float share = over_a / (over_a - over_b);
    kept.push_back({glm::mix(a.position, b.position, share), a.on_ground,
                    glm::mix(a.within, b.within, share), a.look});
  }
  polygon = std::move(kept);
}

std::vector<MarkVertex> cut_decal(const Mark& mark, const frame::BodyInfo& info) {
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
  return triangles;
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
                : cut_.emplace(key, cut_decal(*mark, *body.info)).first->second;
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
