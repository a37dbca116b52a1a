#include "impactlab/sim/painter.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace impactlab::sim {
namespace {

constexpr std::size_t leaf_size = 4;

/// Faces are cut no finer than this share of the body's area, however dense its mesh is.
constexpr double finest_share = 1.0 / 10'000;
/// Where no triangle lies under a face, it is halved down to this share.
constexpr double coarse_share = 1.0 / 300;
constexpr int deepest_cut = 40;

using Corners = std::array<glm::dvec3, 3>;

/// The weights of the corners at the foot of a point on their plane.
glm::dvec3 weights_at(const Corners& corners, const glm::dvec3& point) {
  const glm::dvec3 area = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
  const auto share = [&](int from, int to) {
    return glm::dot(glm::cross(corners[to] - corners[from], point - corners[from]), area);
  };
  return glm::dvec3(share(1, 2), share(2, 0), share(0, 1)) / glm::dot(area, area);
}

bool is_inside(const glm::dvec3& weights) {
  return std::min({weights.x, weights.y, weights.z}) >= 0;
}

glm::dvec3 nearest_point(const Corners& corners, const glm::dvec3& point) {
  if (const glm::dvec3 weights = weights_at(corners, point); is_inside(weights))
    return corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z;
  glm::dvec3 best = corners[0];
  for (std::size_t side = 0; side < 3; ++side) {
    const glm::dvec3 edge = corners[(side + 1) % 3] - corners[side];
    const double along = glm::dot(point - corners[side], edge) / glm::dot(edge, edge);
    const glm::dvec3 candidate = corners[side] + edge * std::clamp(along, 0.0, 1.0);
    if (glm::distance(candidate, point) < glm::distance(best, point)) best = candidate;
  }
  return best;
}

/// A corner of a face, in the frames of the piece and of the whole.
struct Spot {
  glm::dvec3 own;
  glm::dvec3 whole;
};
using Facet = std::vector<Spot>;

/// Leaves in `facet` what is behind the plane, and returns the rest.
Facet cut_off(Facet& facet, const glm::dvec3& point, const glm::dvec3& normal, double slack) {
  const auto height = [&](const Spot& spot) {
    const double exact = glm::dot(spot.whole - point, normal);
    return std::abs(exact) < slack ? 0 : exact;
  };
  if (std::ranges::all_of(facet, [&](const Spot& spot) { return height(spot) <= 0; })) return {};
  if (std::ranges::all_of(facet, [&](const Spot& spot) { return height(spot) >= 0; }))
    return std::exchange(facet, {});
  Facet behind;
  Facet ahead;
  for (std::size_t index = 0; index < facet.size(); ++index) {
    const Spot& from = facet[index];
    const Spot& to = facet[(index + 1) % facet.size()];
    if (height(from) <= 0) behind.push_back(from);
    if (height(from) >= 0) ahead.push_back(from);
    if (height(from) * height(to) >= 0) continue;
    const double share = height(from) / (height(from) - height(to));
    behind.push_back({glm::mix(from.own, to.own, share), glm::mix(from.whole, to.whole, share)});
    ahead.push_back(behind.back());
  }
  facet = std::move(behind);
  return ahead;
}

}  // namespace

Paint paint_at(const frame::Model& model, std::uint32_t first_index, const glm::dvec3& point,
               bool clamped) {
  const auto indices = std::span(model.indices).subspan(first_index, 3);
  const Corners corners{model.vertices[indices[0]].position, model.vertices[indices[1]].position,
                        model.vertices[indices[2]].position};
  const glm::vec3 weights = weights_at(corners, clamped ? nearest_point(corners, point) : point);
  Paint paint;
  for (int corner = 0; corner < 3; ++corner) {
    paint.normal += model.vertices[indices[corner]].normal * weights[corner];
    if (!model.uvs.empty()) paint.uv += model.uvs[indices[corner]] * weights[corner];
    if (!model.colors.empty()) paint.color += model.colors[indices[corner]] * weights[corner];
  }
  paint.color = glm::clamp(paint.color, 0.0F, 1.0F);
  return paint;
}

