#include "impactlab/analysis/reading.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>

#include "impactlab/analysis/report.hpp"
#include "impactlab/files/errors.hpp"
#include "impactlab/frame/measure.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/validation.hpp"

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
  const bool is_body = section == "bodies" && scene.find_body(subject) != nullptr;
  if (is_body && rest == "first_hit_body") return true;
  if (!is_projectile && !is_body) return false;
  try {
    return !frame::Measure(path).subject().empty();
  } catch (const std::invalid_argument& error) {
    throw files::InputError({"measure " + path}, error.what());
  }
}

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

void check_report_path(const Json& report, const scene::Scene& scene, const std::string& path) {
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

std::optional<frame::Measure> as_frame_measure(std::string_view path) {
  try {
    return frame::Measure(path);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

/// Nothing unless the path starts with `last.` or the like.
std::optional<scene::Expectation> as_over_time(std::string_view path) {
  constexpr std::array<std::string_view, 4> takes{"last", "max", "min", "mean"};
  const auto* take = std::ranges::find(takes, first_part(path));
  if (take == takes.end()) return std::nullopt;
  return scene::Expectation{.measure = std::string(after_first_part(path)),
                            .take = static_cast<scene::Expectation::Take>(take - takes.begin())};
}

MeasureKind kind_of(const frame::Measure& measure) {
  if (measure.is_flag()) return MeasureKind::flag;
  return measure.is_count() ? MeasureKind::count : MeasureKind::number;
}

Reading reading_of(std::optional<double> value, MeasureKind kind) {
  if (!value) return {};
  if (kind == MeasureKind::flag) return {*value != 0 ? "true" : "false", value};
  return {kind == MeasureKind::count ? Json(std::llround(*value)).dump() : Json(*value).dump(),
          value};
}

MeasureKind kind_of(const scene::Expectation& over_time) {
  if (over_time.take == scene::Expectation::Take::mean) return MeasureKind::number;
  return kind_of(frame::Measure(over_time.measure));
}

/// No run has a body under the plain name of one that is split, repeated or only thrown.
void require_one_body(const scene::Scene& scene, const std::string& path) {
  const std::string_view measured = as_over_time(path) ? after_first_part(path) : path;
  const auto measure = as_frame_measure(measured);
  if (first_part(measured) != "bodies" ||
      (measure && !measure->other().empty() && !measure->is_distance()))
    return;
  const std::string_view subject = first_part(after_first_part(measured));
  const scene::Body* body = scene.find_body(subject);
  if (body == nullptr || body->name != subject || !(body->split || body->repeat || !body->placed))
    return;
  throw files::InputError({"measure " + path},
                          fmt::format("'{0}' stands for several bodies; name one, as in '{0}/{1}'",
                                      subject, body->split ? "NODE" : "0"));
}

/// `report` is the one at time 0.
MeasureKind check_measure(const Json& report, const scene::Scene& scene, const std::string& path) {
  const auto require_subjects = [&](const std::string& measure) {
    if (const auto problem = scene::find_measure_problem(scene, "", measure))
      throw files::InputError({"measure " + path}, problem->cause);
  };
  require_one_body(scene, path);
  if (const std::optional<scene::Expectation> over_time = as_over_time(path)) {
    require_subjects(over_time->measure);
    return kind_of(*over_time);
  }
  const std::optional<frame::Measure> measure = as_frame_measure(path);
  if ((measure && !measure->other().empty()) || path.starts_with("breakables.") ||
      path.starts_with("regions.")) {
    require_subjects(path);
  } else {
    check_report_path(report, scene, path);
  }
  if (measure) return kind_of(*measure);

  const Walk reached = walk(report, path);
  if (is_count(reached) || reached.node->is_number_integer()) return MeasureKind::count;
  if (reached.node->is_boolean()) return MeasureKind::flag;
  constexpr std::array texts{".type",  ".a",          ".b",     ".body",
                             ".joint", ".projectile", ".state", ".first_hit_body"};
  const auto ends_it = [&](const char* end) { return path.ends_with(end); };
  return reached.node->is_string() || std::ranges::any_of(texts, ends_it) ? MeasureKind::text
                                                                          : MeasureKind::number;
}

}  // namespace

std::vector<MeasureKind> check_measures(const scene::Scene& scene,
                                        std::span<const std::string> paths) {
  const Json start = report(sim::Simulation(scene, 1), expectations_of(scene));
  std::vector<MeasureKind> kinds;
  kinds.reserve(paths.size());
  for (const std::string& path : paths) kinds.push_back(check_measure(start, scene, path));
  return kinds;
}

std::string unit_of(const scene::Scene& scene, const std::string& path) {
  for (const scene::Expectation& declared : scene.expectations) {
    if (path == "expectations." + declared.name + ".measured") return Expectation(declared).unit();
  }
  const auto measure = as_frame_measure(as_over_time(path) ? after_first_part(path) : path);
  return measure ? std::string(measure->unit()) : "";
}

RunReader::RunReader(std::span<const std::string> paths) : paths_(paths), over_time_(paths.size()) {
  for (std::size_t index = 0; index < paths.size(); ++index) {
    if (const auto declared = as_over_time(paths[index])) over_time_[index].emplace(*declared);
  }
}

bool RunReader::needs_frames() const {
  return std::ranges::any_of(over_time_, [](const auto& each) { return each.has_value(); });
}

void RunReader::observe(const frame::Frame& frame) {
  for (std::optional<Expectation>& each : over_time_) {
    if (each) each->observe(frame);
  }
}

std::vector<Reading> RunReader::read(const Json& report, const frame::Frame& last) const {
  std::vector<Reading> readings;
  readings.reserve(paths_.size());
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    const std::optional<frame::Measure> measure = as_frame_measure(paths_[index]);
    if (const std::optional<Expectation>& taken = over_time_[index]) {
      readings.push_back(reading_of(taken->measured(), kind_of(taken->declared())));
    } else if (measure && !measure->other().empty()) {
      readings.push_back(reading_of(measure->read(last), kind_of(*measure)));
    } else {
      readings.push_back(read_report(report, paths_[index]));
    }
  }
  return readings;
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
  const auto relate = [&](const std::string& prefix) {
    for (const scene::Region& region : scene.regions) {
      for (const char* relation : {"passed", "inside", "entered", "entry_time", "distance"})
        paths.push_back(fmt::format("{}.{}.{}", prefix, relation, region.name));
    }
  };
  for (const auto& expectation : scene.expectations) {
    paths.push_back(fmt::format("expectations.{}.measured", expectation.name));
  }
  add("metrics", frame::metric_quantities());
  for (const scene::Body& body : scene.bodies) {
    if (body.breakable) add("breakables." + body.name, frame::breakable_quantities());
    if (body.type == scene::BodyType::fixed || body.split) continue;
    const std::string prefix = "bodies." + body.name + (body.repeat || !body.placed ? "/0" : "");
    add(prefix, frame::body_quantities());
    paths.push_back("max." + prefix + ".height");
    relate(prefix);
  }
  for (const scene::JointInstance& joint : scene::joint_instances(scene)) {
    if (joint.name == joint.source->name || joint.name.ends_with("/0"))
      add("joints." + joint.name, frame::joint_quantities());
  }
  for (const auto& shot : scene.projectiles) {
    add("projectiles." + shot.name, frame::projectile_quantities());
    relate("projectiles." + shot.name);
  }
  for (const scene::Region& region : scene.regions)
    add("regions." + region.name, frame::region_quantities());
  paths.insert(paths.end(), {"events.count", "events.0.time", "step_ms", "worst_step_ms"});
  return paths;
}

}  // namespace impactlab::analysis
