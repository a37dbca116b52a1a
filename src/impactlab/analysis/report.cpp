#include "impactlab/analysis/report.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "impactlab/scene/instances.hpp"

namespace impactlab::analysis {
namespace {

using Json = nlohmann::ordered_json;

Json components(const glm::dvec4& vector, int count) {
  Json numbers = Json::array();
  for (int index = 0; index < count; ++index) numbers.push_back(vector[index]);
  return numbers;
}

template <class Subject>
Json quantities_of(const Subject& subject, std::span<const frame::Quantity<Subject>> quantities) {
  using Quantity = frame::Quantity<Subject>;
  Json object = Json::object();
  for (const Quantity& quantity : quantities) {
    const glm::dvec4 value = quantity.read(subject);
    Json& entry = object[std::string(quantity.key)] = value.x;
    if (std::isnan(value.x)) {
      entry = nullptr;
      continue;
    }
    if (quantity.kind == Quantity::count) entry = static_cast<std::int64_t>(value.x);
    if (quantity.kind == Quantity::flag) entry = value.x != 0;
    if (quantity.kind == Quantity::vector) entry = components(value, 3);
    if (quantity.kind == Quantity::quaternion) entry = components(value, 4);
  }
  return object;
}

/// Adds a key that is known to be new. An ordered object would search all its keys first.
Json& append(Json& object, const std::string& key, Json value) {
  auto& entries = object.get_ref<Json::object_t&>();
  // Growing would copy every entry, since their keys are constant.
  if (entries.size() == entries.capacity()) entries.reserve(8 * entries.size());
  return entries.emplace_back(key, std::move(value)).second;
}

Json joints_of(const scene::Scene& scene, const frame::Frame& frame) {
  Json joints = Json::object();
  auto next = frame.joints.begin();
  for (const scene::Joint& joint : scene::joint_instances(scene)) {
    // A joint that went with its body holds nothing any more.
    const bool present = next != frame.joints.end() && next->name == joint.name;
    append(
        joints, joint.name,
        quantities_of(present ? *next++ : frame::Joint{.broken = true}, frame::joint_quantities()));
  }
  return joints;
}

Json bodies_of(const sim::Simulation& simulation, const frame::Frame& frame) {
  Json bodies = Json::object();
  for (const frame::Body& body : frame.bodies) {
    const std::string& hit = simulation.first_hit_of(body.id);
    append(bodies, body.info->name,
           quantities_of(body, frame::body_quantities()))["first_hit_body"] =
        hit.empty() ? Json() : Json(hit);
  }
  return bodies;
}

Json regions_of(const frame::Frame& frame) {
  Json regions = Json::object();
  for (const frame::Region& region : frame.regions) {
    Json visitors = Json::object();
    for (const frame::Visit& visit : region.visits) {
      append(
          visitors, visit.name,
          {{"inside", visit.inside}, {"passed", visit.passed}, {"entry_time", visit.entry_time}});
    }
    append(regions, region.name, quantities_of(region, frame::region_quantities()))["visitors"] =
        std::move(visitors);
  }
  return regions;
}

Json event_of(const frame::Event& event) {
  Json entry{{"time", event.time}, {"type", frame::name(event.type)}};
  if (event.type == frame::EventType::hit) {
    entry["projectile"] = event.a;
    entry["body"] = event.b;
    entry["normal"] = components({event.normal, 0}, 3);
  } else if (event.type == frame::EventType::stick || event.type == frame::EventType::snap) {
    entry["a"] = event.a;
    entry["b"] = event.b;
    if (!event.joint.empty()) entry["joint"] = event.joint;
  } else {
    entry["body"] = event.a;
  }
  entry["point"] = components({event.point, 0}, 3);
  return entry;
}

Json expectation_of(const Expectation& expectation) {
  const std::optional<double> measured = expectation.measured();
  return {{"value", expectation.declared().value},
          {"tolerance", expectation.declared().tolerance},
          {"unit", expectation.unit()},
          {"measured", measured ? Json(*measured) : Json()},
          {"met", expectation.met()}};
}

std::string_view profile_of(const scene::Scene& scene) {
  return scene::profile_names[static_cast<std::size_t>(scene.world.fixes.profile)];
}

std::string_view state_of(const frame::Projectile& projectile) {
  constexpr std::array names{"flying", "hit", "dropped"};
  return names.at(static_cast<std::size_t>(projectile.state));
}

/// Up to a screenful of lines, and then how many more there are.
class ShortList {
 public:
  void add(const std::string& line) { text_ += ++count_ <= longest ? "  " + line + "\n" : ""; }

  std::string under(std::string_view heading) const {
    if (count_ == 0) return "";
    return fmt::format(
        "\n{}\n{}{}", heading, text_,
        count_ > longest ? fmt::format("  and {} more; --json has all\n", count_ - longest) : "");
  }

