#include "impactlab/scene/mesh/assembly.hpp"

#include <algorithm>
#include <unordered_map>

#include "impactlab/geometry/polyhedron.hpp"

namespace impactlab::scene::mesh {
namespace {

/// For keys that have no padding.
struct HashOfBytes {
  std::size_t operator()(const auto& key) const {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&key), sizeof key});
  }
};

class Welder {
 public:
  void add(std::span<const glm::dvec3> points, std::span<const glm::ivec3> triangles) {
    std::vector<int> welded(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto [entry, is_new] =
          numbers_.try_emplace(points[index], static_cast<int>(mesh.vertices.size()));
      if (is_new) mesh.vertices.push_back(points[index]);
      welded[index] = entry->second;
    }
    for (const glm::ivec3& corners : triangles) {
      const glm::ivec3 triangle(welded[corners.x], welded[corners.y], welded[corners.z]);
      if (triangle.x != triangle.y && triangle.y != triangle.z && triangle.z != triangle.x)
        mesh.triangles.push_back(triangle);
    }
  }
  void add(const MeshNode& node) {
    for (const MeshPrimitive& primitive : node.primitives)
      add(primitive.positions, primitive.triangles);
  }

  geometry::TriangleMesh mesh;

 private:
  std::unordered_map<glm::dvec3, int, HashOfBytes> numbers_;
};

std::optional<geometry::Polyhedron> hull_of(const MeshNode& node) {
  Welder welder;
  welder.add(node);
  return geometry::convex_hull(welder.mesh.vertices);
}

/// A body that moves is never invisible.
NodeList drawn_nodes(std::span<const Object> objects, bool moving) {
  const bool all = moving && std::ranges::none_of(objects, &Object::drawn);
  NodeList nodes;
  for (const Object& object : objects) {
    if (object.drawn || all) nodes.push_back(object.node);
  }
  return nodes;
}

glm::dvec3 area_of(std::span<const glm::dvec3> points, const glm::ivec3& triangle) {
  return glm::cross(points[triangle.y] - points[triangle.x],
                    points[triangle.z] - points[triangle.x]);
}

class ArtBuilder {
 public:
  ArtBuilder(const MeshFile& file, const Fitting& fitting) : file_(file), fitting_(fitting) {}

  void add(const MeshPrimitive& primitive) {
    std::vector<glm::dvec3> points = primitive.positions;
    for (glm::dvec3& point : points) point = fitting_.point(point);
    std::vector<glm::ivec3> triangles = primitive.triangles;
    std::erase_if(triangles, [&](auto& each) { return glm::length(area_of(points, each)) == 0; });
    if (triangles.empty()) return;
    if (fitting_.mirrors()) {
      for (glm::ivec3& triangle : triangles) std::swap(triangle.y, triangle.z);
    }
    frame::Model smooth;
    if (primitive.normals.empty() || std::ranges::count(primitive.normals, glm::vec3(0)) > 0) {
      Welder welder;
      welder.add(points, triangles);
      smooth = smooth_model(welder.mesh);
    }

    const bool is_painted = std::ranges::any_of(
        primitive.colors, [](const glm::vec4& color) { return color != glm::vec4(1); });
    start_section(primitive.material >= 0 ? file_.materials[primitive.material]
                  : is_painted            ? white_
                                          : nullptr);
    has_colors_ = has_colors_ || is_painted;
    has_uvs_ = has_uvs_ || !primitive.uvs.empty();
    for (std::size_t at = 0; at < 3 * triangles.size(); ++at) {
      const int index = triangles[at / 3][static_cast<int>(at % 3)];
      add_corner({points[index],
                  smooth.indices.empty() ? fitting_.normal(primitive.normals[index])
                                         : smooth.vertices[smooth.indices.at(at)].normal,
                  primitive.uvs.empty() ? glm::vec2(0) : primitive.uvs[index],
                  is_painted ? primitive.colors[index] : glm::vec4(1)});
    }
  }

  frame::Model finish() && {
    const auto is_textured = [](const frame::Section& section) {
      return section.material && frame::has_textures(*section.material);
    };
    if (!has_uvs_ && std::ranges::none_of(model_.sections, is_textured)) model_.uvs = {};
    if (!has_colors_) model_.colors = {};
    if (model_.sections.size() == 1 && !model_.sections.front().material) model_.sections = {};
    return std::move(model_);
  }

 private:
  struct Corner {
    glm::vec3 position;
    glm::vec3 normal;
    glm::vec2 uv;
    glm::vec4 color;

    bool operator==(const Corner&) const = default;
  };

