#include "impactlab/debugger/pieces.hpp"

#include <BulletCollision/BroadphaseCollision/btBroadphaseProxy.h>

#include <algorithm>

#include "impactlab/scene/validation.hpp"

namespace impactlab::debugger {
namespace {

namespace imported = exchange::bullet_file;
using capture::ShapeKind;

bool has_sound_numbers(const capture::Shape& shape) {
  const auto sound = [](const capture::Vector& vector) { return is_sound(vector); };
  return sound(shape.head.size) && sound({shape.head.margin, shape.head.offset, 0}) &&
         std::ranges::all_of(shape.points, sound) &&
         std::ranges::all_of(shape.heights, [&](float height) { return sound({height, 0, 0}); }) &&
         std::ranges::all_of(shape.children, [&](const capture::Shape::Child& child) {
           return is_sound(child.pose) && sound(child.scale);
         });
}

std::vector<glm::dvec3> scaled_points(const capture::Shape& shape, const glm::dvec3& scale) {
  std::vector<glm::dvec3> points;
  points.reserve(shape.points.size());
  for (const capture::Vector& point : shape.points)
    points.push_back(glm::dvec3(to_glm(point)) * scale);
  return points;
}

Piece mesh_piece(const capture::Shape& shape, const glm::dvec3& scale) {
  Piece piece{{.kind = scene::ShapeKind::mesh, .vertices = scaled_points(shape, scale)}};
  const bool mirrored = scale.x * scale.y * scale.z < 0;
  piece.shape.triangles.reserve(shape.triangles.size());
  for (const auto [a, b, c] : shape.triangles)
    piece.shape.triangles.emplace_back(a, mirrored ? c : b, mirrored ? b : c);
  if (shape.head.margin != 0) piece.margin = imported::tidy(shape.head.margin);
  return piece;
}

Piece heightfield_piece(const capture::Shape& shape) {
  Piece piece{{.kind = scene::ShapeKind::heightfield}};
  scene::Heightfield& field = piece.shape.field;
  field.spacing = {imported::tidy(shape.head.size[0]), imported::tidy(shape.head.size[2])};
  for (auto row = shape.heights.begin(); row != shape.heights.end(); row += shape.head.columns)
    field.heights.emplace_back(row, row + shape.head.columns);
  return piece;
}

class Flattener {
 public:
  Flattener(const capture::State& state, double reach, const Note& note)
      : state_(state), reach_(reach), note_(note) {}

  void add(Id id, const Transform& transform, const glm::dvec3& scale, int depth) {
    // Compounds may share their parts, so a small file could ask for any amount.
    constexpr std::size_t shape_cost = 64;
    constexpr int deepest_nesting = 40;
    const capture::Shape& shape = state_.shape(id);
    spent_ += shape_cost + shape.points.size() + shape.triangles.size() + shape.heights.size();
    if (is_spent() || depth > deepest_nesting) return note_("its shape is too large to hold whole");
    if (!has_sound_numbers(shape)) return note_("its shape has numbers that are not finite");
    for (const capture::Shape::Child& child : shape.children) {
      if (is_spent()) return;
      Transform inner = to_transform(child.pose);
      inner.position *= scale;
      add(child.shape, transform * inner, scale * glm::dvec3(to_glm(child.scale)), depth + 1);
    }
    std::optional<Piece> piece = piece_of(shape, scale);
    if (!piece) return;
    piece->transform = transform * piece->transform;
    pieces.push_back(std::move(*piece));
  }

  std::vector<Piece> pieces;

 private:
  bool is_spent() const { return spent_ > 2 * scene::max_triangles; }

  /// Only meshes are ever scaled unevenly.
  std::optional<Piece> piece_of(const capture::Shape& shape, const glm::dvec3& scale) const {
    const capture::Shape::Head& head = shape.head;
    const glm::dvec3 size = glm::dvec3(to_glm(head.size)) * scale.x;
    const double margin = head.margin * scale.x;
    const auto axis = static_cast<int>(head.axis);
    switch (head.kind) {
      case ShapeKind::box:
        return imported::box_piece(size / 2.0, margin);
      case ShapeKind::sphere:
        return Piece{{.kind = scene::ShapeKind::sphere, .radius = imported::tidy(size.x)}};
      case ShapeKind::capsule:
        return imported::capsule_piece(size.x, size.y, axis);
      case ShapeKind::cylinder:
        return imported::cylinder_piece(size.x, size.y, axis, margin);
      case ShapeKind::hull:
        if (head.bullet_type < IMPLICIT_CONVEX_SHAPES_START_HERE)
          return imported::hull_piece(scaled_points(shape, scale), margin);
        note_("its cone, or other round shape, became a hull with flat faces");
        return imported::hull_piece(scaled_points(shape, scale), 0.001);
      case ShapeKind::mesh:
        return mesh_piece(shape, scale);
      case ShapeKind::heightfield:
        return heightfield_piece(shape);
      case ShapeKind::plane:
        if (glm::length(size) < 0.5) return std::nullopt;
        return imported::plane_piece(size, head.offset, reach_, note_);
      case ShapeKind::none:
        note_(head.bullet_type == SOFTBODY_SHAPE_PROXYTYPE
                  ? "it is a soft body"
                  : "its shape is empty, or could not be recorded");
        break;
      case ShapeKind::compound:
        break;
    }
    return std::nullopt;
  }

  const capture::State& state_;
  double reach_;
  const Note& note_;
  std::size_t spent_ = 0;
};

}  // namespace

std::vector<Piece> pieces_of(const capture::State& state, Id shape, double reach,
                             const Note& note) {
  Flattener flattener(state, reach, note);
  flattener.add(shape, {}, glm::dvec3(1), 0);
  return std::move(flattener.pieces);
}

}  // namespace impactlab::debugger
