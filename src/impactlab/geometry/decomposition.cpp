#include "impactlab/geometry/decomposition.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "impactlab/geometry/mass.hpp"

// The surface is cut by planes, always in the piece whose hull holds the most empty space and where
// that shrinks the hulls most. Then neighbours whose common hull adds little are joined again.

namespace impactlab::geometry {
namespace {

using glm::dvec3;
using Points = std::vector<dvec3>;

constexpr double negligible = 0.002;       // of the volume of all hulls
constexpr double least_thickness = 0.004;  // of the mesh's size
constexpr std::size_t sample_size = 400;
constexpr int cuts_per_axis = 7;
constexpr std::size_t face_cuts = 12;
constexpr std::size_t most_corners = 98;

struct Facet {
  std::array<dvec3, 3> corners;
  dvec3 normal;

  dvec3 center() const { return (corners[0] + corners[1] + corners[2]) / 3.0; }
  double area() const {
    return glm::length(glm::cross(corners[1] - corners[0], corners[2] - corners[0])) / 2;
  }
};
using Surface = std::vector<Facet>;

struct Box {
  dvec3 low{std::numeric_limits<double>::infinity()};
  dvec3 high{-std::numeric_limits<double>::infinity()};

  explicit Box(const Points& points) {
    for (const dvec3& point : points) {
      low = glm::min(low, point);
      high = glm::max(high, point);
    }
  }
};

Points corners_of(const Surface& surface) {
  Points points;
  points.reserve(3 * surface.size());
  for (const Facet& facet : surface)
    points.insert(points.end(), facet.corners.begin(), facet.corners.end());
  return points;
}

double volume_of(const Polyhedron& solid) {
  return solid.faces.empty() ? 0 : mesh_mass(triangulate(solid)).volume;
}

/// The farthest points towards the 98 nodes of a grid on their box.
Points extremes(const Points& points) {
  constexpr int reach = 2;
  const Box box(points);
  const dvec3 size = glm::max(box.high - box.low, 1e-6 * glm::distance(box.low, box.high));
  Points found;
  for (int x = -reach; x <= reach; ++x) {
    for (int y = -reach; y <= reach; ++y) {
      for (int z = -reach; z <= reach; ++z) {
        if (std::max({std::abs(x), std::abs(y), std::abs(z)}) < reach) continue;
        const dvec3 way = dvec3(x, y, z) / size;
        const dvec3& best =
            *std::ranges::max_element(points, {}, [&](const dvec3& p) { return glm::dot(p, way); });
        if (std::ranges::find(found, best) == found.end()) found.push_back(best);
      }
    }
  }
  return found;
}

double rough_volume(const Points& points) {
  if (points.empty()) return 0;
  return volume_of(convex_hull(extremes(points)).value_or(Polyhedron{}));
}

/// Even steps through the area, so that no large facet is left out.
Surface sample(const Surface& surface) {
  if (surface.size() <= sample_size) return surface;
  double total = 0;
  for (const Facet& facet : surface) total += facet.area();
  Surface chosen;
  double owed = 0;
  for (const Facet& facet : surface) {
    owed += facet.area() / total * sample_size;
    if (owed < 1) continue;
    chosen.push_back(facet);
    owed -= std::floor(owed);
  }
  return chosen;
}

struct Halves {
  std::array<Surface, 2> sides;  ///< Behind the plane, and in front of it.
  double area_in_plane = 0;
};

Halves cut(const Surface& surface, const Plane& plane, double tolerance) {
  Halves halves;
  for (const Facet& facet : surface) {
    dvec3 heights;
    for (int corner = 0; corner < 3; ++corner) {
      const double height = glm::dot(plane.normal, facet.corners[corner]) - plane.offset;
      heights[corner] = std::abs(height) < tolerance ? 0 : height;
    }
    if (heights == dvec3(0)) {
      // It stays with the solid that it bounds.
      halves.sides[glm::dot(facet.normal, plane.normal) > 0 ? 0 : 1].push_back(facet);
      halves.area_in_plane += facet.area();
      continue;
    }
    for (Surface& side : halves.sides) {
      std::array<dvec3, 4> kept{};
      int count = 0;
      for (int corner = 0; corner < 3; ++corner) {
        const int next = (corner + 1) % 3;
        if (heights[corner] <= 0) kept[count++] = facet.corners[corner];
        if (heights[corner] * heights[next] >= 0) continue;
        kept[count++] = glm::mix(facet.corners[corner], facet.corners[next],
                                 heights[corner] / (heights[corner] - heights[next]));
      }
      for (int last = 2; last < count; ++last)
        side.push_back({{kept[0], kept[last - 1], kept[last]}, facet.normal});
      heights = -heights;
    }
  }
  return halves;
}

struct Chunk {
  Surface surface;
  Polyhedron hull;
  double volume = 0;
  double hollow = 0;  ///< Roughly, the volume between the surface and its hull.
};

class Decomposer {
 public:
  explicit Decomposer(double size) : thickness_(least_thickness * size), tolerance_(1e-6 * size) {}