/// One piece while it is being painted.
class Painter::Canvas {
 public:
  Canvas(const Painter& painter, const frame::Model& piece, const frame::Pose& place)
      : painter_(painter),
        whole_(*painter.whole_),
        piece_(piece),
        place_(place),
        slack_(2e-6 * (glm::length(whole_.low) + glm::length(whole_.high))),
        kept_(piece.vertices.size(), unplaced),
        model_{.outline = piece.outline, .low = piece.low, .high = piece.high} {}

  frame::Model paint() && {
    for (std::size_t first = 0; first < piece_.indices.size(); first += 3) {
      const auto indices = std::span(piece_.indices).subspan(first, 3);
      if (piece_.vertices[indices[0]].fractured) {
        for (const std::uint32_t index : indices) keep_inner(index);
        continue;
      }
      Facet facet(3);
      std::ranges::transform(indices, facet.begin(), [&](std::uint32_t index) {
        const glm::vec3& position = piece_.vertices[index].position;
        return Spot{position, place_.to_world(position)};
      });
      face_normal_ = piece_.vertices[indices[0]].normal;
      cover(std::move(facet), 0);
    }
    for (const auto& [section, indices] : runs_) {
      model_.sections.push_back(
          {static_cast<std::uint32_t>(model_.indices.size()),
           static_cast<std::uint32_t>(indices.size()),
           section < whole_.sections.size() ? whole_.sections[section].material : nullptr});
      model_.indices.insert(model_.indices.end(), indices.begin(), indices.end());
    }
    return std::move(model_);
  }

 private:
  static constexpr std::uint32_t unplaced = ~0U;

  std::uint32_t add_vertex(const frame::Vertex& vertex, const glm::vec2& uv,
                           const glm::vec4& color) {
    model_.vertices.push_back(vertex);
    if (!whole_.uvs.empty()) model_.uvs.push_back(uv);
    if (!whole_.colors.empty()) model_.colors.push_back(color);
    return static_cast<std::uint32_t>(model_.vertices.size()) - 1;
  }

  void keep_inner(std::uint32_t index) {
    if (kept_[index] == unplaced)
      kept_[index] = add_vertex(piece_.vertices[index], {}, glm::vec4(1));
    runs_[whole_.sections.size()].push_back(kept_[index]);
  }

  void cover(Facet facet, int depth) {
    if (facet.size() < 3) return;
    glm::dvec3 middle{0};
    for (const Spot& spot : facet) middle += spot.whole / static_cast<double>(facet.size());
    const auto from_middle = [&](const Spot& spot) { return glm::distance(spot.whole, middle); };
    const Spot farthest = std::ranges::max(facet, {}, from_middle);
    const double share = from_middle(farthest) * from_middle(farthest) / painter_.area_;

    Nearest nearest;
    painter_.search(0, middle, place_.orientation * face_normal_, nearest);
    if (nearest.triangle == nullptr) painter_.search(0, middle, glm::dvec3(0), nearest);
    const Triangle& source = *nearest.triangle;
    const bool is_over = is_inside(weights_at(source.corners, middle));
    if (share < finest_share || depth == deepest_cut) return fill(facet, source, !is_over);

    Facet inside = facet;
    std::array<Facet, 3> beyond;
    for (std::size_t side = 0; side < 3; ++side) {
      const glm::dvec3 edge = source.corners[(side + 1) % 3] - source.corners[side];
      beyond[side] = cut_off(inside, source.corners[side],
                             glm::normalize(glm::cross(edge, source.normal)), slack_);
    }
    if (!inside.empty()) {
      fill(inside, source, false);
      for (Facet& rest : beyond) cover(std::move(rest), depth + 1);
    } else if (share < coarse_share) {
      fill(facet, source, true);
    } else {
      cover(cut_off(facet, middle, glm::normalize(farthest.whole - middle), slack_), depth + 1);
      cover(std::move(facet), depth + 1);
    }
  }

  void fill(const Facet& facet, const Triangle& source, bool clamped) {
    const auto first = static_cast<std::uint32_t>(model_.vertices.size());
    for (const Spot& spot : facet) {
      const Paint paint = paint_at(whole_, source.first_index, spot.whole, clamped);
      const glm::vec3 normal = glm::normalize(glm::conjugate(place_.orientation) * paint.normal);
      add_vertex({spot.own, glm::dot(normal, face_normal_) > 0.5F ? normal : face_normal_},
                 paint.uv, paint.color);
    }
    std::vector<std::uint32_t>& run = runs_[source.section];
    for (std::uint32_t corner = 2; corner < facet.size(); ++corner)
      run.insert(run.end(), {first, first + corner - 1, first + corner});
  }

