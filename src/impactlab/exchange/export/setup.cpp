#include "impactlab/exchange/export/setup.hpp"

#include <algorithm>

#include "impactlab/exchange/export.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::exchange {
namespace cpp {

Setup::Setup(const scene::Scene& scene, Code::Style style) : code(style), built_(scene) {
  // The world holds them in the scene's order.
  int next = 0;
  for (const scene::Joint& joint : scene.joints) {
    if (world().find(joint.a) == nullptr || (!joint.b.empty() && world().find(joint.b) == nullptr))
      continue;
    constraints_[joint.name] = world().bullet().getConstraint(next++);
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
  scene::Scene alone{.seed = scene.seed, .world = scene.world, .bodies = {*body}};
  alone.bodies[0].placed = true;
  cpp::Setup setup(alone, cpp::Code::Style::snippet);
  setup.code.line("// The body {}", cpp::string_literal(body->name));
  if (body->type == scene::BodyType::dynamic && scene.world.fixes.has(scene::Fix::exact_mass)) {
    setup.code.line("// Needs <impactlab/robust/body.hpp>. Draw it at its shape_pose().");
  }
  setup.write_body(setup.scene().bodies[0]);
  if (body->type == scene::BodyType::kinematic) {
    setup.code.line(
        "// Before each step, give its new pose to both the body and its motion state.");
  }
  if (body->explosive || body->breakable || body->sticky) {
    setup.code.line(
        "// Exploding, shattering and sticking are the lab's own, and not part of this.");
  }
  return setup.code.text();
}

std::string joint_as_cpp(const scene::Scene& scene, std::string_view name) {
  const auto joint = std::ranges::find(scene.joints, name, &scene::Joint::name);
  if (joint == scene.joints.end())
    throw files::InputError(fmt::format("the scene has no joint '{}'", name));
  scene::Scene pair{.seed = scene.seed, .world = scene.world, .joints = {*joint}};
  for (const scene::Body& body : scene.bodies) {
    if (&body == scene.find_body(joint->a) || &body == scene.find_body(joint->b))
      pair.bodies.push_back(body);
  }
  cpp::Setup setup(pair, cpp::Code::Style::snippet);
  if (setup.constraint_of(*joint) == nullptr) {
    throw files::InputError(fmt::format("a body of the joint '{}' is not placed", name));
  }
  setup.code.line("// The joint {}", cpp::string_literal(joint->name));
  setup.write_joint(*joint);
  return setup.code.text();
}

}  // namespace impactlab::exchange