  void start_section(std::shared_ptr<const frame::PbrMaterial> material) {
    if (!model_.sections.empty() && model_.sections.back().material == material) return;
    model_.sections.push_back(
        {static_cast<std::uint32_t>(model_.indices.size()), 0, std::move(material)});
  }

  void add_corner(const Corner& corner) {
    const auto [entry, is_new] = numbers_.try_emplace(corner, model_.vertices.size());
    if (is_new) {
      model_.vertices.push_back({corner.position, corner.normal});
      model_.uvs.push_back(corner.uv);
      model_.colors.push_back(corner.color);
    }
    model_.indices.push_back(static_cast<std::uint32_t>(entry->second));
    ++model_.sections.back().index_count;
  }

  const MeshFile& file_;
  const Fitting& fitting_;
  std::shared_ptr<const frame::PbrMaterial> white_ = std::make_shared<frame::PbrMaterial>(
      frame::PbrMaterial{.name = "vertex colours", .roughness = 0.7F});
  frame::Model model_;
  std::unordered_map<Corner, std::size_t, HashOfBytes> numbers_;
  bool has_uvs_ = false;
  bool has_colors_ = false;
};

}  // namespace

Solid moving_solid(std::span<const Object> objects) {
  Welder welder;
  for (const MeshNode* node : drawn_nodes(objects, true)) welder.add(*node);
  Solid solid{std::move(welder.mesh)};
  if (std::ranges::none_of(objects, &Object::has_colliders)) return solid;
  for (const Object& object : objects) {
    NodeList nodes = object.has_colliders() ? object.convex : NodeList{object.node};
    nodes.insert(nodes.end(), object.concave.begin(), object.concave.end());
    for (const MeshNode* node : nodes) {
      if (auto hull = hull_of(*node)) solid.hulls.push_back(std::move(hull->vertices));
    }
  }
  return solid;
}

Solid still_solid(std::span<const Object> objects) {
  Welder welder;
  for (const Object& object : objects) {
    if (!object.has_colliders()) welder.add(*object.node);
    for (const MeshNode* node : object.concave) welder.add(*node);
    for (const MeshNode* node : object.convex) {
      if (const auto hull = hull_of(*node)) {
        welder.add(hull->vertices, geometry::triangulate(*hull).triangles);
      } else {
        welder.add(*node);
      }
    }
  }
  return {std::move(welder.mesh)};
}

std::shared_ptr<const frame::Model> art_of(std::span<const Object> objects, const MeshFile& file,
                                           const Fitting& fitting, bool moving) {
  std::vector<const MeshPrimitive*> primitives;
  for (const MeshNode* node : drawn_nodes(objects, moving)) {
    for (const MeshPrimitive& primitive : node->primitives) primitives.push_back(&primitive);
  }
  const auto is_bare = [](const MeshPrimitive* each) {
    return each->material < 0 && each->normals.empty() && each->uvs.empty() && each->colors.empty();
  };
  if (std::ranges::all_of(primitives, is_bare) &&
      std::ranges::none_of(objects, &Object::has_colliders))
    return nullptr;
  std::ranges::stable_sort(primitives, {}, &MeshPrimitive::material);
  ArtBuilder builder(file, fitting);
  for (const MeshPrimitive* primitive : primitives) builder.add(*primitive);
  return std::make_shared<const frame::Model>(std::move(builder).finish());
}

frame::Model smooth_model(const geometry::TriangleMesh& mesh) {
  constexpr float crease = 0.766F;  // the cosine of 40 degrees
  struct Group {
    glm::vec3 first_normal;
    std::uint32_t vertex;
  };
  frame::Model model;
  std::vector<std::vector<Group>> groups(mesh.vertices.size());
  for (const glm::ivec3& triangle : mesh.triangles) {
    const glm::dvec3 area = area_of(mesh.vertices, triangle);
    if (glm::length(area) == 0) continue;
    const glm::vec3 normal = glm::normalize(area);
    for (const int corner : {triangle.x, triangle.y, triangle.z}) {
      std::vector<Group>& here = groups[corner];
      auto group = std::ranges::find_if(
          here, [&](const Group& g) { return glm::dot(g.first_normal, normal) > crease; });
      if (group == here.end()) {
        group =
            here.insert(here.end(), {normal, static_cast<std::uint32_t>(model.vertices.size())});
        model.vertices.push_back({mesh.vertices[corner], glm::vec3{0}});
      }
      model.vertices[group->vertex].normal += normal;
      model.indices.push_back(group->vertex);
    }
  }
  // Each sum is within the crease of its first normal, so it cannot be zero.
  for (frame::Vertex& vertex : model.vertices) vertex.normal /= glm::length(vertex.normal);
  return model;
}

}  // namespace impactlab::scene::mesh
