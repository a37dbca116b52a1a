#include "impactlab/sim/part_model.hpp"

#include <glm/gtc/type_ptr.hpp>

#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {

std::shared_ptr<const frame::Model> part_model(const fracture::Mesh& mesh,
                                               const btTransform& frame_in_asset) {
  const frame::Pose into_frame = to_pose(frame_in_asset.inverse());
  frame::Model model{
      .indices = mesh.indices, .low = glm::vec3(HUGE_VALF), .high = glm::vec3(-HUGE_VALF)};
  model.vertices.reserve(mesh.vertices.size());
  for (const fracture::Vertex& vertex : mesh.vertices) {
    const glm::vec3 position = into_frame.to_world(glm::make_vec3(vertex.position.data()));
    model.vertices.push_back(
        {position, into_frame.orientation * glm::make_vec3(vertex.normal.data()), vertex.inner()});
    model.low = glm::min(model.low, position);
    model.high = glm::max(model.high, position);
  }
  // Each face is a fan of triangles. An edge has two faces, so one of its directions is enough.
  const auto add_edge = [&](std::uint32_t from, std::uint32_t to) {
    if (mesh.vertices[from].position < mesh.vertices[to].position)
      model.outline.insert(model.outline.end(), {model.vertices[from], model.vertices[to]});
  };
  const std::vector<std::uint32_t>& corners = mesh.indices;
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    if (i == 0 || corners[i - 3] != corners[i]) add_edge(corners[i], corners[i + 1]);
    add_edge(corners[i + 1], corners[i + 2]);
    if (i + 3 == corners.size() || corners[i + 3] != corners[i])
      add_edge(corners[i + 2], corners[i]);
  }
  return std::make_shared<const frame::Model>(std::move(model));
}

}  // namespace impactlab::sim
