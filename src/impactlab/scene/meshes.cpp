#include "impactlab/scene/meshes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/geometry/mending.hpp"
#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/mesh/assembly.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/piece_cache.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;
using glm::dvec3;

constexpr double farthest_vertex = 1e6;  // m, as for vertices in a scene file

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
    shape.art = nullptr;
  }
  if (shape.facts.made_parts) shape.parts = {};
  shape.resolved = {};
  shape.facts = {};
}

struct OpenFile {
  MeshFile file;
  std::vector<mesh::Object> objects;
  std::map<std::string_view, const mesh::Object*> by_name;
};

mesh::Fitting fitting_of(const MeshSource& source, const MeshFile& file) {
  return {source.up.value_or(file.up), !source.up && file.upside_down,
          source.scale.value_or(dvec3(file.unit))};
}

MeshFacts facts_of(const MeshSource& source, const OpenFile& open) {
  MeshFacts facts{
      .unit = open.file.unit, .nodes = open.objects.size(), .warnings = open.file.warnings};
  if (!source.scale && facts.unit != 1) {
    facts.warnings.push_back(fmt::format(
        "its unit is {:g} m, and it is scaled by that; scale = 1 takes its numbers as metres",
        facts.unit));
  }
  return facts;
}

/// For the art of a mesh that has no file, as in a replay.
std::shared_ptr<const frame::Model> refitted(frame::Model art, const mesh::Fitting& fitting) {
  for (frame::Vertex& vertex : art.vertices)
    vertex = {fitting.point(vertex.position), fitting.normal(vertex.normal)};
  for (std::size_t at = 0; fitting.mirrors() && at < art.indices.size(); at += 3)
    std::swap(art.indices[at + 1], art.indices[at + 2]);
  return std::make_shared<const frame::Model>(std::move(art));
}

