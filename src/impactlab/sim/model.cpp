#include "impactlab/sim/model.hpp"

#include <algorithm>
#include <numbers>

#include "impactlab/scene/mesh/assembly.hpp"

namespace impactlab::sim {
namespace {

using frame::Model;
using frame::Vertex;
using scene::ShapeKind;
using scene::mesh::smooth_model;

glm::vec3 unit_or_up(const glm::vec3& vector) {
  const float length = glm::length(vector);
  return length > 0 ? vector / length : glm::vec3(0, 1, 0);
}

void add_faces(const geometry::Polyhedron& solid, const std::vector<bool>& fractured,
               Model& model) {
  for (std::size_t index = 0; index < solid.faces.size(); ++index) {
    const std::vector<int>& face = solid.faces[index];
    const glm::vec3 normal = geometry::face_plane(solid, face).normal;
    const auto first = static_cast<std::uint32_t>(model.vertices.size());
    for (const int corner : face)
      model.vertices.push_back(
          {solid.vertices[corner], normal, !fractured.empty() && fractured[index]});
    for (std::uint32_t corner = 2; corner < face.size(); ++corner) {
      model.indices.insert(model.indices.end(), {first, first + corner - 1, first + corner});
    }
  }
}

void add_edges(const geometry::Polyhedron& solid, Model& model) {
  std::vector<glm::vec3> outwards(solid.vertices.size(), glm::vec3{0});
  for (const std::vector<int>& face : solid.faces) {
    const glm::vec3 normal = geometry::face_plane(solid, face).normal;
    for (const int corner : face) outwards[corner] += normal;
  }
  for (const std::vector<int>& face : solid.faces) {
    for (std::size_t corner = 0; corner < face.size(); ++corner) {
      const std::array ends{face[corner], face[(corner + 1) % face.size()]};
      if (ends[0] > ends[1]) continue;  // The neighbouring face has it the other way round.
      for (const int end : ends)
        model.outline.push_back({solid.vertices[end], unit_or_up(outwards[end])});
    }
  }
}

/// A sphere, capsule or cylinder, with its true normals.
void add_round(const scene::Shape& shape, int segments, Model& model) {
  const bool flat_ends = shape.kind == ShapeKind::cylinder;
  const double height = shape.kind == ShapeKind::sphere ? 0 : shape.height;
  model = smooth_model(flat_ends ? geometry::cylinder_mesh(shape.radius, height, segments)
                                 : geometry::capsule_mesh(shape.radius, height, segments));
  const auto half = static_cast<float>(height / 2);
  for (Vertex& vertex : model.vertices) {
    if (flat_ends && std::abs(vertex.normal.y) > 0.75F) continue;
    vertex.normal =
        unit_or_up(vertex.position - glm::vec3(0, std::clamp(vertex.position.y, -half, half), 0));
  }

  const auto radius = static_cast<float>(shape.radius);
  const auto add_line = [&](const glm::vec3& from, float from_end, const glm::vec3& to,
                            float to_end) {
    model.outline.push_back({from * radius + glm::vec3(0, from_end * half, 0), from});
    model.outline.push_back({to * radius + glm::vec3(0, to_end * half, 0), to});
  };
  constexpr int sides = 24;
  const auto on_circle = [](int side, const glm::vec3& x, const glm::vec3& y) {
    const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(side) / sides;
    return x * std::cos(angle) + y * std::sin(angle);
  };
  for (const float end : {-1.0F, 1.0F}) {
    const glm::vec3 x(end, 0, 0);
    const glm::vec3 y(0, end, 0);
    const glm::vec3 z(0, 0, end);
    for (int side = 0; side < sides; ++side)
      add_line(on_circle(side, x, z), end, on_circle(side + 1, x, z), end);
    for (const glm::vec3& across : {x, z}) {
      add_line(across, -1, across, 1);
      for (int side = 0; side < sides / 2 && !flat_ends; ++side) {
        add_line(on_circle(side, across, y), end, on_circle(side + 1, across, y), end);
      }
    }
  }
}

void add_triangle_edges(const Model& mesh, Model& model) {
  for (std::size_t index = 0; index < mesh.indices.size(); ++index) {
    const std::size_t next = index % 3 == 2 ? index - 2 : index + 1;
    model.outline.push_back(mesh.vertices[mesh.indices[index]]);
    model.outline.push_back(mesh.vertices[mesh.indices[next]]);
  }
}

void add_placed(const std::vector<Vertex>& vertices, const scene::Placement& placement,
                std::vector<Vertex>& whole) {
  const frame::Pose pose{placement.position, placement.quaternion()};
  for (const Vertex& vertex : vertices)
    whole.push_back({pose.to_world(vertex.position), pose.orientation * vertex.normal});
}

/// Call it before the part's vertices and indices are added to the whole.
void add_art(const Model& part, Model& whole) {
  const auto extend = [&](auto& list, const auto& more, const auto& blank) {
    if (list.empty() && more.empty()) return;
    list.resize(whole.vertices.size(), blank);
    list.insert(list.end(), more.begin(), more.end());
    list.resize(whole.vertices.size() + part.vertices.size(), blank);
  };
  extend(whole.uvs, part.uvs, glm::vec2(0));
  extend(whole.colors, part.colors, glm::vec4(1));
  if (whole.sections.empty() && part.sections.empty()) return;
  const auto start = static_cast<std::uint32_t>(whole.indices.size());
  if (whole.sections.empty() && start > 0) whole.sections.push_back({0, start});
  if (part.sections.empty())
    whole.sections.push_back({start, static_cast<std::uint32_t>(part.indices.size())});
  for (const frame::Section& section : part.sections)
    whole.sections.push_back({start + section.first_index, section.index_count, section.material});
}

bool is_plain(const frame::Section& section) {
  return section.material && !frame::has_textures(*section.material);
}

/// Leaves to the body's look all materials that are only a colour.
void drop_plain_materials(Model& model) {
  for (frame::Section& section : model.sections) {
    if (is_plain(section)) section.material = nullptr;
  }
  if (std::ranges::none_of(model.sections,
                           [](auto& section) { return section.material != nullptr; }))
    model.sections = {};
}

Model build(const scene::Shape& shape, bool dynamic, int segments) {
  Model model;
  switch (shape.kind) {
    case ShapeKind::sphere:
    case ShapeKind::capsule:
    case ShapeKind::cylinder:
      add_round(shape, segments, model);
      return model;
    case ShapeKind::box:
    case ShapeKind::hull: {
      const geometry::Polyhedron solid = scene::polyhedron(shape, segments).value();
      add_faces(solid, {}, model);
      add_edges(solid, model);
      return model;
    }
    case ShapeKind::mesh:
      model = shape.art ? *shape.art : smooth_model({shape.vertices, shape.triangles});
      if (!dynamic) {
        if (shape.art) add_triangle_edges(smooth_model({shape.vertices, shape.triangles}), model);
        if (!shape.art) add_triangle_edges(model, model);
        return model;
      }
      if (shape.parts.empty()) add_edges(scene::polyhedron(shape, segments).value(), model);
      break;
    case ShapeKind::heightfield:
      model = smooth_model(scene::mesh_of(shape.field));
      add_triangle_edges(model, model);
      return model;
    case ShapeKind::compound:
      break;
  }
  for (const scene::Part& part : shape.parts) {
    const Model piece = build(part.shape, dynamic, segments);
    add_placed(piece.outline, part.placement, model.outline);
    if (shape.kind == ShapeKind::mesh) continue;
    add_art(piece, model);
    const auto first = static_cast<std::uint32_t>(model.vertices.size());
    for (const std::uint32_t index : piece.indices) model.indices.push_back(first + index);
    add_placed(piece.vertices, part.placement, model.vertices);
  }
  return model;
}

std::shared_ptr<const Model> finished(Model model) {
  // A collision mesh that belongs to nothing has only an outline.
  const std::vector<Vertex>& extent = model.vertices.empty() ? model.outline : model.vertices;
  if (!extent.empty()) model.low = model.high = extent.front().position;
  for (const Vertex& vertex : extent) {
    model.low = glm::min(model.low, vertex.position);
    model.high = glm::max(model.high, vertex.position);
  }
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace

ModelCache::ModelCache(std::size_t body_count)
    : segments_(body_count > 2000  ? 12
                : body_count > 150 ? 20
                                   : 32) {}

std::shared_ptr<const Model> ModelCache::model_of(const scene::Shape& shape, bool dynamic) {
  if (shape.kind == ShapeKind::hull || shape.kind == ShapeKind::mesh ||
      shape.kind == ShapeKind::compound || shape.kind == ShapeKind::heightfield) {
    return finished(build(shape, dynamic, segments_));
  }
  auto& model = primitives_[{static_cast<double>(shape.kind), shape.radius, shape.height,
                             shape.size.x, shape.size.y, shape.size.z}];
  if (!model) model = finished(build(shape, dynamic, segments_));
  return model;
}

std::shared_ptr<const Model> ModelCache::styled(std::shared_ptr<const Model> model,
                                                const scene::Body& body) {
  if (const auto found = originals_.find(model.get()); found != originals_.end())
    model = found->second;
  if ((!body.material && !body.color) || !model->colors.empty() ||
      std::ranges::none_of(model->sections, is_plain))
    return model;
  auto& plain = plain_[model];
  if (!plain) {
    Model changed = *model;
    drop_plain_materials(changed);
    plain = std::make_shared<const Model>(std::move(changed));
    originals_[plain.get()] = model;
  }
  return plain;
}

std::shared_ptr<const Model> splinter_model(const geometry::Polyhedron& solid,
                                            const std::vector<bool>& fractured) {
  Model model;
  // Every vertex of a piece is on three faces and three edges.
  model.vertices.reserve(3 * solid.vertices.size());
  model.outline.reserve(3 * solid.vertices.size());
  model.indices.reserve(6 * solid.vertices.size());
  add_faces(solid, fractured, model);
  add_edges(solid, model);
  return finished(std::move(model));
}

}  // namespace impactlab::sim
