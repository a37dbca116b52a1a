#include "impactlab/scene/validation.hpp"

#include <fmt/core.h>

#include <charconv>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/frame/measure.hpp"
#include "impactlab/frame/overlays.hpp"
#include "impactlab/scene/bonding.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/scenery.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::scene {
namespace {

template <class Item>
std::optional<Problem> find_missing(const std::vector<Item>& items, std::string_view what,
                                    std::string key, std::string_view name) {
  const std::string_view source = name.substr(0, name.find('/'));
  if (std::ranges::find(items, source, &Item::name) != items.end()) return std::nullopt;
  std::vector<std::string_view> names(items.size());
  std::ranges::transform(items, names.begin(),
                         [](const Item& item) -> std::string_view { return item.name; });
  const std::string hint =
      names.empty() ? "" : fmt::format("; did you mean '{}'?", files::nearest(source, names));
  return Problem{std::move(key), fmt::format("there is no {} '{}'{}", what, name, hint)};
}

/// The first problem among the tables of one kind, with its key made absolute.
template <class Item, class Check>
std::optional<Problem> find_among(const std::vector<Item>& items, std::string_view kind,
                                  Check check) {
  for (const Item& item : items) {
    if (std::optional<Problem> problem = check(item)) {
      const std::string table = join_key(kind, item.name);
      problem->key = problem->key.empty() ? table : join_key(table, problem->key);
      return problem;
    }
  }
  return std::nullopt;
}

std::optional<Problem> check_leader(const Scene& scene, const Body& body) {
  if (!body.repeat || body.repeat->with.empty()) return std::nullopt;
  const std::string& name = body.repeat->with;
  if (auto problem = find_missing_body(scene, "repeat.with", name)) return problem;
  const Body& leader = *scene.find_body(name);
  const auto because = [](std::string cause) { return Problem{"repeat.with", std::move(cause)}; };
  if (&leader == &body) return because("a body cannot repeat with itself");
  if (!leader.repeat) return because(fmt::format("'{}' does not repeat", leader.name));
  if (!leader.repeat->with.empty())
    return because(fmt::format("'{}' repeats with '{}'; name that", name, leader.repeat->with));
  if (name != leader.name) return because(fmt::format("name '{}', not one copy", leader.name));
  return std::nullopt;
}

std::optional<Problem> check_bodies(const Scene& scene) {
  std::int64_t count = 0;
  return find_among(scene.bodies, "body", [&](const Body& body) -> std::optional<Problem> {
    if (auto problem = check_leader(scene, body)) return problem;
    if (auto problem = find_bonding_problem(scene, body)) return problem;
    const std::int64_t copies = body.starts() ? copy_count(scene, body) : 0;
    count += copies * (body.breakable && copies <= max_bodies ? most_pieces(*body.breakable) : 1);
    if (count <= max_bodies) return find_problem(body);
    return Problem{body.repeat ? "repeat" : "",
                   fmt::format("this makes {} bodies and splinters, more than the limit of {}",
                               count, max_bodies)};
  });
}

bool names_a_copy(const Scene& scene, const Body& body, const std::string& name) {
  std::int64_t number = -1;
  std::from_chars(name.data() + body.name.size() + 1, name.data() + name.size(), number);
  return body.repeat && number >= 0 && number < copy_count(scene, body) &&
         name == fmt::format("{}/{}", body.name, number);
}

std::optional<Problem> check_joint_end(const Scene& scene, const BodyIndex& bodies, const char* key,
                                       const std::string& name) {
  const Body* body = bodies.find(name);
  if (body == nullptr) return find_missing_body(scene, key, name);
  if (body->split)
    return Problem{key, fmt::format("'{0}' is split; name one of its nodes, '{0}/NODE'", name)};
  if (!body->placed || name == body->name || names_a_copy(scene, *body, name)) return std::nullopt;
  return Problem{key, fmt::format("the scene starts with no body '{}'; try '{}{}'", name,
                                  body->name, body->repeat ? "/0" : "")};
}

/// `count` is the number of joints so far, with their copies.
std::optional<Problem> check_joint(const Scene& scene, const BodyIndex& bodies, const Joint& joint,
                                   std::int64_t& count) {
  if (auto problem = find_problem(joint)) return problem;
  if (auto problem = check_joint_end(scene, bodies, "a", joint.a)) return problem;
  if (auto problem = joint.b.empty() ? std::nullopt : check_joint_end(scene, bodies, "b", joint.b))
    return problem;

  const Body* a = bodies.find_repeated(joint.a);
  const Body* b = bodies.find_repeated(joint.b);
  const Body* carrier = a != nullptr ? a : b;
  if (carrier != nullptr && carrier->placed && bodies.find(joint.a) == bodies.find(joint.b))
    return Problem{"b", "one of the copies would be joined to itself"};
  if (a != nullptr && b != nullptr && a->placed && b->placed &&
      &leader_of(scene, *a) != &leader_of(scene, *b)) {
    return Problem{"b", fmt::format("'{0}' and '{1}' repeat apart; give '{1}' the repeat {{ with = "
                                    "{2} }}, or name one copy, such as '{1}/0'",
                                    a->name, b->name, toml_string(leader_of(scene, *a).name))};
  }
  count += carrier != nullptr && carrier->placed ? copy_count(scene, *carrier) : 1;
  if (count <= max_joints) return std::nullopt;
  return Problem{"",
                 fmt::format("this makes {} joints, more than the limit of {}", count, max_joints)};
}

/// `trial` is a copy of the scene, made when first needed, on which values are tried.
std::optional<Problem> check_set_action(const Scene& scene, const Action& action,
                                        std::optional<Scene>& trial) {
  if (action.key.empty() || action.value.toml.empty())
    return Problem{"do", "set needs a key and a value"};
  if (!trial) trial = scene;
  try {
    assign(*trial, {action.key, action.value.toml});
  } catch (const files::InputError& error) {
    return Problem{settings(scene, action.key).empty() ? "key" : "value", error.what()};
  }
  if (is_live(scene, action.key)) return std::nullopt;
  return Problem{"key", fmt::format("{} cannot change while the scene runs", action.key)};
}

std::optional<Problem> check_fire_action(const Scene& scene, const Action& action) {
  if (action.projectile.empty()) return Problem{"do", "it needs a projectile"};
  std::vector<std::string_view> names(scene.projectiles.size());
  std::ranges::transform(scene.projectiles, names.begin(), &Projectile::name);
  if (std::ranges::count(names, action.projectile) > 0) return std::nullopt;
  std::string cause = fmt::format("there is no projectile '{}'", action.projectile);
  if (!names.empty())
    cause += fmt::format("; did you mean '{}'?", files::nearest(action.projectile, names));
  return Problem{"projectile", cause};
}

std::optional<Problem> check_action(const Scene& scene, const Action& action,
                                    std::optional<Scene>& trial) {
  if (!action.verb) return Problem{"", "it needs `do`, which says what happens"};
  if (action.verb == Action::Verb::set) return check_set_action(scene, action, trial);
  if (action.verb == Action::Verb::fire) return check_fire_action(scene, action);
  if (action.body.empty()) return Problem{"do", "it needs a body"};
  if (auto problem = find_missing_body(scene, "body", action.body)) return problem;

  const Body& body = *scene.find_body(action.body);
  const auto lacks = [&](std::string_view what) {
    return Problem{"body", fmt::format("'{}' is not {}", body.name, what)};
  };
  if (action.verb == Action::Verb::shatter && !body.breakable) return lacks("breakable");
  if (action.verb == Action::Verb::detonate && !body.explosive) return lacks("explosive");
  if (action.verb == Action::Verb::launch && body.split) return lacks("one body, but split");
  if (action.verb == Action::Verb::launch && body.type != BodyType::dynamic)
    return lacks("dynamic");
  return std::nullopt;
}

std::optional<Problem> check_subject(const Scene& scene, const std::string& key,
                                     const std::string& path, const std::string& subject) {
  if (scene.captured_body && path.starts_with("joints.")) return std::nullopt;
  if (path.starts_with("bodies.")) return find_missing_body(scene, key, subject);
  if (path.starts_with("joints.")) return find_missing(scene.joints, "joint", key, subject);
  if (path.starts_with("projectiles."))
    return find_missing(scene.projectiles, "projectile", key, subject);
  if (path.starts_with("rays.")) return find_missing(scene.rays, "ray", key, subject);
  if (path.starts_with("regions.")) return find_missing(scene.regions, "region", key, subject);
  if (!path.starts_with("breakables.")) return std::nullopt;
  if (auto problem = find_missing_body(scene, key, subject)) return problem;
  if (scene.captured_body) return Problem{key, "a capture has no breakables"};
  const Body& body = *scene.find_body(subject);
  if (!body.breakable) return Problem{key, fmt::format("'{}' is not breakable", body.name)};
  if (subject == body.name) return std::nullopt;
  return Problem{key, fmt::format("all copies count together; name '{}'", body.name)};
}

std::optional<Problem> check_expectation(const Scene& scene, const Expectation& expectation) {
  if (expectation.over == 0) return Problem{"over", "it cannot be 0"};
  return find_measure_problem(scene, "measure", expectation.measure);
}

/// A parameter of a table that is switched off, such as `body.door.breakable.pieces`, still counts.
bool names_a_parameter(const Scene& scene, const std::string& key) {
  if (!settings(scene, key).empty()) return true;
  const std::vector<Setting> table = settings(scene, key.substr(0, key.rfind('.')));
  return table.size() == 1 && table[0].value == Value{false};
}

std::optional<Problem> check_overlays(std::string key, const Texts& names) {
  for (const std::string& name : names) {
    if (frame::find_overlay(files::lowercase(name)) != nullptr) continue;
    std::string known;
    for (const frame::OverlaySwitch& overlay : frame::overlay_switches) {
      known.append(known.empty() ? "" : ", ").append(overlay.key);
    }
    return Problem{std::move(key),
                   fmt::format("'{}' is not an overlay; there are {}", name, known)};
  }
  return std::nullopt;
}

std::optional<Problem> check_panel(const Scene& scene) {
  for (const auto& [label, keys] : scene.panel.parameters) {
    for (const std::string& key : keys) {
      if (names_a_parameter(scene, key)) continue;
      return Problem{"panel.parameters." + label, fmt::format("there is no parameter '{}'", key)};
    }
  }
  for (const auto& [title, paths] : scene.panel.plots) {
    for (const std::string& path : paths) {
      if (auto problem = find_measure_problem(scene, "panel.plots." + title, path)) return problem;
    }
  }
  for (const std::string& name : scene.panel.throwables) {
    if (auto problem = find_missing_body(scene, "panel.throwables", name)) return problem;
  }
  if (auto problem = check_overlays("panel.overlays", scene.panel.overlays.value_or(Texts{})))
    return problem;
  return check_overlays("video.overlays", scene.direction.video.overlays.value_or(Texts{}));
}

}  // namespace

