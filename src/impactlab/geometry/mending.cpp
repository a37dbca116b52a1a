#include "impactlab/geometry/mending.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vector_relational.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "impactlab/geometry/disjoint_sets.hpp"
#include "impactlab/geometry/welding.hpp"

namespace impactlab::geometry {
namespace {

/// The vertices around a hole, anticlockwise from outside its cap.
using Rim = std::vector<int>;

/// Splits each triangle that has a loose vertex on an open edge.
void join_t_junctions(TriangleMesh& mesh, std::span<const OpenEdge> edges) {
  const auto height = [&](int i) { return glm::dot(mesh.vertices[i], {0.53, 0.31, 0.78}); };
  std::vector<int> loose(edges.size());
  std::ranges::transform(edges, loose.begin(), &OpenEdge::first);
  std::ranges::sort(loose, {}, [&](int i) { return std::pair(height(i), i); });
  loose.erase(std::unique(loose.begin(), loose.end()), loose.end());

  std::map<OpenEdge, std::map<double, int>> stops;
  for (const auto& [from, to] : edges) {
    const glm::dvec3 way = mesh.vertices[to] - mesh.vertices[from];
    const double tolerance = 1e-5 * glm::length(way);
    const double top = std::max(height(from), height(to)) + tolerance;
    for (auto next = std::ranges::lower_bound(loose, std::min(height(from), height(to)) - tolerance,
                                              {}, height);
         next != loose.end() && height(*next) <= top; ++next) {
      const glm::dvec3 offset = mesh.vertices[*next] - mesh.vertices[from];
      const double along = glm::dot(offset, way) / glm::dot(way, way);
      if (*next != to && along > 0 && along < 1 && glm::distance(offset, way * along) < tolerance)
        stops[{from, to}][along] = *next;
    }
  }
  for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
    for (int corner = 0; corner < 3; ++corner) {
      const int end = (corner + 1) % 3;
      const auto found = stops.extract({mesh.triangles[index][corner], mesh.triangles[index][end]});
      if (!found) continue;
      for (const auto& [along, stop] : found.mapped()) {
        mesh.triangles.push_back(mesh.triangles[index]);
        mesh.triangles.back()[end] = mesh.triangles[index][corner] = stop;
      }
    }
  }
}

/// As many edges leave each vertex as arrive, so every walk comes back to where it has been.
std::vector<Rim> rims_of(std::span<const OpenEdge> edges) {
  std::multimap<int, int> ways;
  for (const auto& [from, to] : edges) ways.emplace(to, from);
  std::vector<Rim> rims;
  for (Rim path; !ways.empty();) {
    if (path.size() < 2) path = {ways.begin()->first};
    const int next = ways.extract(ways.lower_bound(path.back())).mapped();
    const auto met = std::ranges::find(path, next);
    if (met == path.end()) {
      path.push_back(next);
      continue;
    }
    rims.emplace_back(met, path.end());
    path.erase(met + 1, path.end());
  }
  return rims;
}

glm::dvec3 area_within(const TriangleMesh& mesh, std::span<const int> corners) {
  glm::dvec3 sum{0};
  const glm::dvec3& origin = mesh.vertices[corners[0]];
  for (std::size_t i = 2; i < corners.size(); ++i)
    sum += glm::cross(mesh.vertices[corners[i - 1]] - origin, mesh.vertices[corners[i]] - origin);
  return sum / 2.0;
}

struct Bounds {
  glm::dvec3 low{HUGE_VAL};
  glm::dvec3 high{-HUGE_VAL};

