#pragma once

#include <memory>

#include "impactlab/frame/frame.hpp"
#include "impactlab/geometry/mesh.hpp"

// Frames built by hand, so that the renderer is tested without a simulation.
namespace impactlab::test {

inline std::shared_ptr<frame::Model> box_model(const glm::vec3& size) {
  auto model = std::make_shared<frame::Model>();
  model->high = size / 2.0F;
  model->low = -model->high;
  const glm::mat3 axes{1};
  for (int face = 0; face < 6; ++face) {
    const float side = face < 3 ? 1 : -1;
    const glm::vec3 normal = axes[face % 3] * side;
    const glm::vec3 u = axes[(face + 1) % 3] * side;
    const glm::vec3 v = axes[(face + 2) % 3];
    for (const glm::vec3& corner : {-u - v, u - v, u + v, v - u}) {
      model->vertices.push_back({(normal + corner) * model->high, normal});
    }
    for (const int corner : {0, 1, 2, 0, 2, 3}) model->indices.push_back(4 * face + corner);
    for (const int corner : {0, 1, 1, 2, 2, 3, 3, 0})
      model->outline.push_back(model->vertices[4 * face + corner]);
  }
  return model;
}

inline std::shared_ptr<frame::Model> ball_model(float radius) {
  const geometry::TriangleMesh mesh = geometry::sphere_mesh(radius, 24);
  auto model = std::make_shared<frame::Model>();
  model->high = glm::vec3(radius);
  model->low = -model->high;
  for (const glm::dvec3& point : mesh.vertices)
    model->vertices.push_back({point, glm::normalize(point)});
  for (const glm::ivec3& triangle : mesh.triangles) {
    for (int corner = 0; corner < 3; ++corner) model->indices.push_back(triangle[corner]);
  }
  return model;
}

inline frame::Body& add_body(frame::Frame& frame, const glm::vec3& position, frame::BodyInfo info) {
  const auto id = static_cast<frame::BodyId>(frame.bodies.size());
  const glm::vec3 half = info.model->high;
  return frame.bodies.edit().emplace_back(
      frame::Body{.id = id,
                  .info = std::make_shared<frame::BodyInfo>(std::move(info)),
                  .pose = {position},
                  .low = position - half,
                  .high = position + half});
}

inline void add_floor(frame::Frame& frame, float width, frame::Material material) {
  add_body(frame, {0, -width / 80, 0},
           {.type = frame::BodyType::fixed,
            .model = box_model({width, width / 40, width}),
            .look = {material}});
}

}  // namespace impactlab::test
