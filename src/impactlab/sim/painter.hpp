#pragma once

#include <memory>
#include <vector>

#include "impactlab/frame/body.hpp"

namespace impactlab::sim {

/// What a model has at a point of one of its triangles.
struct Paint {
  glm::vec3 normal{0};  ///< Not of unit length.
  glm::vec2 uv{0};
  glm::vec4 color{0};
};

/// With `clamped`, what lies beyond the triangle's edges repeats them.
Paint paint_at(const frame::Model& model, std::uint32_t first_index, const glm::dvec3& point,
               bool clamped);

/// Carries a body's materials, texture coordinates, colours and normals over to its pieces.
///
/// Each point of a piece's outer faces takes them from the nearest triangle of the body that faces
/// the same way, and faces are cut where that triangle changes. So textures lie exactly where they
/// did on faces that are the body's own, and are projected onto those of a hull around it.
class Painter {
 public:
  explicit Painter(std::shared_ptr<const frame::Model> whole);

  /// `place` is the piece's frame in that of the whole. Its outline and box stay as they are, and
  /// so does all of it if the whole has no materials.
  std::shared_ptr<const frame::Model> paint(std::shared_ptr<const frame::Model> piece,
                                            const frame::Pose& place = {}) const;

  struct Triangle {
    std::array<glm::dvec3, 3> corners;
    glm::dvec3 normal;
    std::uint32_t first_index;
    std::size_t section;
  };
  /// The nearest to a point; of two that are as near, the one that faces along `normal`. Null if
  /// the whole has no materials.
  const Triangle* triangle_at(const glm::dvec3& point, const glm::dvec3& normal) const;

 private:
  class Canvas;

  /// A box around a range of the triangles. Its halves are at 2n + 1 and 2n + 2.
  struct Branch {
    glm::dvec3 low{0};
    glm::dvec3 high{0};
    std::size_t first = 0;
    std::size_t count = 0;
  };
  struct Nearest {
    const Triangle* triangle = nullptr;
    double distance = 1e300;
  };

  void build_tree(std::size_t branch, std::size_t first, std::size_t count);
  void search(std::size_t branch, const glm::dvec3& point, const glm::dvec3& normal,
              Nearest& nearest) const;

  std::shared_ptr<const frame::Model> whole_;
  std::vector<Triangle> triangles_;
  std::vector<Branch> tree_;
  double area_ = 0;
};

}  // namespace impactlab::sim
