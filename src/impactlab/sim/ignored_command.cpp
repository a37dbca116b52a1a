#include "impactlab/sim/ignored_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/scene/ignored.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

struct Objection {
  const World& world;

  /// `lack` says what a body is that cannot do it, and nothing for one that can.
  template <class Lack>
  std::string about(const std::string& name, std::string_view deed, Lack lack) const {
    const Entity* entity = world.find(name);
    const std::string_view cause = entity != nullptr ? lack(*entity->info) : "not there";
    return cause.empty() ? "" : fmt::format("'{}' is {}, so it cannot {}", name, cause, deed);
  }

  std::string about_projectile(const std::string& name) const {
    if (std::ranges::count(world.scene.projectiles, name, &scene::Projectile::name) > 0) return {};
    return fmt::format("there is no projectile '{}' to fire", name);
  }

  std::string operator()(const SetParameter& change) const {
    if (scene::has_effect(world.scene, change.key)) return {};
    return change.key + " has no effect, given the keys beside it";
  }
  std::string operator()(const Throw& toss) const {
    const scene::Body* body = world.scene.find_body(toss.body);
    if (body == nullptr || body->type != frame::BodyType::dynamic)
      return fmt::format("there is no dynamic body '{}' to throw", toss.body);
    if (std::ssize(world.entities()) < scene::max_bodies) return {};
    return fmt::format("'{}' is not thrown: the limit is {} bodies", toss.body, scene::max_bodies);
  }
  std::string operator()(const Push& push) const {
    return about(push.body, "take an impulse", [](const frame::BodyInfo& info) {
      return info.type == frame::BodyType::dynamic ? "" : "not dynamic";
    });
  }
  std::string operator()(const Hammer& blow) const { return (*this)(Push{blow.body}); }
  std::string operator()(const Grab& grab) const {
    return about(grab.body, "be dragged", [](const frame::BodyInfo& info) {
      return info.type == frame::BodyType::fixed ? "static" : "";
    });
  }
  std::string operator()(const Detonate& order) const {
    return about(order.body, "detonate", [](const frame::BodyInfo& info) {
      if (info.explosive) return "";
      return info.splinter ? "a splinter" : "not explosive";
    });
  }
  std::string operator()(const Shatter& order) const {
    return about(order.body, "shatter", [](const frame::BodyInfo& info) {
      if (info.breakable) return "";
      return info.splinter ? "a splinter" : "not breakable";
    });
  }
  std::string operator()(const Remove& order) const {
    return about(order.body, "be removed", [](const frame::BodyInfo&) { return ""; });
  }
  std::string operator()(const Fire& order) const { return about_projectile(order.projectile); }
  std::string operator()(const Shoot& shot) const {
    return shot.projectile.empty() ? "" : about_projectile(shot.projectile);
  }
  std::string operator()(const auto& /*always_heeded*/) const { return {}; }
};

}  // namespace

std::string why_ignored(const World& world, const Command& command) {
  return std::visit(Objection{world}, command);
}

}  // namespace impactlab::sim
