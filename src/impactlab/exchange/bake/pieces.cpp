#include <fmt/core.h>

#include "impactlab/exchange/bake.hpp"
#include "impactlab/exchange/bake/document.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::exchange {
namespace gltf {
namespace {

struct Joining {
  std::size_t a = 0;
  std::size_t b = 0;
  double area = 0;  ///< m².
};

struct Pieces {
  std::vector<frame::Body> bodies;
  std::vector<Joining> bonds;
};

/// The body's table, and the copy of it that the name means.
std::pair<const scene::Body&, scene::Instance> find_breakable(const scene::Scene& scene,
                                                              const std::string& name) {
  const files::Location where{"--pieces"};
  if (const auto problem = scene::find_missing_body(scene, "", name))
    throw files::InputError(where, problem->cause);
  const scene::Body& body = *scene.find_body(name);
  if (body.split)
    throw files::InputError(where, fmt::format("'{0}' is split; name a node, '{0}/NODE'", name));
  if (!body.breakable) throw files::InputError(where, fmt::format("'{}' is not breakable", name));
  for (const scene::Instance& copy : scene::instances(scene, body)) {
    if (copy.name == name || body.name == name) return {body, copy};
  }
  if (body.name != name)
    throw files::InputError(where, fmt::format("the scene starts with no body '{}'", name));
  return {body, {name, body.placement.position, body.placement.quaternion()}};
}

/// A scene of nothing but that copy.
scene::Scene alone(const scene::Scene& scene, scene::Body body, const scene::Instance& copy) {
  const glm::dquat& turn = copy.orientation;
  body.placement = {copy.position, {}, glm::dvec4(turn.x, turn.y, turn.z, turn.w)};
  body.placed = true;
  body.repeat.reset();
  body.explosive.reset();
  body.name = copy.name;
  return {.seed = scene.seed, .world = scene.world, .bodies = {std::move(body)}};
}

Pieces splinters_of(const scene::Scene& scene) {
  sim::Simulation simulation(scene, 1);
  simulation.apply(sim::Shatter{scene.bodies.front().name});
  const frame::Frame frame = simulation.frame();
  return {{frame.bodies.begin(), frame.bodies.end()}};
}

}  // namespace
}  // namespace gltf

Baked bake_pieces(const scene::Scene& scene, const std::string& body,
                  const std::filesystem::path& path) {
  using tinygltf::Value;
  const auto [source, copy] = gltf::find_breakable(scene, body);
  gltf::Document document(path, true);
  const gltf::Pieces pieces = gltf::splinters_of(gltf::alone(scene, source, copy));

  std::vector<Value::Array> bonds(pieces.bodies.size());
  for (const gltf::Joining& bond : pieces.bonds) {
    for (const auto& [own, other] : {std::pair{bond.a, bond.b}, {bond.b, bond.a}}) {
      bonds[own].emplace_back(
          Value::Object{{"node", Value(static_cast<int>(other))},
                        {"name", Value(files::valid_utf8(pieces.bodies[other].info->name))},
                        {"area", Value(bond.area)}});
    }
  }
  for (const frame::Body& piece : pieces.bodies) {
    const int node = document.add_node(piece.info->name, piece.pose);
    document.node(node).mesh = document.add_mesh(gltf::Appearance::of(piece), piece.info->name);
    document.node(node).extras = Value(Value::Object{{"mass", Value(double{piece.info->mass})},
                                                     {"bonds", Value(std::move(bonds[node]))}});
  }
  return {.bodies = pieces.bodies.size(),
          .bonds = pieces.bonds.size(),
          .bytes = std::move(document).write()};
}

}  // namespace impactlab::exchange
