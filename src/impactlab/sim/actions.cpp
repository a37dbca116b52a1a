#include "impactlab/sim/actions.hpp"

#include "impactlab/scene/nodes.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

using Verb = scene::Action::Verb;

/// The body of that name, or else its copies or nodes. With neither, the command will say so.
std::vector<std::string> targets(const World& world, const std::string& name) {
  if (world.find(name) != nullptr) return {name};
  std::vector<std::string> copies;
  for (const auto& entity : world.entities()) {
    const std::string& source = entity->info->source;
    if ((source == name || scene::whole_of(source) == name) && !entity->info->splinter)
      copies.push_back(entity->name());
  }
  if (copies.empty()) copies.push_back(name);
  return copies;
}

std::vector<Command> commands_of(const scene::Action& action, const World& world) {
  if (action.verb == Verb::set) return {SetParameter{action.key, action.value.toml}};
  if (action.verb == Verb::fire) return {Fire{action.projectile}};
  if (action.verb == Verb::launch) {
    const scene::Body& body = *world.scene.find_body(action.body);
    return {Throw{body.name, action.position.value_or(body.placement.position),
                  action.velocity.value_or(body.launch_velocity())}};
  }
  std::vector<Command> commands;
  for (const std::string& name : targets(world, action.body)) {
    const Entity* entity = world.find(name);
    const glm::dvec3 center =
        entity != nullptr ? to_glm(entity->body->getCenterOfMassPosition()) : glm::dvec3(0);
    if (action.verb == Verb::impulse)
      commands.emplace_back(Push{name, action.point.value_or(center), action.impulse});
    if (action.verb == Verb::remove) commands.emplace_back(Remove{name});
    if (action.verb == Verb::shatter) commands.emplace_back(Shatter{name});
    if (action.verb == Verb::detonate) commands.emplace_back(Detonate{name});
  }
  return commands;
}

}  // namespace

ActionSchedule::ActionSchedule(const std::vector<scene::Action>& actions) {
  for (std::size_t index = 0; index < actions.size(); ++index)
    pending_.emplace(actions[index].at, index, 0);
}

std::optional<std::vector<Command>> ActionSchedule::take_due(const World& world) {
  if (pending_.empty() || !world.clock.has_reached(std::get<0>(*pending_.begin())))
    return std::nullopt;
  const auto [time, index, done] = pending_.extract(pending_.begin()).value();
  const scene::Action& action = world.scene.actions[index];
  if (done + 1 < action.count)
    pending_.emplace(action.at + (done + 1) * action.interval, index, done + 1);
  return commands_of(action, world);
}

}  // namespace impactlab::sim
