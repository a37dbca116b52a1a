#include "impactlab/analysis/sweep/reading.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>

#include "impactlab/files/errors.hpp"
#include "impactlab/frame/measure.hpp"
#include "impactlab/scene/instances.hpp"

namespace impactlab::analysis {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_choices_named = 24;

/// How far a path leads.
struct Walk {
  const Json* node = nullptr;
  std::string_view rest;
};

std::string_view first_part(std::string_view path) {
  return path.substr(0, path.find('.'));
}

std::string_view after_first_part(std::string_view path) {
  return path.substr(std::min(path.size(), first_part(path).size() + 1));
}

std::optional<std::size_t> as_index(std::string_view part) {
  std::size_t index = 0;
  const auto [stop, error] = std::from_chars(part.begin(), part.end(), index);
  if (error != std::errc{} || stop != part.end()) return std::nullopt;
  return index;
}

const Json* child(const Json& node, std::string_view part) {
  if (node.is_object()) {
    const auto found = node.find(std::string(part));
    return found != node.end() ? &*found : nullptr;
  }
  if (!node.is_array() || node.empty()) return nullptr;
  if (part == "last") return &node.back();
  const auto index = as_index(part);
  return index && *index < node.size() ? &node[*index] : nullptr;
}

Walk walk(const Json& report, std::string_view path) {
  Walk reached{&report, path};
  while (!reached.rest.empty()) {
    const Json* next = child(*reached.node, first_part(reached.rest));
    if (next == nullptr) break;
    reached = {next, after_first_part(reached.rest)};
  }
  return reached;
}

bool is_count(const Walk& reached) {
  return reached.node->is_array() && reached.rest == "count";
}

std::string choices_in(const Json& node) {
  if (node.is_array() && !node.empty()) return fmt::format("choose from 0 to {}", node.size() - 1);
  if (!node.is_object() || node.empty()) return "there is nothing below it";
  std::string choices;
  std::size_t count = 0;
  for (const auto& item : node.items()) {
    if (++count > most_choices_named) return choices + ", ...";
    choices += (count == 1 ? "choose from " : ", ") + item.key();
  }
  return choices;
}

/// Whether a path that leads nowhere at time 0 names something that a run may bring about.
bool may_come_later(const scene::Scene& scene, const std::string& path) {
  const std::string_view section = first_part(path);
  const std::string_view subject = first_part(after_first_part(path));
  const std::string_view rest = after_first_part(after_first_part(path));
  if (section == "events") return (subject == "last" || as_index(subject)) && !rest.empty();

  const std::string_view source = subject.substr(0, subject.find('/'));
  const bool is_projectile = section == "projectiles" &&
                             std::ranges::find(scene.projectiles, source,
                                               &scene::Projectile::name) != scene.projectiles.end();
  if (is_projectile && rest == "state") return true;
  if (!is_projectile && (section != "bodies" || scene.find_body(subject) == nullptr)) return false;
  try {
    return !frame::Measure(path).subject().empty();
  } catch (const std::invalid_argument& error) {
    throw files::InputError({"measure " + path}, error.what());
  }
}

}  // namespace

Reading read_report(const Json& report, std::string_view path) {
  const Walk reached = walk(report, path);
  const Json& node = *reached.node;
  if (is_count(reached)) return {std::to_string(node.size()), static_cast<double>(node.size())};
  if (!reached.rest.empty()) return {};
  if (node.is_string()) return {node.get<std::string>()};
  if (node.is_boolean()) return {node.dump(), node.get<bool>() ? 1 : 0};
  if (node.is_number()) return {node.dump(), node.get<double>()};
  return {};
}

void check_measure(const Json& report, const scene::Scene& scene, const std::string& path) {
  const Walk reached = walk(report, path);
  if (is_count(reached) || (reached.rest.empty() && reached.node->is_primitive())) return;
  const files::Location where{"measure " + path};
  if (reached.rest.empty()) {
    throw files::InputError(where, "this is more than one value; " + choices_in(*reached.node));
  }
  if (may_come_later(scene, path)) return;
  throw files::InputError(where, fmt::format("a run's result has no '{}' there; {}",
                                             first_part(reached.rest), choices_in(*reached.node)));
}

std::vector<std::string> suggested_measures(const scene::Scene& scene) {
  std::vector<std::string> paths;
  const auto add = [&paths](const std::string& prefix, const auto& quantities) {
    for (const auto& quantity : quantities) {
      const std::string path = fmt::format("{}.{}", prefix, quantity.key);
      if (quantity.kind == quantity.vector) {
        for (int axis = 0; axis < 3; ++axis) paths.push_back(fmt::format("{}.{}", path, axis));
      } else if (quantity.kind != quantity.quaternion) {
        paths.push_back(path);
      }
    }
  };
  for (const auto& expectation : scene.expectations) {
    paths.push_back(fmt::format("expectations.{}.measured", expectation.name));
  }
  add("metrics", frame::metric_quantities());
  for (const scene::Body& body : scene.bodies) {
    if (body.type == scene::BodyType::fixed || !body.starts()) continue;
    add("bodies." + body.name + (body.repeat ? "/0" : ""), frame::body_quantities());
  }
  for (const scene::JointInstance& joint : scene::joint_instances(scene)) {
    if (joint.name == joint.source->name || joint.name.ends_with("/0"))
      add("joints." + joint.name, frame::joint_quantities());
  }
  for (const auto& shot : scene.projectiles) {
    add("projectiles." + shot.name, frame::projectile_quantities());
  }
  paths.insert(paths.end(), {"events.count", "events.0.time", "step_ms", "worst_step_ms"});
  return paths;
}

}  // namespace impactlab::analysis