  void add(const TriangleMesh& mesh, std::span<const int> corners) {
    for (const int corner : corners) {
      low = glm::min(low, mesh.vertices[corner]);
      high = glm::max(high, mesh.vertices[corner]);
    }
  }
  bool holds(const Bounds& other) const {
    const double slack = 1e-5 * glm::distance(low, high);
    return glm::all(glm::lessThanEqual(low - slack, other.low)) &&
           glm::all(glm::lessThanEqual(other.high, high + slack));
  }
};

/// The back of a frame is a ring. Its inner rim becomes a detour of the outer one.
void join_rings(const TriangleMesh& mesh, std::vector<Rim>& rims, DisjointSets& shells) {
  std::ranges::stable_sort(rims, {},
                           [&](const Rim& rim) { return glm::length(area_within(mesh, rim)); });
  std::map<int, std::vector<Rim*>> of_shell;
  for (Rim& rim : rims) of_shell[shells.find(rim[0])].push_back(&rim);
  for (const auto& [shell, list] : of_shell) {
    std::vector<Bounds> boxes(list.size());
    for (std::size_t i = 0; i < list.size(); ++i) boxes[i].add(mesh, *list[i]);
    for (std::size_t i = 0; i < list.size(); ++i) {
      Rim& inner = *list[i];
      for (std::size_t j = i + 1; j < list.size() && !inner.empty(); ++j) {
        Rim& outer = *list[j];
        if (!boxes[j].holds(boxes[i]) ||
            glm::dot(area_within(mesh, inner), area_within(mesh, outer)) >= 0)
          continue;
        const auto gap = [&](int a, int b) {
          return glm::distance(mesh.vertices[a], mesh.vertices[b]);
        };
        const auto nearest_to = [&](Rim& rim, int point) {
          return std::ranges::min_element(rim, {}, [&](int own) { return gap(own, point); });
        };
        const auto gate = nearest_to(outer, inner[0]);
        std::ranges::rotate(inner, nearest_to(inner, *gate));
        inner.insert(inner.end(), {inner[0], *gate});
        outer.insert(gate + 1, inner.begin(), inner.end());
        inner.clear();
      }
    }
  }
  std::erase_if(rims, [](const Rim& rim) { return rim.empty(); });
}

/// By clipping ears. A rim that is too twisted to have one loses any corner, and is still closed.
void cap_rim(TriangleMesh& mesh, Rim rim) {
  const glm::dvec3 normal = area_within(mesh, rim);
  const auto turn = [&](int a, int b, int c) {
    return glm::dot(area_within(mesh, std::array{a, b, c}), normal);
  };
  const double flat = 1e-9 * glm::dot(normal, normal);
  std::size_t misses = 0;
  for (std::size_t at = 0; rim.size() > 2; at = (at + 1) % rim.size()) {
    const int a = rim[(at + rim.size() - 1) % rim.size()];
    const int b = rim[at];
    const int c = rim[(at + 1) % rim.size()];
    const auto is_within = [&](int other) {
      return other != a && other != b && other != c && turn(a, b, other) >= -flat &&
             turn(b, c, other) >= -flat && turn(c, a, other) >= -flat;
    };
    if (misses < rim.size() && (turn(a, b, c) <= flat || std::ranges::any_of(rim, is_within))) {
      ++misses;
      continue;
    }
    mesh.triangles.emplace_back(a, b, c);
    rim.erase(rim.begin() + static_cast<std::ptrdiff_t>(at));
    if (misses <= rim.size()) misses = 0;
  }
}

struct Shell {
  Bounds box;
  double area = 0;
  double cap_area = 0;
  double volume = 0;
  bool is_inside_out = false;
};

std::map<int, Shell> survey_shells(const MendedMesh& mended, DisjointSets& sets) {
  const TriangleMesh& mesh = mended.mesh;
  std::map<int, Shell> shells;
  for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
    const glm::ivec3& triangle = mesh.triangles[index];
    const std::array corners{triangle.x, triangle.y, triangle.z};
    const auto root = sets.find(triangle.x);
    const glm::dvec3 area = area_within(mesh, corners);
    Shell& shell = shells[root];
    shell.box.add(mesh, corners);
    (index < mended.first_cap ? shell.area : shell.cap_area) += glm::length(area);
    shell.volume += glm::dot(area, mesh.vertices[triangle.x] - mesh.vertices[root]) / 3;
  }
  const auto size = [](const auto& entry) { return std::abs(entry.second.volume); };
  const double largest = std::ranges::max_element(shells, {}, size)->second.volume;
  for (auto& entry : shells) {
    Shell& shell = entry.second;
    const auto surrounds = [&](const auto& other) {
      return other.second.volume * largest > 0 && other.second.box.holds(shell.box);
    };
    shell.is_inside_out = shell.volume * largest < -1e-9 * largest * largest &&
                          std::ranges::none_of(shells, surrounds);
  }
  return shells;
}

}  // namespace

MendedMesh mend(const TriangleMesh& original) {
  if (original.triangles.empty()) return {original};
  MendedMesh mended{original};
  TriangleMesh& mesh = mended.mesh;
  weld(mesh);
  const std::vector<OpenEdge> open = open_edges(mesh);
  join_t_junctions(mesh, open);
  mended.first_cap = mesh.triangles.size();

  DisjointSets sets(mesh.vertices.size());
  for (const glm::ivec3& triangle : mesh.triangles) {
    sets.join(triangle.x, triangle.y);
    sets.join(triangle.x, triangle.z);
  }
  if (!open.empty()) {
    std::vector<Rim> rims = rims_of(open_edges(mesh));
    join_rings(mesh, rims, sets);
    mended.holes = static_cast<int>(rims.size());
    for (Rim& rim : rims) cap_rim(mesh, std::move(rim));
  }

  const std::map<int, Shell> shells = survey_shells(mended, sets);
  const Shell& widest =
      std::ranges::max_element(shells, {}, [](auto& entry) { return entry.second.area; })->second;
  if (widest.cap_area > 0) mended.openness = widest.cap_area / (widest.area + widest.cap_area);
  bool changed = !open.empty();
  for (glm::ivec3& triangle : mesh.triangles) {
    if (!shells.at(sets.find(triangle.x)).is_inside_out) continue;
    std::swap(triangle.y, triangle.z);
    changed = true;
  }
  const auto backs = std::ranges::stable_partition(
      std::span(mesh.triangles).subspan(mended.first_cap), [&](const glm::ivec3& triangle) {
        const Shell& shell = shells.at(sets.find(triangle.x));
        return std::abs(shell.volume) > 1e-5 * shell.area * std::sqrt(shell.area);
      });
  mended.first_back = mesh.triangles.size() - backs.size();
  if (!changed) mesh = original;
  return mended;
}

}  // namespace impactlab::geometry
