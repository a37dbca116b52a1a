#include "impactlab/robust/collision/patch.hpp"

#include <numbers>

namespace impactlab::robust::detail {
namespace {

constexpr int most_face_corners = 24;
constexpr int disc_corners = 12;
/// A face that is steeper than this cosine meets the other solid in a point.
constexpr double least_alignment = 0.3;

/// The face, edge or point with which a core looks in some direction.
struct Feature {
  std::array<Vec3, 2 * most_face_corners + 2> points;
  int count = 0;
  Vec3 normal;

  void add(const Vec3& point) {
    if (count < std::ssize(points)) points[count++] = point;
  }
};

void find_rod_feature(const Convex& rod, const Vec3& direction, Feature& feature) {
  const double along = dot(direction, rod.axis);
  if (rod.disc_radius == 0 || std::abs(along) < std::numbers::sqrt2 / 2) {
    for (const Vec3& end : rod.vertices) feature.add(end + rod.rim(direction));
    return;
  }
  feature.normal = along > 0 ? rod.axis : -rod.axis;
  const Quat step = turn(feature.normal * (2 * std::numbers::pi / disc_corners));
  Vec3 spoke = perpendicular(rod.axis) * rod.disc_radius;
  for (int i = 0; i < disc_corners; ++i, spoke = step * spoke) {
    feature.add(rod.vertices[along > 0 ? 1 : 0] + spoke);
  }
}

/// `nearest` is the core's point that the feature must hold.
void find_feature(const Convex& convex, const Vec3& direction, const Vec3& nearest,
                  Feature& feature) {
  if (convex.vertices.size() == 2) {
    find_rod_feature(convex, direction, feature);
    return;
  }
  const Convex::Face* best = nullptr;
  double alignment = least_alignment;
  for (const Convex::Face& face : convex.faces) {
    const double cosine = dot(face.normal, direction);
    if (cosine > alignment && dot(face.normal, nearest) >= face.offset - 2 * convex.flatness) {
      alignment = cosine;
      best = &face;
    }
  }
  if (best == nullptr) return;
  feature.normal = best->normal;
  const int stride = 1 + (best->count - 1) / most_face_corners;
  for (int i = 0; i < best->count; i += stride) {
    feature.add(convex.vertices[convex.corners[best->first + i]]);
  }
}

/// Keeps the part of `from` on the side of a plane that `inward` points to.
void cut(const Feature& from, const Vec3& origin, const Vec3& inward, Feature& to) {
  to.count = 0;
  if (from.count == 0) return;
  const Vec3* previous = &from.points[from.count - 1];
  double previous_height = dot(*previous - origin, inward);
  for (int i = 0; i < from.count; ++i) {
    const Vec3& point = from.points[i];
    const double height = dot(point - origin, inward);
    const bool is_edge = from.count > 2 || i == 1;
    if (is_edge && (height < 0) != (previous_height < 0)) {
      to.add(*previous + (point - *previous) * (previous_height / (previous_height - height)));
    }
    if (height >= 0) to.add(point);
    previous = &point;
    previous_height = height;
  }
}

/// Cuts `subject` to the prism over `window`, which is anticlockwise about `axis`, and visits each
/// remaining corner with its height above the window.
template <class Visit>
void clip(Feature& subject, const Feature& window, const Vec3& axis, const Visit& visit) {
  Feature spare;
  Feature* current = &subject;
  Feature* next = &spare;
  for (int i = 0, last = window.count - 1; i < window.count; last = i++) {
    const Vec3 edge = window.points[i] - window.points[last];
    cut(*current, window.points[last], window.count == 2 ? edge : cross(axis, edge), *next);
    std::swap(current, next);
  }
  const Vec3 up = window.count == 2 ? axis : window.normal / dot(window.normal, axis);
  for (int i = 0; i < current->count; ++i) {
    visit(current->points[i], dot(current->points[i] - window.points[0], up));
  }
}

/// Visits the corners of `solid` that are not on its `own` feature but over a face of the other
/// solid, and within `reach` of it. A splinter that rocks lands on these next.
template <class Visit>
void other_corners(const Convex& solid, const Pose& pose, const Feature& own, const Feature& face,
                   const Vec3& axis, double reach, const Visit& visit) {
  constexpr double square_on = 0.999;
  if (face.count < 3 || solid.faces.empty() || dot(face.normal, axis) < square_on) return;
  const Vec3 up = face.normal / dot(face.normal, axis);
  const Vec3 local_up = up * pose.basis;
  const double base = dot(pose.origin - face.points[0], up);
  for (const Vec3& vertex : solid.vertices) {
    const double height = base + dot(vertex, local_up);
    if (height >= reach) continue;
    const Vec3 point = pose(vertex);
    bool counts = std::find(own.points.begin(), own.points.begin() + own.count, point) ==
                  own.points.begin() + own.count;
    for (int i = 0, last = face.count - 1; counts && i < face.count; last = i++) {
      counts = dot(point - face.points[i], cross(axis, face.points[i] - face.points[last])) >= 0;
    }
    if (counts) visit(point, height);
  }
}

bool lie_side_by_side(const Feature& a, const Feature& b, const Vec3& normal) {
  constexpr double greatest_sine = 0.03;
  const Vec3 along_a = a.points[1] - a.points[0];
  const Vec3 along_b = b.points[1] - b.points[0];
  const double limit = square(greatest_sine);
  return square(dot(along_a, normal)) < limit * square(along_a) &&
         square(cross(along_a, along_b)) < limit * square(along_a) * square(along_b);
}

}  // namespace

void add_patch(const Convex& a, const Convex& b, const Pose& b_in_a, const Separation& separation,
               double margin, std::vector<Candidate>& candidates) {
  if (a.vertices.size() == 1 || b.vertices.size() == 1) return;
  Feature on_a;
  Feature on_b;
  find_feature(a, separation.normal, separation.on_a, on_a);
  find_feature(b, -separation.normal * b_in_a.basis, b_in_a.to_local(separation.on_b), on_b);
  for (int i = 0; i < on_b.count; ++i) on_b.points[i] = b_in_a(on_b.points[i]);
  if (on_b.count > 2) on_b.normal = b_in_a.basis * on_b.normal;

  const double reach = margin + a.radius + b.radius;
  const auto add_of_b = [&](const Vec3& point, double height) {
    if (height < reach) candidates.push_back({point, height - a.radius - b.radius, b.radius});
  };
  const auto add_of_a = [&](const Vec3& point, double height) {
    add_of_b(point + separation.normal * height, height);
  };
  other_corners(b, b_in_a, on_b, on_a, separation.normal, reach, add_of_b);
  other_corners(a, {}, on_a, on_b, -separation.normal, reach, add_of_a);
  if (on_a.count < 2 || on_b.count < 2) return;
  if (on_a.count == 2 && on_b.count > 2) {
    clip(on_a, on_b, -separation.normal, add_of_a);
  } else if (on_a.count > 2 || lie_side_by_side(on_a, on_b, separation.normal)) {
    clip(on_b, on_a, separation.normal, add_of_b);
  }
}

void reduce_patch(std::vector<Candidate>& candidates, const Vec3& normal, double tolerance) {
  if (candidates.size() < 2) return;
  std::size_t kept = 0;
  const auto keep_best = [&](double least, const auto& score) {
    std::size_t best = candidates.size();
    double best_value = -infinity;
    for (std::size_t i = kept; i < candidates.size(); ++i) {
      double value = score(candidates[i]);
      if (value <= least) continue;
      // A point that touches matters more than a farther one that may never do so.
      if (kept > 0)
        value /= 1 + std::max(0.0, candidates[i].separation - candidates[0].separation) / tolerance;
      if (value > best_value) {
        best_value = value;
        best = i;
      }
    }
    if (best < candidates.size()) std::swap(candidates[kept++], candidates[best]);
  };

  // The slight slope makes a level patch start from the same outer corner every time.
  constexpr double slope = 1e-3;
  const Vec3 downhill = across({0.8, 0.5, 0.33}, normal) * slope;
  keep_best(-infinity, [&](const Candidate& candidate) {
    return dot(candidate.on_b, downhill) - candidate.separation;
  });
  const Vec3 first = candidates[0].on_b;
  keep_best(tolerance, [&](const Candidate& candidate) {
    return length(across(candidate.on_b - first, normal));
  });
  if (kept == 2) {
    const Vec3 second = candidates[1].on_b;
    const Vec3 side = normalize(cross(normal, second - first));
    keep_best(tolerance, [&](const Candidate& candidate) {
      return std::abs(dot(candidate.on_b - first, side));
    });
    if (kept == 3) {
      const Vec3 third = candidates[2].on_b;
      const Vec3 down = dot(third - first, side) > 0 ? -normal : normal;
      keep_best(tolerance * distance(first, second), [&](const Candidate& candidate) {
        const auto beyond = [&](const Vec3& from, const Vec3& to) {
          return dot(cross(to - from, candidate.on_b - from), down);
        };
        return std::max({beyond(first, second), beyond(second, third), beyond(third, first)});
      });
    }
  }
  candidates.resize(kept);
}

}  // namespace impactlab::robust::detail