 private:
  static constexpr int longest = 12;
  std::string text_;
  int count_ = 0;
};

std::string state_line(std::string_view name, const glm::dvec3& position, std::string_view state) {
  return fmt::format("{:<16} at {:9.4f} {:9.4f} {:9.4f}  {}", name, position.x, position.y,
                     position.z, state);
}

std::string budget_line(int count) {
  if (count == 0) return {};
  return fmt::format("Over budget {} {}: an island ran into a limit, and was solved less exactly\n",
                     count, count == 1 ? "time" : "times");
}

}  // namespace

Json report(const sim::Simulation& simulation, std::span<const Expectation> expectations) {
  const frame::Frame frame = simulation.frame();
  Json projectiles = Json::object();
  for (const frame::Projectile& projectile : frame.projectiles) {
    append(projectiles, projectile.info->name,
           quantities_of(projectile, frame::projectile_quantities()))["state"] =
        state_of(projectile);
  }
  Json rays = Json::object();
  for (const frame::Ray& ray : frame.rays)
    append(rays, ray.name, quantities_of(ray, frame::ray_quantities()));
  Json breakables = Json::object();
  for (const frame::Breakable& breakable : frame.breakables)
    append(breakables, breakable.name, quantities_of(breakable, frame::breakable_quantities()));
  Json events = Json::array();
  for (const frame::Event& event : simulation.events()) events.push_back(event_of(event));
  Json expected = Json::object();
  for (const Expectation& expectation : expectations)
    append(expected, expectation.declared().name, expectation_of(expectation));

  return {{"scene", simulation.scene().name},
          {"profile", profile_of(simulation.scene())},
          {"time", simulation.time()},
          {"steps", simulation.steps()},
          {"hash", fmt::format("{:016x}", simulation.hash())},
          {"step_ms", simulation.mean_step_ms()},
          {"worst_step_ms", simulation.worst_step_ms()},
          {"bodies", bodies_of(simulation, frame)},
          {"joints", joints_of(simulation.scene(), frame)},
          {"projectiles", std::move(projectiles)},
          {"rays", std::move(rays)},
          {"regions", regions_of(frame)},
          {"breakables", std::move(breakables)},
          {"events", std::move(events)},
          {"metrics", quantities_of(frame, frame::metric_quantities())},
          {"expectations", std::move(expected)}};
}

std::string json_report(const sim::Simulation& simulation,
                        std::span<const Expectation> expectations) {
  // A path, unlike the text of a scene, need not be UTF-8.
  return report(simulation, expectations).dump(2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

std::string text_report(const sim::Simulation& simulation,
                        std::span<const Expectation> expectations) {
  const frame::Frame frame = simulation.frame();
  ShortList bodies;
  for (const frame::Body& body : frame.bodies) {
    if (body.info->type == frame::BodyType::fixed) continue;
    std::string state =
        body.asleep ? "asleep" : fmt::format("{:.3f} m/s", glm::length(body.velocity));
    if (const int bounces = body.history.bounces; bounces > 0)
      state += fmt::format(", {} {}", bounces, bounces == 1 ? "bounce" : "bounces");
    bodies.add(state_line(body.info->name, body.pose.position, state));
  }
  ShortList projectiles;
  for (const frame::Projectile& shot : frame.projectiles)
    projectiles.add(state_line(shot.info->name, shot.position, state_of(shot)));
  ShortList regions;
  for (const frame::Region& region : frame.regions) {
    for (const frame::Visit& visit : region.visits) {
      const char* since = visit.passed ? "passed through" : "turned back";
      regions.add(fmt::format("{:<16} {} entered at {:.3f} s and {}", region.name, visit.name,
                              visit.entry_time, visit.inside ? "is inside" : since));
    }
  }
  ShortList events;
  for (const frame::Event& event : simulation.events()) {
    events.add(fmt::format("{:7.3f} s  {:<8} {}{}{}", event.time, frame::name(event.type), event.a,
                           event.b.empty() ? "" : ", ", event.b));
  }
  ShortList expected;
  for (const Expectation& expectation : expectations) {
    const scene::Expectation& declared = expectation.declared();
    const std::optional<double> measured = expectation.measured();
    expected.add(fmt::format("{:<5}  {}: {}, against {:g} ± {:g} {}",
                             expectation.met() ? "right" : "WRONG", declared.name,
                             measured ? fmt::format("{:.4g}", *measured) : "never seen",
                             declared.value, declared.tolerance, expectation.unit()));
  }
  const frame::Metrics& metrics = frame.metrics;
  return fmt::format(
             "{} ({}): {} steps, {:g} s, {:.3f} ms a step, hash {:016x}\n{} dynamic bodies: {} "
             "awake, {} tunnelled, {} embedded\n",
             simulation.scene().name, profile_of(simulation.scene()), simulation.steps(),
             simulation.time(), simulation.mean_step_ms(), simulation.hash(),
             metrics.dynamic_bodies, metrics.awake, metrics.tunnelled, metrics.embedded) +
         budget_line(metrics.over_budget) + bodies.under("Bodies") +
         projectiles.under("Projectiles") + regions.under("Regions") + events.under("Events") +
         expected.under("Expectations");
}

}  // namespace impactlab::analysis
