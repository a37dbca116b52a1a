#include "impactlab/scene/editing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "impactlab/files/errors.hpp"
#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

using glm::dvec3;

/// To the millimetre, so that a saved file has short numbers.
dvec3 tidy(const dvec3& point) {
  return glm::round(point * 1000.0) / 1000.0 + 0.0;
}

struct Bounds {
  dvec3 low{std::numeric_limits<double>::infinity()};
  dvec3 high{-std::numeric_limits<double>::infinity()};

  void add(const Shape& shape, const glm::dquat& rotation, const dvec3& position) {
    constexpr int segments = 16;
    if (shape.kind == ShapeKind::compound) {
      for (const auto& [part, place] : shape.parts)
        add(part, rotation * place.quaternion(), position + rotation * place.position);
      return;
    }
    const std::vector<dvec3> points =
        shape.kind == ShapeKind::mesh
            ? shape.vertices
            : polyhedron(shape, segments).value_or(geometry::Polyhedron{}).vertices;
    for (const dvec3& point : points) {
      low = glm::min(low, position + rotation * point);
      high = glm::max(high, position + rotation * point);
    }
  }
};

/// Around the body's `position`.
Bounds bounds_of(const Body& body) {
  Bounds bounds;
  bounds.add(body.shape, body.placement.quaternion(), dvec3(0));
  return bounds;
}

std::vector<Body>::iterator find(Scene& scene, std::string_view name) {
  const auto found = std::ranges::find(scene.bodies, name.substr(0, name.find('/')), &Body::name);
  if (found == scene.bodies.end())
    throw files::InputError(fmt::format("there is no body '{}'", name));
  return found;
}

std::vector<dvec3> rock(double size, std::string_view name) {
  constexpr int corners = 16;
  geometry::Random random(1, name);
  std::vector<dvec3> points(corners);
  for (dvec3& point : points) point = tidy(random.direction() * dvec3(0.6, 0.45, 0.5) * size);
  return points;
}

}  // namespace

std::string unused_name(const Scene& scene, std::string_view wish) {
  std::string stem(wish.empty() ? "body" : wish);
  for (char& letter : stem) {
    if (find_bad_name({&letter, 1})) letter = '_';
  }
  std::unordered_set<std::string_view> taken;
  for (const Body& body : scene.bodies) taken.insert(body.name);
  if (!taken.contains(stem)) return stem;
  const std::size_t last = stem.find_last_not_of("0123456789");
  if (last > 0 && last < stem.size() - 1 && stem[last] == '_') stem.resize(last);
  for (int number = 2;; ++number) {
    if (std::string name = fmt::format("{}_{}", stem, number); !taken.contains(name)) return name;
  }
}

dvec3 foot_of(const Body& body) {
  const auto [low, high] = bounds_of(body);
  return body.placement.position + dvec3((low.x + high.x) / 2, low.y, (low.z + high.z) / 2);
}

void stand_on(Body& body, const dvec3& floor) {
  body.placement.position = tidy(body.placement.position + floor - foot_of(body));
}

Scene with_new_body(Scene scene, ShapeKind kind, double size, const dvec3& floor) {
  constexpr std::array names{"sphere", "box", "capsule", "cylinder", "rock"};
  Body body{.name = unused_name(scene, names.at(static_cast<std::size_t>(kind))),
            .shape = {.kind = kind}};
  Shape& shape = body.shape;
  if (kind == ShapeKind::box) {
    shape.size = dvec3(size);
  } else if (kind == ShapeKind::hull) {
    shape.points = rock(size, body.name);
  } else {
    shape.radius = size / (kind == ShapeKind::capsule ? 4 : 2);
    if (kind != ShapeKind::sphere) shape.height = kind == ShapeKind::capsule ? size / 2 : size;
  }
  stand_on(body, floor);
  scene.bodies.push_back(std::move(body));
  return with(std::move(scene), {});
}

Scene with_new_mesh(Scene scene, const std::filesystem::path& file, const dvec3& floor) {
  Body added{.name = unused_name(scene, file.stem().string()),
             .type = BodyType::fixed,
             .shape = {.kind = ShapeKind::mesh}};
  added.shape.source.file = file.lexically_normal().string();
  scene.bodies.push_back(std::move(added));
  scene = with(std::move(scene), {});
  Body& body = scene.bodies.back();
  if (geometry::convex_hull(body.shape.vertices)) body.type = BodyType::dynamic;
  stand_on(body, floor);
  return scene;
}

Scene with_duplicate(Scene scene, std::string_view name) {
  constexpr double spacing = 1.2;
  Body copy = *find(scene, name);
  copy.name = unused_name(scene, copy.name);
  copy.placed = true;
  const auto [low, high] = bounds_of(copy);
  double reach = 0;
  for (const Instance& each : instances(scene, copy))
    reach = std::max(reach, std::abs(each.position.x - copy.placement.position.x));
  const dvec3 offset(spacing * (high.x - low.x) + 2 * reach, 0, 0);
  copy.placement.position = tidy(copy.placement.position + offset);
  if (copy.pivot) copy.pivot = tidy(*copy.pivot + offset);
  scene.bodies.push_back(std::move(copy));
  return with(std::move(scene), {});
}

Scene without_body(Scene scene, std::string_view name) {
  Scene erased = scene;
  erased.bodies.erase(find(erased, name));
  if (!find_problem(erased)) return erased;
  find(scene, name)->placed = false;
  return with(std::move(scene), {});
}

dvec3 to_degrees(const glm::dquat& orientation) {
  const glm::dmat3 axes = glm::mat3_cast(orientation);
  const double level = std::hypot(axes[0].x, axes[0].y);
  const double about_y = std::atan2(-axes[0].z, level);
  // A quarter turn about Y lines X up with Z, and one angle then does for both.
  if (level < 1e-7) return glm::degrees(dvec3(std::atan2(-axes[2].y, axes[1].y), about_y, 0));
  const dvec3 angles = glm::degrees(
      dvec3(std::atan2(axes[1].z, axes[2].z), about_y, std::atan2(axes[0].y, axes[0].x)));
  // The other solution reads better for a body that is only turned far about Y.
  const auto opposite = [](double angle) { return angle > 0 ? angle - 180 : angle + 180; };
  if (std::abs(angles.x) + std::abs(angles.z) <= 180) return angles;
  return {opposite(angles.x), -opposite(angles.y), opposite(angles.z)};
}

}  // namespace impactlab::scene