  Chunk make_piece(Surface surface) const {
    Chunk piece{std::move(surface)};
    Points points = corners_of(piece.surface);
    piece.hull = wrap(points);
    double area = 0;
    for (const Facet& facet : piece.surface) area += facet.area();
    if (volume_of(piece.hull) < area * thickness_ / 8) {
      for (const Facet& facet : piece.surface) {
        for (const dvec3& corner : facet.corners)
          points.push_back(corner - thickness_ * facet.normal);
      }
      piece.hull = wrap(points);
    }
    piece.volume = volume_of(piece.hull);
    piece.hollow = area * mean_gap(sample(piece.surface), piece.hull);
    return piece;
  }

  /// Nothing if no plane has some of the piece on each side.
  std::optional<std::array<Chunk, 2>> divide(const Chunk& piece) const {
    constexpr double for_balance = 0.04;
    constexpr double for_faces = 0.3;
    const Surface few = sample(piece.surface);
    double area = 0;
    for (const Facet& facet : few) area += facet.area();
    std::optional<Plane> best;
    double least = std::numeric_limits<double>::infinity();
    for (const Plane& plane : candidates(piece, few)) {
      const Halves halves = cut(few, plane, tolerance_);
      if (halves.sides[0].empty() || halves.sides[1].empty()) continue;
      const double behind = rough_volume(corners_of(halves.sides[0]));
      const double ahead = rough_volume(corners_of(halves.sides[1]));
      // The first cut through a ring or a cup gains nothing; faces and balance then decide.
      const double cost = (behind + ahead + for_balance * std::abs(behind - ahead)) / piece.volume -
                          for_faces * halves.area_in_plane / area;
      if (cost < least) {
        least = cost;
        best = plane;
      }
    }
    if (!best) return std::nullopt;
    Halves halves = cut(piece.surface, *best, tolerance_);
    return std::array{make_piece(std::move(halves.sides[0])),
                      make_piece(std::move(halves.sides[1]))};
  }

  /// Joins the pair that adds the least volume, while that is negligible or there are too many.
  std::vector<Polyhedron> join(std::vector<Polyhedron> hulls, std::size_t most,
                               double allowance) const {
    std::map<std::pair<std::size_t, std::size_t>, double> costs;
    const auto price = [&](std::size_t index) {
      for (std::size_t other = 0; other < index; ++other) {
        if (!hulls[other].faces.empty())
          costs[{other, index}] = cost_of_joining(hulls[other], hulls[index]);
      }
    };
    for (std::size_t index = 0; index < hulls.size(); ++index) price(index);
    for (std::size_t left = hulls.size(); left > 1; --left) {
      const auto [pair, cost] =
          *std::ranges::min_element(costs, {}, [](const auto& entry) { return entry.second; });
      if (left <= most && cost > allowance) break;
      hulls.push_back(wrap(both(hulls[pair.first], hulls[pair.second])));
      hulls[pair.first] = hulls[pair.second] = {};
      std::erase_if(costs, [&](const auto& entry) {
        return hulls[entry.first.first].faces.empty() || hulls[entry.first.second].faces.empty();
      });
      price(hulls.size() - 1);
    }
    std::erase_if(hulls, [](const Polyhedron& hull) { return hull.faces.empty(); });
    return hulls;
  }

 private:
  static Polyhedron wrap(const Points& points) {
    constexpr std::size_t few = 3000;
    Polyhedron hull =
        convex_hull(points.size() > few ? extremes(points) : points).value_or(Polyhedron{});
    if (hull.vertices.size() <= most_corners) return hull;
    return convex_hull(extremes(hull.vertices)).value_or(hull);
  }

  static Points both(const Polyhedron& a, const Polyhedron& b) {
    Points points = a.vertices;
    points.insert(points.end(), b.vertices.begin(), b.vertices.end());
    return points;
  }

  /// Pieces that are apart are joined last, the nearest first.
  double cost_of_joining(const Polyhedron& a, const Polyhedron& b) const {
    const Box first(a.vertices);
    const Box second(b.vertices);
    const double gap =
        glm::length(glm::max(glm::max(first.low - second.high, second.low - first.high), 0.0));
    if (gap > thickness_) return 1e30 * gap;
    return volume_of(convex_hull(both(a, b)).value_or(Polyhedron{})) - volume_of(a) - volume_of(b);
  }

