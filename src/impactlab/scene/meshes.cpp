#include "impactlab/scene/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/piece_cache.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;
using glm::dvec3;

constexpr double farthest_vertex = 1e6;  // m, as for vertices in a scene file

/// A quarter turn that brings the file's up to Y.
dvec3 upright(const dvec3& point, UpAxis up) {
  if (up == UpAxis::z) return {point.x, point.z, -point.y};
  if (up == UpAxis::x) return {-point.y, point.x, point.z};
  return point;
}

bool has_valid_indices(const Shape& shape) {
  return std::ranges::all_of(shape.triangles, [&](const glm::ivec3& triangle) {
    return static_cast<std::size_t>(std::max({triangle.x, triangle.y, triangle.z})) <
           shape.vertices.size();
  });
}

/// Takes back what loading made of a shape's earlier keys.
void strip(Shape& shape) {
  if (shape.resolved.makes_triangles()) {
    shape.vertices = {};
    shape.triangles = {};
  }
  if (shape.resolved.decompose) shape.parts = {};
  shape.resolved = {};
}

template <class Visit>
void for_each_shape(Shape& shape, const Visit& visit) {
  visit(shape);
  for (Part& part : shape.parts) for_each_shape(part.shape, visit);
}

class Resolver {
 public:
  Resolver(std::uint32_t seed, std::vector<fs::path>* files_read)
      : seed_(seed), files_read_(files_read) {}

  /// The problem's key is relative to the shape's table.
  std::optional<Problem> resolve(Shape& shape) {
    if (shape.source.terrain) shape.source.terrain->seed = seed_;
    if (shape.kind != ShapeKind::mesh) {
      strip(shape);
    } else if (shape.source != shape.resolved) {
      if (auto problem = build(shape)) return problem;
    }
    triangles_ += shape.source.makes_triangles() ? shape.triangles.size() : 0;
    if (triangles_ > max_triangles) {
      return Problem{"file",
                     fmt::format("the scene's mesh files have more triangles than the limit of {}",
                                 max_triangles)};
    }
    for (std::size_t index = 0; index < shape.parts.size(); ++index) {
      if (auto problem = resolve(shape.parts[index].shape)) {
        return Problem{fmt::format("parts.{}.{}", index, problem->key), problem->cause};
      }
    }
    return std::nullopt;
  }

 private:
  const MeshFile& read(const std::string& path) {
    if (const auto known = files_.find(path); known != files_.end()) return known->second;
    if (files_read_ != nullptr) files_read_->emplace_back(path);
    const MeshFile& file = files_[path] = read_mesh(path);
    if (files_read_ != nullptr)
      files_read_->insert(files_read_->end(), file.companions.begin(), file.companions.end());
    return file;
  }

  std::optional<Problem> make_terrain(Shape& shape) const {
    if (!shape.source.file.empty()) return Problem{"terrain", "give either terrain or file"};
    if (shape.source.decompose) return Problem{"decompose", "a terrain collides as its triangles"};
    const std::size_t count = triangles_ + shape.source.terrain->triangle_count();
    if (count > max_triangles) {
      return Problem{
          "terrain.cells",
          fmt::format("this makes {} triangles, more than the limit of {}", count, max_triangles)};
    }
    geometry::TriangleMesh mesh = mesh_of(*shape.source.terrain);
    shape.vertices = std::move(mesh.vertices);
    shape.triangles = std::move(mesh.triangles);
    return std::nullopt;
  }

