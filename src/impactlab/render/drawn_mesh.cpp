#include "impactlab/render/drawn_mesh.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>

namespace impactlab::render {
namespace {

constexpr float bevel_share = 0.025F;   // of the shortest side
constexpr float widest_bevel = 0.012F;  // m
constexpr float crack_width = 0.004F;   // m

bool is_box(const frame::Model& model) {
  const glm::vec3 centre = (model.low + model.high) / 2.0F;
  const glm::vec3 half = model.high - centre;
  return model.indices.size() == 36 &&
         std::ranges::all_of(model.vertices, [&](const frame::Vertex& vertex) {
           const glm::vec3 error = glm::abs(glm::abs(vertex.position - centre) - half);
           return !vertex.fractured && glm::all(glm::lessThan(error, half * 1e-3F));
         });
}

/// The faces of a closed surface cancel out, as vectors; those of a sheet or a bowl do not.
bool is_open(const frame::Model& model) {
  glm::dvec3 sum{0};
  double area = 0;
  for (std::size_t i = 0; i + 2 < model.indices.size(); i += 3) {
    const auto corner = [&](int k) { return model.vertices[model.indices[i + k]].position; };
    const glm::dvec3 face = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    sum += face;
    area += glm::length(face);
  }
  return glm::length(sum) > 1e-3 * area;
}

DrawnMesh bevelled_box(const glm::vec3& low, const glm::vec3& high) {
  const glm::vec3 size = high - low;
  const float bevel = std::min(bevel_share * std::min({size.x, size.y, size.z}), widest_bevel);
  // Each corner, numbered by the bits of its sides, has a vertex on each of its three faces.
  DrawnMesh mesh;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const glm::vec3 side = 2.0F * glm::vec3(corner & 1U, (corner >> 1U) & 1U, corner >> 2U) - 1.0F;
    for (int axis = 0; axis < 3; ++axis) {
      glm::vec3 normal{0};
      normal[axis] = side[axis];
      mesh.vertices.push_back(
          {(low + high + side * size) / 2.0F + bevel * (normal - side), normal});
    }
    mesh.add_triangle(3 * corner, 3 * corner + 1, 3 * corner + 2);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    const unsigned second = (axis + 1) % 3;
    const unsigned third = (axis + 2) % 3;
    const unsigned along = 1U << axis;
    const unsigned u = 1U << second;
    const unsigned v = 1U << third;
    for (const unsigned face : {0U, along}) {
      mesh.add_quad(3 * face + axis, 3 * (face | u) + axis, 3 * (face | u | v) + axis,
                    3 * (face | v) + axis);
    }
    for (const unsigned edge : {0U, u, v, u | v}) {
      mesh.add_quad(3 * edge + second, 3 * (edge | along) + second, 3 * (edge | along) + third,
                    3 * edge + third);
    }
  }
  return mesh;
}

void add_back(DrawnMesh& mesh) {
  const auto count = static_cast<std::uint32_t>(mesh.vertices.size());
  for (std::uint32_t i = 0; i < count; ++i) {
    DrawnVertex vertex = mesh.vertices[i];
    vertex.normal = -vertex.normal;
    mesh.vertices.push_back(vertex);
  }
  std::vector<std::uint32_t> indices;
  indices.reserve(2 * mesh.indices.size());
  for (frame::Section& section : mesh.sections) {
    const auto front = std::span(mesh.indices).subspan(section.first_index, section.index_count);
    section.first_index = static_cast<std::uint32_t>(indices.size());
    indices.insert(indices.end(), front.begin(), front.end());
    if (section.material && section.material->double_sided) continue;
    for (std::size_t i = front.size(); i > 0; --i) indices.push_back(front[i - 1] + count);
    section.index_count *= 2;
  }
  mesh.indices = std::move(indices);
}

void mark_edges(DrawnMesh& mesh) {
  for (std::size_t i = 0; i + 2 < mesh.indices.size(); i += 3) {
    const auto corner = [&](std::size_t k) -> DrawnVertex& {
      return mesh.vertices[mesh.indices[i + k]];
    };
    const glm::vec3 u = corner(1).position - corner(0).position;
    const glm::vec3 v = corner(2).position - corner(0).position;
    // Half of a long, narrow rectangle.
    std::array squares{glm::dot(u, u), glm::dot(v, v), glm::dot(u - v, u - v)};
    std::ranges::sort(squares);
    if (squares[0] < 0.0025F * squares[1] &&
        std::abs(squares[2] - squares[1] - squares[0]) < 1e-4F * squares[2] &&
        corner(0).normal == corner(1).normal && corner(0).normal == corner(2).normal)
      corner(0).marks.x = corner(1).marks.x = corner(2).marks.x = 1;
  }
}

/// A crack in glass mirrors the light inside the pane, and so shows even when it is seen edge on.
/// A band along each broken edge of the outer faces stands for that.
void line_cracks(DrawnMesh& mesh, const frame::Model& model) {
  const auto vertex = [&](std::size_t i, std::size_t k) -> const frame::Vertex& {
    return model.vertices[model.indices[i - i % 3 + (i + k) % 3]];
  };
  const auto edge = [](const glm::vec3& a, const glm::vec3& b) {
    return std::array{a.x, a.y, a.z, b.x, b.y, b.z};
  };
  std::set<std::array<float, 6>> broken;
  for (std::size_t i = 0; i < model.indices.size(); ++i) {
    if (vertex(i, 0).fractured) broken.insert(edge(vertex(i, 1).position, vertex(i, 0).position));
  }
  for (std::size_t i = 0; i < model.indices.size() && !broken.empty(); ++i) {
    const glm::vec3& a = vertex(i, 0).position;
    const glm::vec3& b = vertex(i, 1).position;
    const glm::vec3& normal = vertex(i, 0).normal;
    if (vertex(i, 0).fractured || a == b || !broken.contains(edge(a, b))) continue;
    const glm::vec3 inward = glm::normalize(glm::cross(normal, b - a));
    const glm::vec3 across = inward * std::min(crack_width, 0.2F * glm::distance(a, b));
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (const glm::vec3& corner : {a, b})
      mesh.vertices.push_back({corner, glm::normalize(normal - inward), {1, 0}});
    for (const glm::vec3& corner : {b, a})
      mesh.vertices.push_back({corner + across, normal, {0.6F, 0}});
    mesh.add_quad(first, first + 1, first + 2, first + 3);
  }
  mesh.sections.back().index_count =
      static_cast<std::uint32_t>(mesh.indices.size()) - mesh.sections.back().first_index;
}

DrawnMesh in_one_section(DrawnMesh mesh) {
  mesh.sections = {{0, static_cast<std::uint32_t>(mesh.indices.size()), nullptr}};
  return mesh;
}

}  // namespace

