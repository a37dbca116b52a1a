#include "impactlab/scene/bonding.hpp"

#include <fmt/core.h>

#include <array>

#include "impactlab/fracture/asset.hpp"
#include "impactlab/geometry/mending.hpp"
#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

constexpr std::array<std::string_view, 4> substance_names{"wood", "glass", "concrete", "masonry"};
constexpr std::array substances{fracture::wood, fracture::glass, fracture::concrete,
                                fracture::masonry};

/// A little over the gap that the library bridges, in metres.
constexpr double anchor_reach = 0.006;
/// With more of its main shell missing, what solid a mesh stands for would be a guess.
constexpr double widest_opening = 0.05;

/// Of the copies of that name, or of all if it is the body's own.
std::vector<Extent> extents_of(const Scene& scene, const std::string& name) {
  const Body& body = *scene.find_body(name);
  const Extent own = extent_of(body.shape);
  std::vector<Extent> extents;
  for (const Instance& copy : instances(scene, body)) {
    if (name != body.name && name != copy.name) continue;
    Extent& placed = extents.emplace_back();
    for (int corner = 0; corner < 8; ++corner) {
      const glm::dvec3 side(corner & 1, (corner >> 1) & 1, corner >> 2);
      placed.add(copy.position + copy.orientation * glm::mix(own.low, own.high, side));
    }
  }
  return extents;
}

bool any_touch(const std::vector<Extent>& above, const std::vector<Extent>& beneath) {
  return std::ranges::any_of(above, [&](const Extent& own) {
    return std::ranges::any_of(beneath, [&](const Extent& other) {
      return glm::all(glm::lessThan(own.low, other.high + anchor_reach) &&
                      glm::lessThan(other.low, own.high + anchor_reach));
    });
  });
}

bool is_loose(const Scene& scene, const Body& body, const std::string& anchor) {
  if (!body.is_bonded() || !body.starts()) return false;
  const std::vector<Extent> own = extents_of(scene, body.name);
  if (!scene.find_body(anchor)->split) return !any_touch(own, extents_of(scene, anchor));
  return std::ranges::none_of(scene.bodies, [&](const Body& node) {
    return whole_of(node.name) == anchor && &node != &body &&
           any_touch(own, extents_of(scene, node.name));
  });
}

std::optional<Problem> find_open_mesh(const Shape& shape) {
  for (std::size_t index = 0; index < shape.parts.size() && shape.kind == ShapeKind::compound;
       ++index) {
    if (auto problem = find_open_mesh(shape.parts[index].shape))
      return Problem{fmt::format("parts.{}.{}", index, problem->key), problem->cause};
  }
  if (shape.kind != ShapeKind::mesh) return std::nullopt;
  const double openness = geometry::mend({shape.vertices, shape.triangles}).openness;
  if (openness <= widest_opening) return std::nullopt;
  return Problem{shape.source.file.empty() ? "triangles" : "file",
                 fmt::format("the mesh is open: {:.0f}% of the surface of its largest shell is "
                             "missing, and a substance needs a solid to cut; close it, or leave "
                             "out the substance to shatter its hull",
                             100 * openness)};
}

}  // namespace

fracture::Substance substance_of(const Breakable& breakable) {
  const fracture::Substance& usual =
      substances.at(static_cast<std::size_t>(breakable.substance.value_or(Substance::wood)));
  return usual.with({breakable.tensile_strength.value_or(usual.strengths.tensile),
                     breakable.shear_strength.value_or(usual.strengths.shear),
                     breakable.compressive_strength.value_or(usual.strengths.compressive)});
}