  std::optional<Problem> build(Shape& shape) {
    MeshSource& source = shape.source;
    const double volume_scale = source.scale.x * source.scale.y * source.scale.z;
    if (volume_scale == 0) return Problem{"scale", "it cannot be 0"};
    strip(shape);
    if (source.decompose && !shape.parts.empty())
      return Problem{"decompose", "give either decompose or parts"};
    UpAxis up = source.up.value_or(UpAxis::y);
    if (!source.file.empty()) {
      try {
        const MeshFile& file = read(source.file);
        shape.vertices = file.mesh.vertices;
        shape.triangles = file.mesh.triangles;
        up = source.up.value_or(file.up);
      } catch (const files::InputError& error) {
        return Problem{"file", error.what()};
      }
    }
    if (auto problem = source.terrain ? make_terrain(shape) : std::nullopt) return problem;
    if (!has_valid_indices(shape)) return std::nullopt;  // the scene's own check names the vertex

    // Pieces are found before scaling, so that one entry of the cache serves every scale.
    const auto place = [&](std::vector<dvec3>& points) {
      for (dvec3& point : points) point = upright(point, up) * source.scale + 0.0;
    };
    if (source.decompose) {
      for (std::vector<dvec3>& points :
           cached_pieces({shape.vertices, shape.triangles}, source.decompose->pieces)) {
        place(points);
        if (geometry::convex_hull(points))
          shape.parts.push_back({{.kind = ShapeKind::hull, .points = std::move(points)}});
      }
    }
    place(shape.vertices);
    if (volume_scale < 0) {
      for (glm::ivec3& triangle : shape.triangles) std::swap(triangle.y, triangle.z);
    }
    // Vertices that the scene states have now taken these in.
    if (!source.makes_triangles()) source = {.decompose = source.decompose};
    shape.resolved = source;
    if (std::ranges::any_of(shape.vertices, [](const dvec3& point) {
          return glm::length(point) > farthest_vertex;
        })) {
      return Problem{"scale",
                     "the mesh reaches over 1,000 km from its origin; give a smaller scale"};
    }
    return std::nullopt;
  }

  std::uint32_t seed_;
  std::vector<fs::path>* files_read_;
  std::map<std::string, MeshFile> files_;
  std::size_t triangles_ = 0;
};

std::optional<std::string> unit_hint(const Shape& shape, bool moves) {
  constexpr double largest_prop = 8;  // m
  constexpr double widest_level = 1000;
  constexpr double tallest_level = 80;
  if (shape.kind == ShapeKind::compound) {
    for (const Part& part : shape.parts) {
      if (auto hint = unit_hint(part.shape, moves)) return hint;
    }
  }
  if (shape.source.file.empty() || shape.source.scale != dvec3(1) || shape.vertices.empty())
    return std::nullopt;
  dvec3 low = shape.vertices.front();
  dvec3 high = low;
  for (const dvec3& vertex : shape.vertices) {
    low = glm::min(low, vertex);
    high = glm::max(high, vertex);
  }
  const dvec3 size = high - low;
  const double longest = std::max({size.x, size.y, size.z});
  if (moves ? longest <= largest_prop : longest <= widest_level && size.y <= tallest_level)
    return std::nullopt;
  return fmt::format("{} is {:.4g} m across; if it is in centimetres, set scale = 0.01",
                     fs::path(shape.source.file).filename().string(), longest);
}

}  // namespace

std::optional<Problem> resolve_meshes(Scene& scene, std::vector<fs::path>* files_read) {
  Resolver resolver(scene.seed, files_read);
  for (Body& body : scene.bodies) {
    if (auto problem = resolver.resolve(body.shape)) {
      return Problem{fmt::format("body.{}.{}", body.name, problem->key), problem->cause};
    }
  }
  return std::nullopt;
}

Scene with_meshes_inline(Scene scene) {
  for (Body& body : scene.bodies) {
    for_each_shape(body.shape, [](Shape& shape) {
      if (shape.source == shape.resolved && !shape.source.terrain)
        shape.source = shape.resolved = {};
    });
  }
  return scene;
}

Scene with_meshes_by_file(Scene scene, const fs::path& folder) {
  for (Body& body : scene.bodies) {
    for_each_shape(body.shape, [&](Shape& shape) {
      strip(shape);
      if (!shape.source.file.empty()) shape.source.file = path_from(folder, shape.source.file);
    });
  }
  return scene;
}

std::string path_from(const fs::path& folder, const fs::path& path) {
  const fs::path from = fs::absolute(folder / ".").lexically_normal();
  const fs::path to = fs::absolute(path).lexically_normal();
  const auto shared = std::distance(to.begin(), std::ranges::mismatch(to, from).in1);
  return (shared > 1 ? to.lexically_relative(from) : to).generic_string();
}

std::optional<std::string> unit_hint(const Body& body) {
  return unit_hint(body.shape, body.type != BodyType::fixed);
}

}  // namespace impactlab::scene