std::optional<Problem> find_missing_body(const Scene& scene, std::string key,
                                         std::string_view name) {
  if (scene.captured_body && scene.captured_body(name)) return std::nullopt;
  if (scene.find_body(name) != nullptr) return std::nullopt;
  if (auto problem = find_missing(scene.bodies, "body", key, name)) return problem;
  std::vector<std::string_view> names(scene.bodies.size());
  std::ranges::transform(scene.bodies, names.begin(),
                         [](const Body& body) -> std::string_view { return body.name; });
  return Problem{std::move(key), fmt::format("there is no body '{}'; did you mean '{}'?", name,
                                             files::nearest(name, names))};
}

std::optional<Problem> find_measure_problem(const Scene& scene, const std::string& key,
                                            const std::string& path) {
  try {
    const frame::Measure measure(path);
    if (auto problem = check_subject(scene, key, path, measure.subject())) return problem;
    const std::string& other = measure.other();
    if (other.empty()) return std::nullopt;
    auto problem = find_missing(scene.regions, "region", key, other);
    if (!problem || !measure.is_distance()) return problem;
    if (!find_missing(scene.projectiles, "projectile", key, other)) return std::nullopt;
    return find_missing_body(scene, key, other);
  } catch (const std::invalid_argument& error) {
    return Problem{key, error.what()};
  }
}