  const Painter& painter_;
  const frame::Model& whole_;
  const frame::Model& piece_;
  frame::Pose place_;
  double slack_;  ///< What rounding may have moved a vertex by, m.
  std::vector<std::uint32_t> kept_;
  frame::Model model_;
  glm::vec3 face_normal_{0};
  /// The indices for each section of the whole, and after those for the inner faces.
  std::map<std::size_t, std::vector<std::uint32_t>> runs_;
};

Painter::Painter(std::shared_ptr<const frame::Model> whole) : whole_(std::move(whole)) {
  for (std::size_t section = 0; section < whole_->sections.size(); ++section) {
    const frame::Section& run = whole_->sections[section];
    for (std::uint32_t at = run.first_index; at < run.first_index + run.index_count; at += 3) {
      Corners corners;
      for (std::uint32_t corner = 0; corner < 3; ++corner)
        corners[corner] = whole_->vertices[whole_->indices[at + corner]].position;
      const glm::dvec3 area = glm::cross(corners[1] - corners[0], corners[2] - corners[0]) / 2.0;
      if (glm::length(area) == 0) continue;
      area_ += glm::length(area);
      triangles_.push_back({corners, glm::normalize(area), at, section});
    }
  }
  if (!triangles_.empty()) build_tree(0, 0, triangles_.size());
}

void Painter::build_tree(std::size_t branch, std::size_t first, std::size_t count) {
  const auto range = std::span(triangles_).subspan(first, count);
  Branch box{range[0].corners[0], range[0].corners[0], first, count};
  for (const Triangle& triangle : range) {
    for (const glm::dvec3& corner : triangle.corners) {
      box.low = glm::min(box.low, corner);
      box.high = glm::max(box.high, corner);
    }
  }
  tree_.resize(std::max(tree_.size(), branch + 1));
  tree_[branch] = box;
  if (count <= leaf_size) return;
  const glm::dvec3 size = box.high - box.low;
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  std::ranges::nth_element(range, range.begin() + std::ssize(range) / 2, {}, [axis](auto& each) {
    return each.corners[0][axis] + each.corners[1][axis] + each.corners[2][axis];
  });
  build_tree(2 * branch + 1, first, count / 2);
  build_tree(2 * branch + 2, first + count / 2, count - count / 2);
}

void Painter::search(std::size_t branch, const glm::dvec3& point, const glm::dvec3& normal,
                     Nearest& nearest) const {
  if (const Branch& leaf = tree_[branch]; leaf.count <= leaf_size) {
    for (const Triangle& triangle : std::span(triangles_).subspan(leaf.first, leaf.count)) {
      if (glm::dot(triangle.normal, normal) < 0.3 * glm::length(normal)) continue;
      const double distance = glm::distance(point, nearest_point(triangle.corners, point));
      if (distance < nearest.distance) nearest = {&triangle, distance};
    }
    return;
  }
  const auto gap = [&](std::size_t half) {
    return glm::distance(point, glm::clamp(point, tree_[half].low, tree_[half].high));
  };
  std::array halves{2 * branch + 1, 2 * branch + 2};
  if (gap(halves[1]) < gap(halves[0])) std::swap(halves[0], halves[1]);
  for (const std::size_t half : halves) {
    if (gap(half) < nearest.distance) search(half, point, normal, nearest);
  }
}

const Painter::Triangle* Painter::triangle_at(const glm::dvec3& point,
                                              const glm::dvec3& normal) const {
  if (triangles_.empty()) return nullptr;
  Nearest any;
  search(0, point, glm::dvec3(0), any);
  Nearest facing{any.triangle, any.distance + 1e-5 * std::sqrt(area_)};
  if (glm::dot(any.triangle->normal, normal) <= 0) search(0, point, normal, facing);
  return facing.triangle;
}

std::shared_ptr<const frame::Model> Painter::paint(std::shared_ptr<const frame::Model> piece,
                                                   const frame::Pose& place) const {
  if (triangles_.empty()) return piece;
  return std::make_shared<const frame::Model>(Canvas(*this, *piece, place).paint());
}

}  // namespace impactlab::sim
