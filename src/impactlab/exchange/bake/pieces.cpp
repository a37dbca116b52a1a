#include <fmt/core.h>

#include "impactlab/exchange/bake.hpp"
#include "impactlab/exchange/bake/document.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/sim/blueprint.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/model.hpp"
#include "impactlab/sim/part_model.hpp"
#include "impactlab/sim/simulation.hpp"
#include "impactlab/sim/tuning.hpp"

namespace impactlab::exchange {
namespace gltf {
namespace {

struct Pieces {
  std::vector<frame::Body> bodies;
  std::map<std::pair<int, int>, double> bond_areas;  ///< m².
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

Pieces bonded_pieces_of(const scene::Scene& scene, const scene::Body& body,
                        const scene::Instance& copy) {
  sim::ModelCache models(1);
  const sim::Blueprint blueprint = sim::make_blueprint(
      body, scene.world.fixes, models.styled(models.model_of(body.shape, true), body), scene.seed);
  const fracture::Asset& asset = *blueprint.asset;
  const frame::Pose whole{copy.position, copy.orientation};
  Pieces pieces;
  pieces.bodies.reserve(asset.piece_count());
  for (int index = 0; index < asset.piece_count(); ++index) {
    const fracture::Mesh mesh = asset.piece_mesh(index);
    const btTransform place(btQuaternion::getIdentity(), asset.piece_center(index));
    auto model = sim::part_model(mesh, place);
    if (blueprint.painter) model = blueprint.painter->paint(*model, mesh, place);
    pieces.bodies.push_back(
        {.info = std::make_shared<const frame::BodyInfo>(
             frame::BodyInfo{.name = fmt::format("{}/{}", copy.name, index),
                             .source = body.name,
                             .model = std::move(model),
                             .look = {sim::material_of(body), body.color},
                             .mass = static_cast<float>(asset.piece_mass(index))}),
         .pose = {whole.to_world(sim::to_glm(place.getOrigin())), whole.orientation}});
  }
  // Two pieces may meet on several faces.
  for (const fracture::AssetBond& bond : asset.bonds())
    pieces.bond_areas[std::minmax(bond.a, bond.b)] += bond.area;
  return pieces;
}

}  // namespace
}  // namespace gltf

Baked bake_pieces(const scene::Scene& scene, const std::string& body,
                  const std::filesystem::path& path) {
  using tinygltf::Value;
  const auto [source, copy] = gltf::find_breakable(scene, body);
  gltf::Document document(path, true);
  const gltf::Pieces pieces = source.is_bonded()
                                  ? gltf::bonded_pieces_of(scene, source, copy)
                                  : gltf::splinters_of(gltf::alone(scene, source, copy));

  std::vector<Value::Array> bonds(pieces.bodies.size());
  for (const auto& [pair, area] : pieces.bond_areas) {
    for (const auto& [own, other] : {pair, {pair.second, pair.first}}) {
      bonds[own].emplace_back(
          Value::Object{{"node", Value(other)},
                        {"name", Value(files::valid_utf8(pieces.bodies[other].info->name))},
                        {"area", Value(area)}});
    }
  }
  for (const frame::Body& piece : pieces.bodies) {
    const int node = document.add_node(piece.info->name, piece.pose);
    document.node(node).mesh = document.add_mesh(gltf::Appearance::of(piece), piece.info->name);
    document.node(node).extras = Value(Value::Object{{"mass", Value(double{piece.info->mass})},
                                                     {"bonds", Value(std::move(bonds[node]))}});
  }
  return {.bodies = pieces.bodies.size(),
          .bonds = pieces.bond_areas.size(),
          .bytes = std::move(document).write()};
}

}  // namespace impactlab::exchange