std::optional<std::string> unit_hint(const Shape& shape, bool moves) {
  constexpr double largest_prop = 8;  // m
  constexpr double widest_level = 1000;
  constexpr double tallest_level = 80;
  if (shape.kind == ShapeKind::compound) {
    for (const Part& part : shape.parts) {
      if (auto hint = unit_hint(part.shape, moves)) return hint;
    }
  }
  if (shape.source.file.empty() ||
      shape.source.scale.value_or(dvec3(shape.facts.unit)) != dvec3(1) || shape.vertices.empty())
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

/// Its problems' keys are relative to the shape's table.
class MeshResolver::State {
 public:
  explicit State(std::vector<fs::path>* files_read) : files_read_(files_read) {}

  std::optional<Problem> resolve(Shape& shape, std::uint32_t seed, bool moving) {
    if (shape.source.terrain) shape.source.terrain->seed = seed;
    if (shape.kind != ShapeKind::mesh) {
      strip(shape);
    } else if (shape.source != shape.resolved ||
               (shape.facts.has_colliders && shape.facts.moving != moving)) {
      if (auto problem = build(shape, moving)) return problem;
    }
    triangles_ += shape.source.makes_triangles() ? shape.triangles.size() : 0;
    if (triangles_ > max_triangles) {
      return Problem{"file",
                     fmt::format("the scene's mesh files have more triangles than the limit of {}",
                                 max_triangles)};
    }
    for (std::size_t index = 0; index < shape.parts.size(); ++index) {
      if (auto problem = resolve(shape.parts[index].shape, seed, moving)) {
        return Problem{fmt::format("parts.{}.{}", index, problem->key), problem->cause};
      }
    }
    return std::nullopt;
  }

  /// The shape itself keeps only the corners of the box around them, to be placed by.
  std::vector<NodePlace> find_nodes(Shape& shape) {
    const OpenFile& open = read(shape.source.file);
    const mesh::Fitting fitting = fitting_of(shape.source, open.file);
    std::vector<NodePlace> nodes;
    nodes.reserve(open.objects.size());
    Extent extent;
    for (const mesh::Object& object : open.objects) {
      const mesh::Fitting own = fitting.within(object, open.file);
      Placement& place = nodes.emplace_back(NodePlace{object.name, {own.origin}}).placement;
      if (const glm::dquat& turn = own.rotation; turn != Placement{}.quaternion())
        place.orientation = {turn.x, turn.y, turn.z, turn.w};
      for (const MeshPrimitive& primitive : object.node->primitives) {
        for (const dvec3& point : primitive.positions) extent.add(fitting.point(point));
      }
    }
    strip(shape);
    for (int corner = 0; corner < 8; ++corner) {
      const glm::bvec3 is_high(corner % 2, corner / 2 % 2, corner / 4);
      shape.vertices.push_back(glm::mix(extent.low, extent.high, is_high));
    }
    shape.resolved = shape.source;
    shape.facts = facts_of(shape.source, open);
    return nodes;
  }

 private:
  const OpenFile& read(const std::string& path) {
    if (const auto known = files_.find(path); known != files_.end()) return known->second;
    if (files_read_ != nullptr) files_read_->emplace_back(path);
    MeshFile file = read_mesh(path);
    if (files_read_ != nullptr)
      files_read_->insert(files_read_->end(), file.companions.begin(), file.companions.end());
    OpenFile& open = files_[path] = {std::move(file)};
    open.objects = mesh::objects_of(open.file);
    for (const mesh::Object& object : open.objects) open.by_name[object.name] = &object;
    return open;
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

  /// Leaves the shape's vertices, and the hulls, in the file's coordinates.
  std::optional<Problem> take_from_file(Shape& shape, bool moving, mesh::Fitting& fitting,
                                        std::vector<std::vector<dvec3>>& hulls) try {
    const OpenFile& open = read(shape.source.file);
    std::span<const mesh::Object> objects = open.objects;
    fitting = fitting_of(shape.source, open.file);
    if (const std::string& name = shape.source.node; !name.empty()) {
      if (!open.by_name.contains(name)) {
        std::vector<std::string_view> names;
        names.reserve(objects.size());
        for (const mesh::Object& object : objects) names.push_back(object.name);
        return Problem{"node", fmt::format("the file has no node '{}'; did you mean '{}'?", name,
                                           files::nearest(name, names))};
      }
      objects = {open.by_name.at(name), 1};
      fitting = fitting.within(objects.front(), open.file);
    }
    mesh::Solid solid = moving ? mesh::moving_solid(objects) : mesh::still_solid(objects);
    if (solid.mesh.triangles.empty())
      return Problem{"file", shape.source.file + ": it has no faces"};
    shape.vertices = std::move(solid.mesh.vertices);
    shape.triangles = std::move(solid.mesh.triangles);
    shape.art = mesh::art_of(objects, open.file, fitting, moving);
    shape.facts = facts_of(shape.source, open);
    shape.facts.has_colliders = std::ranges::any_of(objects, &mesh::Object::has_colliders);
    shape.facts.moving = moving;
    if (shape.parts.empty()) hulls = std::move(solid.hulls);
    return std::nullopt;
  } catch (const files::InputError& error) {
    return Problem{"file", error.what()};
  }

  std::optional<Problem> build(Shape& shape, bool moving) {
    MeshSource& source = shape.source;
    mesh::Fitting fitting = fitting_of(source, {});
    if (fitting.scale.x * fitting.scale.y * fitting.scale.z == 0)
      return Problem{"scale", "it cannot be 0"};
    strip(shape);
    if (source.decompose && !shape.parts.empty())
      return Problem{"decompose", "give either decompose or parts"};
    std::vector<std::vector<dvec3>> hulls;
    if (!source.file.empty()) {
      if (auto problem = take_from_file(shape, moving, fitting, hulls)) return problem;
    } else if (shape.art) {
      shape.art = refitted(*shape.art, fitting);
    }
    if (auto problem = source.terrain ? make_terrain(shape) : std::nullopt) return problem;
    if (!has_valid_indices(shape)) return std::nullopt;  // the scene's own check names the vertex

    // Pieces are found before scaling, so that one entry of the cache serves every scale.
    if (source.decompose)
      hulls = cached_pieces({shape.vertices, shape.triangles}, source.decompose->pieces);
    shape.facts.made_parts = !hulls.empty();
    const auto place = [&](std::vector<dvec3>& points) {
      for (dvec3& point : points) point = fitting.point(point);
    };
    for (std::vector<dvec3>& points : hulls) {
      place(points);
      if (geometry::convex_hull(points))
        shape.parts.push_back({{.kind = ShapeKind::hull, .points = std::move(points)}});
    }
    place(shape.vertices);
    if (fitting.mirrors()) {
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

  std::vector<fs::path>* files_read_;
  std::map<std::string, OpenFile> files_;
  std::size_t triangles_ = 0;
};

MeshResolver::MeshResolver(std::vector<fs::path>* files_read)
    : state_(std::make_unique<State>(files_read)) {}

MeshResolver::~MeshResolver() = default;

std::optional<Problem> MeshResolver::split(Scene& scene, const Origins& origins) {
  for (std::size_t index = 0; index < scene.bodies.size(); ++index) {
    Body& body = scene.bodies[index];
    Shape& shape = body.shape;
    if (!body.split) {
      // It was split until now, and has only its box.
      if (!shape.resolved.file.empty() && shape.triangles.empty()) strip(shape);
      continue;
    }
    const std::string key = "body." + body.name;
    if (!whole_of(body.name).empty() || !shape.source.node.empty())
      return Problem{key + ".split", "a node cannot be split"};
    const auto is_its_node = [&](const Body& other) { return whole_of(other.name) == body.name; };
    const bool has_nodes = std::ranges::any_of(scene.bodies, is_its_node);
    // A scene that needs no file states each node in full.
    if (shape.kind != ShapeKind::mesh || (shape.source.file.empty() && !has_nodes))
      return Problem{key + ".split", "it needs shape = \"mesh\" and a file"};
    if (shape.source.file.empty() ||
        (has_nodes && shape.source == shape.resolved && shape.triangles.empty()))
      continue;
    try {
      if (auto problem = set_nodes(scene, index, state_->find_nodes(shape))) return problem;
    } catch (const files::InputError& error) {
      return Problem{key + ".file", error.what()};
    }
  }
  inherit_keys(scene, origins);
  return std::nullopt;
}

std::optional<Problem> MeshResolver::resolve(Scene& scene) {
  for (Body& body : scene.bodies) {
    if (body.split) continue;
    const bool moving = body.type == BodyType::dynamic || body.breakable;
    if (auto problem = state_->resolve(body.shape, scene.seed, moving))
      return Problem{fmt::format("body.{}.{}", body.name, problem->key), problem->cause};
  }
  return std::nullopt;
}

std::vector<IgnoredKey> mesh_warnings(const Scene& scene) {
  std::vector<IgnoredKey> found;
  std::set<std::string> said;
  for (const Body& body : scene.bodies) {
    for_each_shape(body.shape, [&](const Shape& shape) {
      for (const std::string& warning : shape.facts.warnings) {
        const std::string cause =
            fmt::format("({}): {}", fs::path(shape.source.file).filename().string(), warning);
        if (said.insert(cause).second) found.push_back({"body." + body.name + ".file", cause});
      }
      if (!body.is_bonded() || shape.kind != ShapeKind::mesh) return;
      if (const int holes = geometry::mend({shape.vertices, shape.triangles}).holes; holes > 0) {
        found.push_back(
            {"body." + body.name + ".breakable.substance",
             fmt::format("needs a solid, and the mesh is open; {} capped",
                         holes == 1 ? "1 hole is" : fmt::format("{} holes are", holes))});
      }
    });
  }
  return found;
}

Scene with_meshes_inline(Scene scene) {
  for (Body& body : scene.bodies) {
    for_each_shape(body.shape, [](Shape& shape) {
      if (shape.source != shape.resolved || shape.source.terrain) return;
      shape.source = shape.resolved = {};
      shape.facts = {};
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
  if (body.lineage.inherited) return std::nullopt;
  return unit_hint(body.shape, body.type != BodyType::fixed && !body.split);
}

}  // namespace impactlab::scene
