#include "impactlab/scene/mesh/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene::mesh {
namespace {

/// What a node's name says about it.
struct Role {
  std::string stem;  ///< The name without the marker.
  bool marked = false;
  bool convex = false;
  bool hidden = false;
};

/// Unreal's prefixes, and Godot's suffixes, which Blender's number of a copy may follow.
Role role_of(const std::string& name) {
  const std::string lower = files::lowercase(name);
  for (const char* prefix : {"ucx_", "ubx_", "usp_", "ucp_"}) {
    if (lower.starts_with(prefix)) return {name.substr(4), true, true, true};
  }
  const std::size_t end = lower.find_last_not_of("0123456789._") + 1;
  for (const std::string_view suffix : {"-col", "-convcol", "-colonly", "-convcolonly"}) {
    if (!lower.substr(0, end).ends_with(suffix)) continue;
    return {name.substr(0, end - suffix.size()) + name.substr(end), true,
            suffix.starts_with("-conv"), suffix.ends_with("only")};
  }
  return {name};
}

/// `Door_01.002` gives `Door_01`, and that gives `Door`. False if there is no number.
bool drop_number(std::string& name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  if (last == std::string::npos || last + 1 == name.size() ||
      (name[last] != '_' && name[last] != '.'))
    return false;
  name.resize(last);
  return true;
}

void give_body_names(std::vector<Object>& objects) {
  std::set<std::string> wished;
  for (Object& object : objects) {
    // A key is read without the spaces and the quotes around it.
    object.name = std::string(files::trimmed(files::valid_utf8(object.name)));
    if (object.name.empty()) object.name = "node";
    for (char& letter : object.name) {
      if (find_bad_name({&letter, 1})) letter = '_';
    }
    if (object.name.front() == '"') object.name.front() = '_';
    wished.insert(object.name);
  }
  std::map<std::string, int> counts;
  for (Object& object : objects) {
    const std::string stem = object.name;
    int& count = counts[stem];
    count += 1;
    if (count == 1) continue;
    while (!wished.insert(object.name = fmt::format("{}_{}", stem, count)).second) count += 1;
  }
}

/// A quarter turn that brings the file's up to Y.
glm::dvec3 upright(glm::dvec3 point, const Fitting& fitting) {
  if (fitting.up == UpAxis::z) point = {point.x, point.z, -point.y};
  if (fitting.up == UpAxis::x) point = {-point.y, point.x, point.z};
  return fitting.upside_down ? glm::dvec3(point.x, -point.y, -point.z) : point;
}

/// Where the artist put it, unless that was left at the file's origin and the mesh is elsewhere.
glm::dvec3 pivot_of(const MeshNode& node) {
  if (const glm::dvec3 origin = node.transform[3]; origin != glm::dvec3(0)) return origin;
  glm::dvec3 low = node.primitives.front().positions.front();
  glm::dvec3 high = low;
  for (const MeshPrimitive& primitive : node.primitives) {
    for (const glm::dvec3& point : primitive.positions) {
      low = glm::min(low, point);
      high = glm::max(high, point);
    }
  }
  const double gap = glm::length(glm::clamp(glm::dvec3(0), low, high));
  return gap > 0.05 * glm::distance(low, high) ? (low + high) / 2.0 : glm::dvec3(0);
}

}  // namespace

std::vector<Object> objects_of(const MeshFile& file) {
  std::vector<Object> objects;
  std::multimap<std::string, std::size_t> plain;
  for (const MeshNode& node : file.nodes) {
    if (role_of(node.name).marked) continue;
    plain.emplace(files::lowercase(node.name), objects.size());
    objects.push_back({node.name, &node});
  }
  for (const MeshNode& node : file.nodes) {
    const Role role = role_of(node.name);
    if (!role.marked) continue;
    // Of several owners with one name, the last that comes before it in the file, or the first.
    const auto find_owner = [&](const std::string& name) -> std::optional<std::size_t> {
      const auto [first, last] = plain.equal_range(files::lowercase(name));
      if (first == last) return std::nullopt;
      const auto later = std::find_if(
          std::next(first), last, [&](auto& entry) { return objects[entry.second].node > &node; });
      return std::prev(later)->second;
    };
    std::string stem = role.stem;
    std::optional<std::size_t> owner = find_owner(stem);
    while (!owner && role.hidden && drop_number(stem)) owner = find_owner(stem);
    if (!owner && role.hidden && !node.parent.empty()) owner = find_owner(node.parent);
    if (!owner) {
      owner = objects.size();
      objects.push_back({role.stem, &node, !role.hidden});
      if (!role.hidden && !role.convex) continue;
    }
    (role.convex ? objects[*owner].convex : objects[*owner].concave).push_back(&node);
  }
  // With one thing to draw, every collision mesh is that thing's.
  if (std::ranges::count(objects, true, &Object::drawn) == 1) {
    std::ranges::stable_partition(objects, &Object::drawn);
    Object& only = objects.front();
    for (const Object& other : std::span(objects).subspan(1)) {
      only.convex.insert(only.convex.end(), other.convex.begin(), other.convex.end());
      only.concave.insert(only.concave.end(), other.concave.begin(), other.concave.end());
    }
    objects.resize(1);
  }
  std::ranges::sort(objects, {}, &Object::node);
  give_body_names(objects);
  return objects;
}

glm::dvec3 Fitting::point(const glm::dvec3& point) const {
  const glm::dvec3 scaled = upright(point, *this) * scale;
  return (in_node ? glm::conjugate(rotation) * (scaled - origin) : scaled) + 0.0;
}

glm::vec3 Fitting::normal(const glm::vec3& normal) const {
  const glm::dvec3 turned = glm::conjugate(rotation) * (upright(normal, *this) / scale);
  return turned == glm::dvec3(0) ? turned : glm::normalize(turned);
}

Fitting Fitting::within(const Object& object, const MeshFile& file) const {
  Fitting fitting = *this;
  fitting.in_node = true;
  fitting.origin = point(pivot_of(*object.node));

  glm::dmat3 axes;
  for (int axis = 0; axis < 3; ++axis) axes[axis] = upright(object.node->transform[axis], *this);
  if (glm::determinant(axes) < 0) axes[0] = -axes[0];
  // The nodes of an FBX file from a Z-up program lie on their backs, whatever its own axes are.
  const auto height = [&](int axis) { return std::abs(glm::normalize(axes[axis]).y); };
  if ((!file.upright_nodes || up != UpAxis::y) && height(2) > std::max(height(0), height(1)))
    axes[1] = axes[2] * glm::sign(axes[2].y);
  const glm::dvec3 y = glm::normalize(axes[1]);
  const glm::dvec3 z = glm::normalize(glm::cross(axes[0], y));
  const glm::dquat turn = glm::normalize(glm::quat_cast(glm::dmat3(glm::cross(y, z), y, z)));
  // A flattened node has no axes, and a turn of under 1e-6 rad is rounding.
  if (std::isfinite(turn.w) && glm::length(glm::dvec3(turn.x, turn.y, turn.z)) > 5e-7)
    fitting.rotation = turn;
  return fitting;
}

}  // namespace impactlab::scene::mesh