std::optional<std::string> find_bad_name(std::string_view name) {
  const bool has_control = std::ranges::any_of(
      name, [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; });
  if (!name.empty() && !has_control && name.find_first_of("/.=,:") == std::string_view::npos)
    return std::nullopt;
  return fmt::format(
      "{} cannot be a name: a name is not empty, and has none of / . = , : and no control "
      "characters",
      toml_string(name));
}

std::optional<Problem> find_problem(const Scene& scene) {
  std::optional<Scene> trial;
  std::optional<Problem> problem = check_bodies(scene);
  const auto then = [&](const auto& items, std::string_view kind, auto check) {
    if (!problem) problem = find_among(items, kind, check);
  };
  if (!scene.joints.empty()) {
    const BodyIndex bodies(scene);
    std::int64_t count = 0;
    then(scene.joints, "joint",
         [&](const Joint& joint) { return check_joint(scene, bodies, joint, count); });
  }
  then(scene.projectiles, "projectile",
       [&](const Projectile& shot) { return find_problem(shot, scene); });
  then(scene.actions, "action",
       [&](const Action& action) { return check_action(scene, action, trial); });
  then(scene.expectations, "expect",
       [&](const Expectation& expected) { return check_expectation(scene, expected); });
  if (!problem) problem = find_problem(scene.scenery, scene);
  if (!problem) problem = find_problem(scene.direction, scene);
  return problem ? problem : check_panel(scene);
}

}  // namespace impactlab::scene
