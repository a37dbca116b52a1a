#include "impactlab/fracture/cut/cap.hpp"

#include <glm/vec2.hpp>

#include <algorithm>
#include <map>
#include <tuple>

// A convex opening gets one polygon. Any other is filled with trapezoids, which needs no loops to
// be traced, and so does not mind segments that miss each other by a rounding error.

namespace impactlab::fracture::detail {
namespace {

using Vec2 = glm::dvec2;

struct Mark {
  Vec2 flat;
  Vec3 position;
};

struct RimEdge {
  Mark low;
  Mark high;
  bool falls;  ///< The opening lies on its right, at greater x.

  double share(double y) const {
    return std::clamp((y - low.flat.y) / (high.flat.y - low.flat.y), 0.0, 1.0);
  }
  double x_at(double y) const { return glm::mix(low.flat.x, high.flat.x, share(y)); }
  Vec3 point_at(double y) const { return mix(low.position, high.position, share(y)); }
};

double turn(const Vec2& a, const Vec2& b, const Vec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Andrew's monotone chain, and then without the corners that turn by no more than `flat`.
std::vector<Mark> outline_of(std::vector<Mark> marks, double flat) {
  std::ranges::sort(marks, [](const Mark& a, const Mark& b) {
    return std::tie(a.flat.x, a.flat.y) < std::tie(b.flat.x, b.flat.y);
  });
  std::vector<Mark> hull;
  hull.reserve(marks.size() + 1);
  for (int side = 0; side < 2; ++side) {
    const std::size_t least = hull.size() + 2;
    for (const Mark& mark : marks) {
      while (hull.size() >= least &&
             turn(hull[hull.size() - 2].flat, hull.back().flat, mark.flat) <= 0) {
        hull.pop_back();
      }
      hull.push_back(mark);
    }
    hull.pop_back();
    std::ranges::reverse(marks);
  }
  for (std::size_t i = hull.size(); i-- > 0 && hull.size() > 2;) {
    const std::size_t count = hull.size();
    if (turn(hull[(i + count - 1) % count].flat, hull[i].flat, hull[(i + 1) % count].flat) <= flat)
      hull.erase(hull.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return hull;
}

void add_trapezoids(Solid& solid, std::vector<RimEdge> edges, const Plane& plane,
                    double tolerance) {
  std::vector<double> levels;
  for (const RimEdge& edge : edges)
    levels.insert(levels.end(), {edge.low.flat.y, edge.high.flat.y});
  std::ranges::sort(levels);
  std::ranges::stable_sort(edges, {}, [](const RimEdge& edge) { return edge.low.flat.y; });

  // By its left and right edge, the level at which each unfinished trapezoid began.
  using Unfinished = std::map<std::pair<int, int>, double>;
  Unfinished unfinished;
  const auto finish = [&](double top) {
    for (const auto& [sides, bottom] : unfinished) {
      const RimEdge& left = edges[sides.first];
      const RimEdge& right = edges[sides.second];
      std::vector<Vec3> points{left.point_at(bottom)};
      if (right.x_at(bottom) - left.x_at(bottom) > tolerance)
        points.push_back(right.point_at(bottom));
      if (right.x_at(top) - left.x_at(top) > tolerance) points.push_back(right.point_at(top));
      points.push_back(left.point_at(top));
      if (points.size() >= 3) solid.add_face(points, plane, inner_face);
    }
  };

  std::vector<int> active;
  int next = 0;
  double bottom = levels.front();
  for (const double top : levels) {
    if (top - bottom <= tolerance) continue;
    const double middle = (bottom + top) / 2;
    for (; next < std::ssize(edges) && edges[next].low.flat.y < middle; ++next)
      active.push_back(next);
    std::erase_if(active, [&](int i) { return edges[i].high.flat.y <= middle; });
    std::ranges::stable_sort(active, {}, [&](int i) { return edges[i].x_at(middle); });

    Unfinished going_on;
    int winding = 0;
    int left = 0;
    for (const int i : active) {
      winding += edges[i].falls ? 1 : -1;
      if (edges[i].falls && winding == 1) left = i;
      if (edges[i].falls || winding != 0) continue;
      const auto begun = unfinished.extract({left, i});
      going_on[{left, i}] = begun ? begun.mapped() : bottom;
    }
    finish(bottom);
    unfinished = std::move(going_on);
    bottom = top;
  }
  finish(bottom);
}

}  // namespace

void add_cap(Solid& solid, std::span<const Segment> rim, const Plane& plane) {
  if (rim.size() < 3) return;
  const Vec3 right = perpendicular(plane.normal);
  const Vec3 up = cross(plane.normal, right);
  const auto mark = [&](const Vec3& point) {
    const Vec3 offset = point - rim.front().from;
    return Mark{{dot(offset, right), dot(offset, up)}, point};
  };
  std::vector<Mark> marks;
  marks.reserve(rim.size());
  double size = 0;
  double area = 0;
  for (const Segment& segment : rim) {
    marks.push_back(mark(segment.from));
    size = std::max(size, length(marks.back().flat));
    area += turn({0, 0}, marks.back().flat, mark(segment.to).flat);
  }

  const std::vector<Mark> hull = outline_of(marks, 1e-12 * size * size);
  double hull_area = 0;
  std::vector<Vec3> points;
  points.reserve(hull.size());
  for (std::size_t i = 0; i < hull.size(); ++i) {
    hull_area += turn({0, 0}, hull[i].flat, hull[(i + 1) % hull.size()].flat);
    points.push_back(hull[i].position);
  }
  if (points.size() < 3) return;
  if (solid.convex || std::abs(hull_area - area) < 1e-8 * hull_area) {
    solid.add_face(points, plane, inner_face);
    return;
  }

  std::vector<RimEdge> edges;
  for (const Segment& segment : rim) {
    const Mark from = mark(segment.from);
    const Mark to = mark(segment.to);
    if (from.flat.y < to.flat.y) edges.push_back({from, to, false});
    if (from.flat.y > to.flat.y) edges.push_back({to, from, true});
  }
  add_trapezoids(solid, std::move(edges), plane, 1e-9 * size);
}

}  // namespace impactlab::fracture::detail