void DrawnMesh::add_triangle(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  const glm::vec3 face = glm::cross(vertices[b].position - vertices[a].position,
                                    vertices[c].position - vertices[a].position);
  const bool outward =
      glm::dot(face, vertices[a].normal + vertices[b].normal + vertices[c].normal) > 0;
  indices.insert(indices.end(), {a, outward ? b : c, outward ? c : b});
}

void DrawnMesh::add_quad(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
  add_triangle(a, b, c);
  add_triangle(a, c, d);
}

DrawnMesh dress(const frame::Model& model, Dressing dressing) {
  if (model.sections.empty()) {
    if (dressing == Dressing::grenade) return in_one_section(grenade_mesh(model.low, model.high));
    if (dressing == Dressing::bevelled && is_box(model))
      return in_one_section(bevelled_box(model.low, model.high));
  }
  DrawnMesh mesh = in_one_section({.indices = model.indices});
  if (!model.sections.empty()) mesh.sections = model.sections;
  mesh.vertices.reserve(model.vertices.size());
  for (std::size_t i = 0; i < model.vertices.size(); ++i) {
    const frame::Vertex& vertex = model.vertices[i];
    mesh.vertices.push_back({vertex.position, vertex.normal, {vertex.fractured ? 1 : 0, 0}});
    if (!model.uvs.empty()) mesh.vertices.back().uv = model.uvs[i];
    if (!model.colors.empty())
      mesh.vertices.back().color = glm::clamp(model.colors[i], 0.0F, 1.0F) * 65535.0F;
  }
  if (dressing == Dressing::glazed) mark_edges(mesh);
  if (dressing == Dressing::glazed && model.sections.empty()) line_cracks(mesh, model);
  if (is_open(model)) add_back(mesh);
  return mesh;
}

}  // namespace impactlab::render
