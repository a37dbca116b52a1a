#include "impactlab/exchange/export/setup.hpp"

#include <algorithm>

#include "impactlab/exchange/export.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::exchange {
namespace cpp {

Setup::Setup(const scene::Scene& scene, Code::Style style)
    : code(style), built_(scene), joints_(scene::joint_instances(this->scene())) {
  // The world holds them in the scene's order, after the welds of bonded bodies.
  const auto is_placed = [&](const scene::Joint& joint) {
    return world().find(joint.a) != nullptr &&
           (joint.b.empty() || world().find(joint.b) != nullptr);
  };
  int next = world().bullet().getNumConstraints() -
             static_cast<int>(std::ranges::count_if(joints_, is_placed));
  for (const scene::Joint& joint : joints_) {
    if (is_placed(joint)) constraints_[joint.name] = world().bullet().getConstraint(next++);
  }
}

btTypedConstraint* Setup::constraint_of(const scene::Joint& joint) const {
  const auto found = constraints_.find(joint.name);
  return found != constraints_.end() ? found->second : nullptr;
}

void Setup::write_world() {
  if (is_robust()) {
    code.line("impactlab::robust::Fixes fixes;  // all on, unless switched off here");
    // The members of robust::Fixes have the names of the scene's switches.
    const auto switches = scene::settings(scene(), "world.fixes");
    const auto last = static_cast<std::size_t>(scene::Fix::kinematic_contact);
    for (auto index = static_cast<std::size_t>(scene::Fix::continuous_collision); index <= last;
         ++index) {
      if (!world().has(static_cast<scene::Fix>(index)))
        code.line("fixes.{} = false;", switches[index].parameter.key);
    }
    code.make("world", "impactlab::robust::World", "fixes");
    code.line("// No movement is a teleport, and no margin is part of a shape.");
    code.line("world->set_settings({{.teleport_speed = HUGE_VAL, .ignored_margin = HUGE_VAL}});");
  } else {
    code.make("configuration", "btDefaultCollisionConfiguration");
    code.make("dispatcher", "btCollisionDispatcher", "configuration");
    code.make("broadphase", "btDbvtBroadphase");
    code.make("solver", "btSequentialImpulseConstraintSolver");
    code.make("world", "btDiscreteDynamicsWorld", "dispatcher, broadphase, solver, configuration");
  }
  code.line("world->setGravity({});", literal(world().bullet().getGravity()));
}

}  // namespace cpp

namespace {

/// The scene's world with these bodies, and those that they repeat with.
scene::Scene excerpt(const scene::Scene& scene, std::initializer_list<const scene::Body*> wanted) {
  scene::Scene part{.seed = scene.seed, .world = scene.world};
  for (const scene::Body& body : scene.bodies) {
    const auto goes_with = [&](const scene::Body* other) {
      return other != nullptr &&
             (&scene::leader_of(scene, *other) == &scene::leader_of(scene, body) ||
              scene::whole_of(other->name) == body.name);
    };
    if (std::ranges::any_of(wanted, goes_with)) part.bodies.push_back(body);
  }
  return part;
}

}  // namespace

std::string world_as_cpp(const scene::Scene& scene) {
  cpp::Setup setup({.world = scene.world}, cpp::Code::Style::snippet);
  setup.code.line("// Needs <btBulletDynamicsCommon.h>{}.",
                  setup.is_robust() ? " and <impactlab/robust/world.hpp>" : "");
  setup.write_world();
  setup.code.blank();
  setup.code.line("// For each 1/{} s of game time:", scene.world.step_hz);
  setup.code.line("world->stepSimulation(btScalar(1.0 / {}), 0);", scene.world.step_hz);
  return setup.code.text();
}

std::string body_as_cpp(const scene::Scene& scene, std::string_view name) {
  const scene::Body* body = scene.find_body(name);
  if (body == nullptr) throw files::InputError(fmt::format("the scene has no body '{}'", name));
  if (body->split) throw files::InputError(fmt::format("'{}' is split; choose a node", name));
  scene::Scene alone = excerpt(scene, {body});
  for (scene::Body& each : alone.bodies) each.placed = each.name == body->name;
  cpp::Setup setup(alone, cpp::Code::Style::snippet);
  setup.code.line("// The body {}", cpp::string_literal(body->name));
  if (body->is_bonded()) {
    setup.code.line(
        "// Needs <impactlab/fracture/destruction.hpp>, and a `destruction` for the world.");
  } else if (body->type == scene::BodyType::dynamic &&
             scene.world.fixes.has(scene::Fix::exact_mass)) {
    setup.code.line("// Needs <impactlab/robust/body.hpp>. Draw it at its shape_pose().");
  }
  setup.write_body(*setup.scene().find_body(name));
  if (body->type == scene::BodyType::kinematic) {
    setup.code.line(
        "// Before each step, give its new pose to both the body and its motion state.");
  }
  if (body->explosive || (body->breakable && !body->is_bonded()) || body->sticky) {
    setup.code.line(
        "// Exploding, shattering and sticking are the lab's own, and not part of this.");
  }
  return setup.code.text();
}

std::string joint_as_cpp(const scene::Scene& scene, std::string_view name) {
  const auto stated =
      std::ranges::find(scene.joints, name.substr(0, name.find('/')), &scene::Joint::name);
  if (stated == scene.joints.end())
    throw files::InputError(fmt::format("the scene has no joint '{}'", name));
  scene::Scene pair = excerpt(scene, {scene.find_body(stated->a), scene.find_body(stated->b)});
  pair.joints = {*stated};
  cpp::Setup setup(pair, cpp::Code::Style::snippet);
  // The name of a repeated joint stands for its first copy.
  const auto joint = name == stated->name
                         ? setup.joints().begin()
                         : std::ranges::find(setup.joints(), name, &scene::Joint::name);
  if (joint == setup.joints().end())
    throw files::InputError(fmt::format("the scene has no joint '{}'", name));
  if (setup.constraint_of(*joint) == nullptr) {
    throw files::InputError(fmt::format("a body of the joint '{}' is not placed", name));
  }
  setup.code.line("// The joint {}", cpp::string_literal(joint->name));
  setup.write_joint(*joint);
  return setup.code.text();
}

}  // namespace impactlab::exchange
