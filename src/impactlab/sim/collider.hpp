#pragma once

#include <LinearMath/btTransform.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "impactlab/scene/shape.hpp"

class btCollisionShape;
class btConcaveShape;
class btTriangleMesh;

namespace impactlab::sim {

/// Owns the Bullet shapes of one of the scene's shapes. Bodies of one shape share it.
class Collider {
 public:
  struct Options {
    bool dynamic = true;  ///< Bullet's triangle meshes cannot be dynamic.
    std::optional<double> margin;
    glm::dvec3 origin{0};  ///< The point of the shape that becomes the Bullet shape's origin.
  };

  Collider(const scene::Shape& shape, const Options& options);
  ~Collider();
  Collider(const Collider&) = delete;
  Collider& operator=(const Collider&) = delete;

  btCollisionShape& shape() const { return *shapes_.back(); }
  /// The shape before it was wrapped to move its origin; the one to ask for an inertia.
  btCollisionShape& unwrapped() const { return *unwrapped_; }
  /// The largest margin among its hulls and meshes, which Bullet adds outside their surface.
  float outward_margin() const { return outward_margin_; }

  /// Of a body that is not dynamic: its convex parts as planes, and its meshes, in the shape's
  /// frame.
  struct Mesh {
    btConcaveShape* shape;  ///< A btBvhTriangleMeshShape or a height field.
    btTransform pose;
  };
  const std::vector<std::vector<geometry::Plane>>& solids() const { return solids_; }
  const std::vector<Mesh>& meshes() const { return meshes_; }

 private:
  btCollisionShape& build(const scene::Shape& shape, const btTransform& pose,
                          const glm::dvec3& hull_origin);
  std::unique_ptr<btCollisionShape> make(const scene::Shape& shape, const btTransform& pose,
                                         const glm::dvec3& hull_origin);
  std::unique_ptr<btCollisionShape> make_mesh(const scene::Shape& mesh, const btTransform& pose);
  std::unique_ptr<btCollisionShape> make_field(const scene::Heightfield& field,
                                               const btTransform& pose);
  std::unique_ptr<btCollisionShape> make_compound(std::span<const scene::Part> parts,
                                                  const btTransform& pose);
  void add_solid(const scene::Shape& shape, const btTransform& pose);

  Options options_;
  std::vector<std::unique_ptr<btTriangleMesh>> triangles_;
  std::vector<std::vector<btScalar>> heights_;
  std::vector<std::unique_ptr<btCollisionShape>> shapes_;  ///< Children before their compound.
  btCollisionShape* unwrapped_ = nullptr;
  float outward_margin_ = 0;
  std::vector<std::vector<geometry::Plane>> solids_;
  std::vector<Mesh> meshes_;
};

/// Bullet centres a height field between its two limits. With these at plus and minus this, the
/// heights count from the shape's origin.
btScalar height_limit(const scene::Heightfield& field);

/// Whether a dynamic body of this shape is one convex hull to Bullet.
bool collides_as_hull(const scene::Shape& shape);

}  // namespace impactlab::sim
