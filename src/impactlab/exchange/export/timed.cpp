#include "impactlab/exchange/export/timed.hpp"

#include <fmt/format.h>

#include "impactlab/exchange/export/breaking.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/drive.hpp"

namespace impactlab::exchange::cpp {
namespace {

using sim::to_bullet;
using Method = scene::Motion::Method;
using Verb = scene::Action::Verb;

constexpr std::int64_t longest_path = 100'000;

std::string doubles(const glm::dvec3& vector) {
  return fmt::format("{{{}, {}, {}}}", vector.x, vector.y, vector.z);
}

/// Declares what the pose follows from, and returns the pose at `step`.
std::string write_steady_motion(Setup& setup, const scene::Body& body,
                                const scene::Instance& copy) {
  const glm::dquat& turn = copy.orientation;
  const glm::dvec3 pivot =
      body.pivot ? *body.pivot + (copy.position - body.placement.position) : copy.position;
  setup.code.line("// Position, orientation, pivot, velocity and spin.");
  setup.code.line("static const SteadyMotion motion{{{}, {{{}, {}, {}, {}}}, {}, {}, {}}};",
                  doubles(copy.position), turn.x, turn.y, turn.z, turn.w, doubles(pivot),
                  doubles(body.velocity), doubles(body.angular_velocity));
  return "motion.at(double(step) / step_hz)";
}

std::string write_path(Setup& setup, const scene::Body& body, const scene::Instance& copy,
                       std::vector<std::string>& left_out) {
  const std::int64_t last = std::min(setup.scene().steps(), longest_path);
  if (last < setup.scene().steps()) {
    left_out.push_back(
        fmt::format("body {}: its keyframes after step {}", string_literal(copy.name), last));
  }
  sim::Drive drive(body, {copy.position, copy.orientation});
  std::vector<std::string> rows;
  for (std::int64_t step = 0; step <= last; ++step) {
    rows.push_back(row(to_bullet(drive.pose().position), to_bullet(drive.pose().orientation)));
    drive.advance(1 / setup.scene().world.step_hz);
  }
  const std::string table = setup.body_stems.of(copy.name) + "_path";
  setup.code.line("// Its keyframes, as a pose for each step.");
  setup.code.table("btScalar", table, 7, rows);
  setup.code.line("const btScalar* p = {0}[step < {1} ? step : {1}];", table, last);
  return pose_from_row("p");
}

void write_move(Code& code, Method method) {
  if (method == Method::teleport) {
    code.line("// Teleported as a static body, so what it hits feels no velocity.");
    code.line("body->setLinearVelocity(btVector3(0, 0, 0));");
    code.line("body->setAngularVelocity(btVector3(0, 0, 0));");
    code.line("body->forceActivationState(ISLAND_SLEEPING);");
    code.line("body->setInterpolationWorldTransform(pose);");
    code.line("body->setCollisionFlags(btCollisionObject::CF_STATIC_OBJECT);");
  }
  code.line("body->setWorldTransform(pose);");
  if (method == Method::transform_only)
    code.line("// The motion state is left behind, and overrides the transform.");
  code.line("{}body->getMotionState()->setWorldTransform(pose);",
            method == Method::transform_only ? "if (step == 0) " : "");
}

void write_action(Setup& setup, const scene::Action& action, const std::string& name) {
  Code& code = setup.code;
  code.open(fmt::format("stage.after(steps, [{}body = stage.body({})]",
                        action.verb == Verb::remove ? "&stage, " : "", string_literal(name)));
  if (action.verb == Verb::remove) {
    code.line("stage.remove(body);");
  } else {
    const std::string impulse = literal(to_bullet(action.impulse));
    if (action.point) {
      code.line("body->applyImpulse({}, {} - body->getCenterOfMassPosition());", impulse,
                literal(to_bullet(*action.point)));
    } else {
      code.line("body->applyCentralImpulse({});", impulse);
    }
    if (setup.world().has(scene::Fix::wake_on_set) || setup.world().has(scene::Fix::careful_sleep))
      code.line("body->activate();");
  }
  code.close(");");
}

}  // namespace

void write_drive(Setup& setup, const scene::Body& kinematic, std::vector<std::string>& left_out) {
  Code& code = setup.code;
  for (const scene::Instance& copy : scene::instances(setup.scene(), kinematic)) {
    const std::string body = fmt::format("stage.body({})", string_literal(copy.name));
    code.open(fmt::format("stage.drive({0}, [body = {0}](long step)", body));
    const bool has_keyframes = kinematic.motion && !kinematic.motion->keyframes.empty();
    const std::string pose = has_keyframes ? write_path(setup, kinematic, copy, left_out)
                                           : write_steady_motion(setup, kinematic, copy);
    code.line("const btTransform pose = {};", pose);
    write_move(code, kinematic.motion ? kinematic.motion->method : Method::both);
    code.close(");");
  }
}

void write_actions(Setup& setup, const std::vector<scene::Action>& actions,
                   std::vector<std::string>& left_out) {
  for (const scene::Action& action : actions) {
    std::vector<std::int64_t> steps;
    for (int count = 0; count < action.count; ++count) {
      const std::int64_t step =
          std::llround((action.at + count * action.interval) * setup.scene().world.step_hz);
      if (step <= setup.scene().steps()) steps.push_back(step);
    }
    if (steps.empty() || is_breaking_action(setup.scene(), action)) continue;
    if (action.verb == Verb::fire) {
      left_out.push_back(fmt::format("action {}: it fires the projectile {}, which is left out",
                                     string_literal(action.name),
                                     string_literal(action.projectile)));
      continue;
    }
    std::vector<std::string> targets;
    for (const auto& entity : setup.world().entities()) {
      if (entity->name() == action.body || entity->info->source == action.body)
        targets.push_back(entity->name());
    }
    if (targets.empty() || (action.verb != Verb::impulse && action.verb != Verb::remove)) {
      left_out.push_back(
          fmt::format("action {}: only impulses on placed bodies and their removal are exported",
                      string_literal(action.name)));
      continue;
    }
    setup.code.line("// {}", string_literal(action.name));
    setup.code.open(fmt::format("for (const long steps : {{{}}})", fmt::join(steps, ", ")));
    for (const std::string& name : targets) write_action(setup, action, name);
    setup.code.close();
  }
}

}  // namespace impactlab::exchange::cpp