void describe_bonding(Breakable& breakable, Fields& fields) {
  const bool bonded = breakable.substance.has_value();
  fields.add(breakable.substance,
             {.key = "substance",
              .help = "Makes it bonded pieces that break by stress, and gives their strengths, "
                      "pattern, density and looks. Without one it shatters whole.",
              .unset = "none",
              .choices = substance_names});
  fields.add(breakable.anchors,
             {.key = "anchors",
              .help = "The bodies that it is bonded to where it touches them. A static one holds "
                      "it still, and a split one stands for its nodes.",
              .used = bonded});
  const fracture::Strengths strengths = substance_of(breakable).strengths;
  const auto add_strength = [&](std::optional<double>& member, std::string_view key,
                                std::string_view help, double fallback) {
    fields.add(member, {.key = key,
                        .unit = "Pa",
                        .help = help,
                        .range = {1, 1e18},
                        .slider = {1e4, 1e9},
                        .logarithmic = true,
                        .live = true,
                        .used = bonded,
                        .fallback = fallback});
  };
  add_strength(breakable.tensile_strength, "tensile_strength",
               "In place of the substance's; for wood, along the grain.", strengths.tensile);
  add_strength(breakable.shear_strength, "shear_strength",
               "In place of the substance's. Compression adds friction to it.", strengths.shear);
  add_strength(breakable.compressive_strength, "compressive_strength",
               "In place of the substance's.", strengths.compressive);
  fields.add(breakable.max_pieces, {.key = "max_pieces",
                                    .help = "Pieces stop splitting once there are this many; by "
                                            "default 400 more than it starts with.",
                                    .range = {2, 2 * fracture::piece_limit},
                                    .slider = {10, 4000},
                                    .logarithmic = true,
                                    .used = bonded,
                                    .fallback = breakable.pieces + 400.0});
  fields.add(breakable.min_size,
             {.key = "min_size",
              .unit = "m",
              .help = "A piece splits again only if it is over twice this long.",
              .range = {1e-3, 1e3},
              .slider = {0.005, 0.5},
              .logarithmic = true,
              .used = bonded});
}

std::optional<Problem> find_bonding_problem(const Scene& scene, const Body& body) {
  if (!body.is_bonded() || body.split) return std::nullopt;
  const Breakable& breakable = *body.breakable;
  if (body.type != BodyType::dynamic) {
    return Problem{"breakable.substance",
                   "a body with a substance must have type = \"dynamic\"; to make it stand still, "
                   "name a static body in its anchors"};
  }
  if (most_pieces(breakable) < breakable.pieces)
    return Problem{
        "breakable.max_pieces",
        fmt::format("it must be at least the {} pieces that it starts with", breakable.pieces)};
  for (const std::string& name : breakable.anchors) {
    if (auto problem = find_missing_body(scene, "breakable.anchors", name)) return problem;
    if (name == body.name && !body.repeat)
      return Problem{"breakable.anchors", "a body cannot be its own anchor"};
  }
  if (auto problem = find_problem(body.shape, true)) return problem;
  return find_open_mesh(body.shape);
}

std::vector<std::string> bodies_touching(const Scene& scene, const Body& body) {
  const std::vector<Extent> own = extents_of(scene, body.name);
  std::vector<std::string> names;
  for (const Body& other : scene.bodies) {
    if ((&other != &body || body.repeat) && any_touch(own, extents_of(scene, other.name)))
      names.push_back(other.name);
  }
  return names;
}

std::optional<Problem> find_loose_anchor(const Scene& scene) {
  for (const Body& body : scene.bodies) {
    if (!body.breakable) continue;
    for (const std::string& anchor : body.breakable->anchors) {
      if (!is_loose(scene, body, anchor)) continue;
      return Problem{fmt::format("body.{}.breakable.anchors", body.name),
                     fmt::format("'{}' does not touch its anchor '{}'; they must be within 5 mm",
                                 body.name, anchor)};
    }
  }
  return std::nullopt;
}

std::vector<std::string> drop_loose_anchors(Scene& scene) {
  std::vector<std::string> lines;
  for (Body& body : scene.bodies) {
    if (!body.breakable) continue;
    std::erase_if(body.breakable->anchors, [&](const std::string& anchor) {
      if (!is_loose(scene, body, anchor)) return false;
      lines.push_back(
          fmt::format("{} does not touch {}, so it is not anchored to it", body.name, anchor));
      return true;
    });
  }
  return lines;
}

}  // namespace impactlab::scene
