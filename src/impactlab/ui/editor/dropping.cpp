#include "impactlab/ui/editor/dropping.hpp"

#include <set>

#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/ui/picking.hpp"

namespace impactlab::ui {
namespace {

using BodyList = std::vector<const frame::Body*>;

/// About `most` of the corners of the bodies' models that pass the test, spread over all of them.
std::vector<glm::vec3> corners_of(const BodyList& bodies, const auto& counts) {
  constexpr std::size_t most = 600;
  std::vector<glm::vec3> all;
  for (const frame::Body* body : bodies) {
    for (const frame::Vertex& vertex : body->info->model->vertices) {
      if (const glm::vec3 corner = body->pose.to_world(vertex.position); counts(corner))
        all.push_back(corner);
    }
  }
  if (all.size() <= most) return all;
  const auto [lowest, highest] =
      std::ranges::minmax(all, {}, [](const glm::vec3& point) { return point.y; });
  std::vector<glm::vec3> some{lowest, highest};
  for (std::size_t index = 0; index < all.size(); index += all.size() / most)
    some.push_back(all[index]);
  return some;
}

/// The height at which an upright ray first meets one of the bodies.
std::optional<float> height_hit(const BodyList& bodies, const glm::vec3& from, float upwards) {
  float reach = std::numeric_limits<float>::infinity();
  for (const frame::Body* body : bodies) {
    if (const auto hit = pick(*body, {from, {0, upwards, 0}}, reach)) reach = hit->distance;
  }
  return std::isinf(reach) ? std::nullopt : std::optional(from.y + upwards * reach);
}

}  // namespace

std::optional<double> rise_to_surface(const scene::Scene& scene, const frame::Frame& start,
                                      const scene::Items& items) {
  const scene::Extent extent = scene::extent_of(scene, items);
  if (extent.empty()) return std::nullopt;
  const glm::vec3 low(extent.low);
  const glm::vec3 high(extent.high);
  std::set<std::string_view> names;
  for (const scene::Item& item : items) {
    if (item.kind == scene::Item::body) names.insert(item.name);
  }
  const auto is_in_column = [&](const glm::vec3& from, const glm::vec3& to) {
    return from.x <= high.x && to.x >= low.x && from.z <= high.z && to.z >= low.z;
  };
  BodyList falling;
  BodyList others;
  for (const frame::Body& body : start.bodies) {
    if (!body.info->model) continue;
    if (names.contains(body.info->source) || names.contains(scene::whole_of(body.info->source))) {
      falling.push_back(&body);
    } else if (is_in_column(body.low, body.high)) {
      others.push_back(&body);
    }
  }

  // Its corners meet the faces below, and the corners below meet its faces.
  const float middle = (low.y + high.y) / 2 + 1e-3F;
  std::optional<double> rise;
  const auto consider = [&](double needed) { rise = std::max(rise.value_or(needed), needed); };
  std::vector<glm::vec3> corners = corners_of(falling, [](const glm::vec3&) { return true; });
  if (corners.empty()) corners.emplace_back(extent.foot());
  for (const glm::vec3& corner : corners) {
    const glm::vec3 from(corner.x, std::max(middle, corner.y), corner.z);
    if (const auto height = height_hit(others, from, -1); height && *height <= middle)
      consider(*height - corner.y);
  }
  const auto is_below = [&](const glm::vec3& point) {
    return point.y < middle && is_in_column(point, point);
  };
  for (const glm::vec3& corner : corners_of(others, is_below)) {
    if (const auto height = height_hit(falling, {corner.x, low.y - 1, corner.z}, 1))
      consider(corner.y - *height);
  }
  return rise;
}

}  // namespace impactlab::ui