  /// How far the facets look outwards before they meet the hull, weighted by area.
  static double mean_gap(const Surface& surface, const Polyhedron& hull) {
    const TriangleMesh skin = triangulate(hull);
    std::vector<Plane> planes;
    for (const glm::ivec3& triangle : skin.triangles) {
      const dvec3& a = skin.vertices[triangle.x];
      const dvec3 normal = glm::cross(skin.vertices[triangle.y] - a, skin.vertices[triangle.z] - a);
      if (!(glm::length(normal) > 0)) continue;
      // A sliver's normal is mostly rounding, so its plane is pushed out until it touches the hull.
      Plane& plane = planes.emplace_back(
          Plane{glm::normalize(normal), -std::numeric_limits<double>::infinity()});
      for (const dvec3& vertex : hull.vertices)
        plane.offset = std::max(plane.offset, glm::dot(plane.normal, vertex));
    }
    double sum = 0;
    double area = 0;
    for (const Facet& facet : surface) {
      double gap = std::numeric_limits<double>::infinity();
      for (const Plane& plane : planes) {
        const double slant = glm::dot(plane.normal, facet.normal);
        if (slant > 1e-3)
          gap = std::min(gap, (plane.offset - glm::dot(plane.normal, facet.center())) / slant);
      }
      sum += std::isfinite(gap) ? facet.area() * std::max(gap, 0.0) : 0;
      area += facet.area();
    }
    return area > 0 ? sum / area : 0;
  }

  /// Even cuts across each axis, and the planes of the largest faces that lie within the hull.
  std::vector<Plane> candidates(const Chunk& piece, Surface few) const {
    std::vector<Plane> planes;
    std::ranges::stable_sort(few, std::greater{}, &Facet::area);
    for (const Facet& facet : few) {
      const Plane plane{facet.normal, glm::dot(facet.normal, facet.center())};
      const auto is_same = [&](const Plane& other) {
        return glm::dot(other.normal, plane.normal) > 0.999 &&
               std::abs(other.offset - plane.offset) < thickness_;
      };
      const auto is_ahead = [&](const dvec3& point) {
        return glm::dot(plane.normal, point) > plane.offset + thickness_;
      };
      if (std::ranges::any_of(piece.hull.vertices, is_ahead) &&
          std::ranges::none_of(planes, is_same))
        planes.push_back(plane);
      if (planes.size() == face_cuts) break;
    }
    const Box box(piece.hull.vertices);
    for (int axis = 0; axis < 3; ++axis) {
      dvec3 normal{0};
      normal[axis] = 1;
      for (int place = 1; place <= cuts_per_axis; ++place) {
        planes.push_back(
            {normal, glm::mix(box.low[axis], box.high[axis], place / (cuts_per_axis + 1.0))});
      }
    }
    return planes;
  }

  double thickness_;
  double tolerance_;
};

/// With the normals outwards, whichever way the mesh is wound.
Surface surface_of(const TriangleMesh& mesh) {
  const Box box(mesh.vertices);
  Surface surface;
  double volume = 0;
  for (const glm::ivec3& triangle : mesh.triangles) {
    const std::array corners{mesh.vertices[triangle.x], mesh.vertices[triangle.y],
                             mesh.vertices[triangle.z]};
    const dvec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (!(glm::length(normal) > 0)) continue;
    volume += glm::dot(normal, corners[0] - (box.low + box.high) / 2.0);
    surface.push_back({corners, glm::normalize(normal)});
  }
  if (volume < 0) {
    for (Facet& facet : surface) facet.normal = -facet.normal;
  }
  return surface;
}

}  // namespace

std::vector<Polyhedron> convex_pieces(const TriangleMesh& mesh, int most_pieces) {
  Surface surface = surface_of(mesh);
  if (surface.empty()) return {};
  const Box box(mesh.vertices);
  const Decomposer decomposer(glm::distance(box.low, box.high));
  const auto most = static_cast<std::size_t>(std::max(most_pieces, 1));

  std::vector<Chunk> pieces;
  pieces.push_back(decomposer.make_piece(std::move(surface)));
  double allowance = 0;
  // Greedy cuts are not the best ones, so make more than are wanted and let the joining choose.
  for (std::size_t tries = 0; tries < 2 * most; ++tries) {
    allowance = 0;
    for (const Chunk& piece : pieces) allowance += negligible * piece.volume;
    Chunk& worst = *std::ranges::max_element(pieces, {}, &Chunk::hollow);
    if (worst.hollow <= 4 * allowance) break;
    if (auto halves = decomposer.divide(worst)) {
      worst = std::move((*halves)[0]);
      pieces.push_back(std::move((*halves)[1]));
    } else {
      worst.hollow = 0;
    }
  }

  std::vector<Polyhedron> hulls;
  for (Chunk& piece : pieces) {
    if (!piece.hull.faces.empty()) hulls.push_back(std::move(piece.hull));
  }
  return decomposer.join(std::move(hulls), most, allowance);
}

}  // namespace impactlab::geometry
