#include "impactlab/exchange/export/breaking.hpp"

#include <algorithm>
#include <cmath>

#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/sim/assets.hpp"
#include "impactlab/sim/collider.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::exchange::cpp {
namespace {

/// The body of that name, or the copies or nodes of it.
std::vector<std::string> copies_of(const Setup& setup, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& entity : setup.world().entities()) {
    const std::string& source = entity->info->source;
    if (entity->name() == name || source == name || scene::whole_of(source) == name)
      names.push_back(entity->name());
  }
  return names;
}

void write_break(Setup& setup, const std::string& name, std::int64_t step, bool explodes) {
  if (step > setup.scene().steps()) return;
  for (const std::string& copy : copies_of(setup, name)) {
    if (!explodes) {
      setup.code.line("stage.after({}, [] {{ breaking->shatter({}); }});", step,
                      string_literal(copy));
      continue;
    }
    const scene::Explosive& bomb = *setup.scene().find_body(name)->explosive;
    setup.code.line("stage.after({}, [] {{ breaking->explode({}, {}, {}, {}); }});", step,
                    string_literal(copy), *bomb.charge, bomb.reach(), bomb.speed_limit());
  }
}

}  // namespace

bool is_exported_charge(const scene::Body& body) {
  return body.starts() && body.explosive && body.explosive->charge && !body.breakable;
}

bool breaks(const scene::Scene& scene) {
  return std::ranges::any_of(scene.bodies, [](const scene::Body& body) {
    return (body.starts() && body.is_bonded()) || is_exported_charge(body);
  });
}

bool is_breaking_action(const scene::Scene& scene, const scene::Action& action) {
  const scene::Body* body = scene.find_body(action.body);
  if (body == nullptr || !body->placed) return false;
  return action.verb == scene::Action::Verb::shatter
             ? body->is_bonded()
             : action.verb == scene::Action::Verb::detonate && is_exported_charge(*body);
}

void Setup::write_asset(const scene::Body& body) {
  const std::string& stem = body_stems.of(body.name);
  const fracture::AssetDefinition definition = sim::definition_of(body, scene().seed);
  const fracture::Strengths& strengths = definition.substance.strengths;
  const std::string key = fmt::format("body.{}.breakable.substance", body.name);
  code.line("impactlab::fracture::AssetDefinition {}_definition;", stem);
  const auto set = [&](std::string_view member, const auto& value) {
    code.line("{}_definition.{} = {};", stem, member, value);
  };
  set("substance", fmt::format("impactlab::fracture::{}.with({{{:e}, {:e}, {:e}}})",
                               std::get<std::string>(scene::settings(scene(), key).at(0).value),
                               strengths.tensile, strengths.shear, strengths.compressive));
  if (definition.mass) set("mass", *definition.mass);
  if (!definition.mass) set("substance.density", definition.substance.density);
  set("pieces", definition.pieces);
  if (definition.max_pieces) set("max_pieces", *definition.max_pieces);
  set("min_size", definition.min_size);
  if (definition.grain) set("grain", literal(*definition.grain));
  if (body.breakable->substance == scene::Substance::wood) set("elongation", definition.elongation);
  set("seed", fmt::format("{}U", definition.seed));

  const geometry::TriangleMesh surface = sim::surface_to_cut(body.shape).mesh;
  if (surface.triangles.empty()) {
    const std::string shape =
        write_shape(sim::Collider(body.shape, {}).shape(), body.shape, stem, false);
    code.line("const impactlab::fracture::Asset {0}_asset(*{1}, {0}_definition);", stem, shape);
    return;
  }
  std::vector<std::string> rows;
  rows.reserve(surface.vertices.size());
  for (const glm::dvec3& vertex : surface.vertices) rows.push_back(row(sim::to_bullet(vertex)));
  code.table("btScalar", stem + "_vertices", 3, rows);
  rows.clear();
  for (const glm::ivec3& corners : surface.triangles)
    rows.push_back(fmt::format("{{{}, {}, {}}}", corners.x, corners.y, corners.z));
  code.table("int", stem + "_triangles", 3, rows);
  code.line("std::vector<btVector3> {}_points;", stem);
  code.line("for (const auto& v : {0}_vertices) {0}_points.emplace_back(v[0], v[1], v[2]);", stem);
  code.line("std::vector<std::array<int, 3>> {}_faces;", stem);
  code.line("for (const auto& t : {0}_triangles) {0}_faces.push_back({{t[0], t[1], t[2]}});", stem);
  code.line("const impactlab::fracture::Asset {0}_asset({0}_points, {0}_faces, {0}_definition);",
            stem);
}

void Setup::write_bonded_body(const scene::Body& body) {
  write_asset(body);
  const std::string& stem = body_stems.of(body.name);
  for (const scene::Instance& copy : scene::instances(scene(), body)) {
    const std::string variable = body_stems.of(copy.name) + "_body";
    const std::string pose =
        literal(sim::to_bullet(copy.orientation), sim::to_bullet(copy.position));
    if (code.is_project()) {
      code.line("btRigidBody* {} = breaking->add({}, {}_asset, {});", variable,
                string_literal(copy.name), stem, pose);
    } else {
      code.line("btRigidBody* {} = destruction.add({}_asset, {}).body().get();", variable, stem,
                pose);
    }
    write_properties(*world().find(copy.name)->body, variable, false);
  }
  if (!code.is_project() && !body.breakable->anchors.empty())
    code.line("// Then call destruction.anchor for each body that holds it.");
}

void write_anchors_and_charges(Setup& setup) {
  const scene::Scene& scene = setup.scene();
  for (const scene::Body& body : scene.bodies) {
    if (!body.is_bonded()) continue;
    for (const std::string& anchor : body.breakable->anchors) {
      for (const std::string& beneath : copies_of(setup, anchor)) {
        for (const std::string& copy : copies_of(setup, body.name))
          setup.code.line("breaking->anchor({}, {});", string_literal(copy),
                          string_literal(beneath));
      }
    }
  }
  setup.code.line("breaking->destruction->settle();");
  const auto step_at = [&](double time) { return std::llround(time * scene.world.step_hz); };
  for (const scene::Body& body : scene.bodies) {
    if (is_exported_charge(body) && body.explosive->fuse)
      write_break(setup, body.name, step_at(*body.explosive->fuse), true);
  }
  for (const scene::Action& action : scene.actions) {
    if (is_breaking_action(scene, action))
      write_break(setup, action.body, step_at(action.at),
                  action.verb == scene::Action::Verb::detonate);
  }
}

}  // namespace impactlab::exchange::cpp
