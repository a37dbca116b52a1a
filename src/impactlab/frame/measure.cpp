#include "impactlab/frame/measure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace impactlab::frame {
namespace {

glm::dvec4 pack(double number) {
  return {number, 0, 0, 0};
}

template <class Real>
glm::dvec4 pack(const glm::vec<3, Real>& vector) {
  return {vector, 0};
}

glm::dvec4 pack(const glm::quat& rotation) {
  return {rotation.x, rotation.y, rotation.z, rotation.w};
}

using OfBody = Quantity<Body>;
constexpr auto of_bodies = std::to_array<OfBody>({
    {"position", "m", OfBody::vector, [](const Body& b) { return pack(b.pose.position); }},
    {"orientation", "", OfBody::quaternion, [](const Body& b) { return pack(b.pose.orientation); }},
    {"center_of_mass", "m", OfBody::vector, [](const Body& b) { return pack(b.center_of_mass()); }},
    {"velocity", "m/s", OfBody::vector, [](const Body& b) { return pack(b.velocity); }},
    {"angular_velocity", "rad/s", OfBody::vector,
     [](const Body& b) { return pack(b.angular_velocity); }},
    {"mass", "kg", OfBody::number, [](const Body& b) { return pack(b.info->mass); }},
    {"inertia", "kg m²", OfBody::vector, [](const Body& b) { return pack(b.info->inertia); }},
    {"asleep", "", OfBody::flag, [](const Body& b) { return pack(b.asleep); }},
    {"height", "m", OfBody::number, [](const Body& b) { return pack(b.center_of_mass().y); }},
    {"speed", "m/s", OfBody::number, [](const Body& b) { return pack(glm::length(b.velocity)); }},
    {"spin", "rad/s", OfBody::number,
     [](const Body& b) { return pack(glm::length(b.angular_velocity)); }},
    {"turn_rate", "rad/s", OfBody::number, [](const Body& b) { return pack(b.turn_rate); }},
    {"energy", "J", OfBody::number,
     [](const Body& b) { return pack(b.kinetic_energy + b.potential_energy); }},
    {"overlap", "m", OfBody::number, [](const Body& b) { return pack(b.overlap); }},
    {"tunnelled", "", OfBody::flag, [](const Body& b) { return pack(b.tunnelled); }},
    {"embedded", "", OfBody::flag, [](const Body& b) { return pack(b.embedded); }},
    {"pieces", "", OfBody::count, [](const Body& b) { return pack(b.info->pieces); }},
    {"held", "", OfBody::flag, [](const Body& b) { return pack(b.info->held); }},
    {"stress", "", OfBody::number, [](const Body& b) { return pack(b.info->stress); }},
    {"bounces", "", OfBody::count,
     [](const Body& b) { return b.history.bounces < 0 ? pack(not_yet) : pack(b.history.bounces); }},
    {"rest_time", "s", OfBody::number, [](const Body& b) { return pack(b.history.rest_time); }},
    {"first_hit_time", "s", OfBody::number,
     [](const Body& b) { return pack(b.history.first_hit_time); }},
    {"first_hit_point", "m", OfBody::vector,
     [](const Body& b) { return pack(b.history.first_hit_point); }},
    {"first_hit_speed", "m/s", OfBody::number,
     [](const Body& b) { return pack(b.history.first_hit_speed); }},
});

using OfJoint = Quantity<Joint>;
constexpr auto of_joints = std::to_array<OfJoint>({
    {"broken", "", OfJoint::flag, [](const Joint& j) { return pack(j.broken); }},
    {"force", "N", OfJoint::number, [](const Joint& j) { return pack(j.force); }},
    {"torque", "N m", OfJoint::number, [](const Joint& j) { return pack(j.torque); }},
    {"load", "", OfJoint::number, [](const Joint& j) { return pack(j.load); }},
    {"coordinate", "", OfJoint::number, [](const Joint& j) { return pack(j.coordinate); }},
});

using OfProjectile = Quantity<Projectile>;
constexpr auto of_projectiles = std::to_array<OfProjectile>({
    {"position", "m", OfProjectile::vector, [](const Projectile& p) { return pack(p.position); }},
    {"velocity", "m/s", OfProjectile::vector, [](const Projectile& p) { return pack(p.velocity); }},
    {"height", "m", OfProjectile::number, [](const Projectile& p) { return pack(p.position.y); }},
    {"speed", "m/s", OfProjectile::number,
     [](const Projectile& p) { return pack(glm::length(p.velocity)); }},
    {"hit", "", OfProjectile::flag,
     [](const Projectile& p) { return pack(p.state == ProjectileState::hit); }},
});

using OfRay = Quantity<Ray>;
constexpr auto of_rays = std::to_array<OfRay>({
    {"hit", "", OfRay::flag, [](const Ray& r) { return pack(r.body != no_body); }},
    {"distance", "m", OfRay::number,
     [](const Ray& r) { return pack(glm::distance(r.from, r.to)); }},
    {"point", "m", OfRay::vector, [](const Ray& r) { return pack(r.to); }},
});

template <bool Visit::* Flag>
glm::dvec4 count_visits(const Region& region) {
  return pack(static_cast<double>(std::ranges::count(region.visits, true, Flag)));
}

using OfRegion = Quantity<Region>;
constexpr auto of_regions = std::to_array<OfRegion>({
    {"inside", "", OfRegion::count, count_visits<&Visit::inside>},
    {"entered", "", OfRegion::count,
     [](const Region& r) { return pack(static_cast<double>(r.visits.size())); }},
    {"passed", "", OfRegion::count, count_visits<&Visit::passed>},
});

using OfBreakable = Quantity<Breakable>;
constexpr auto of_breakables = std::to_array<OfBreakable>({
    {"standing", "", OfBreakable::number, [](const Breakable& b) { return pack(b.standing); }},
});

/// In the order of Measure::Relation.
constexpr std::array<std::string_view, 5> relation_keys{"distance", "inside", "entered", "passed",
                                                        "entry_time"};

template <auto Member>
glm::dvec4 metric(const Frame& frame) {
  return pack(frame.metrics.*Member);
}

using OfFrame = Quantity<Frame>;
constexpr auto of_frames = std::to_array<OfFrame>({
    {"energy", "J", OfFrame::number,
     [](const Frame& f) { return pack(f.metrics.kinetic_energy + f.metrics.potential_energy); }},
    {"kinetic_energy", "J", OfFrame::number, metric<&Metrics::kinetic_energy>},
    {"potential_energy", "J", OfFrame::number, metric<&Metrics::potential_energy>},
    {"momentum", "N s", OfFrame::vector, metric<&Metrics::momentum>},
    {"angular_momentum", "N m s", OfFrame::vector, metric<&Metrics::angular_momentum>},
    {"deepest_overlap", "m", OfFrame::number, metric<&Metrics::deepest_overlap>},
    {"top_speed", "m/s", OfFrame::number, metric<&Metrics::top_speed>},
    {"dynamic_bodies", "", OfFrame::count, metric<&Metrics::dynamic_bodies>},
    {"awake", "", OfFrame::count, metric<&Metrics::awake>},
    {"contacts", "", OfFrame::count, metric<&Metrics::contacts>},
    {"tunnelled", "", OfFrame::count, metric<&Metrics::tunnelled>},
    {"embedded", "", OfFrame::count, metric<&Metrics::embedded>},
    {"splinters", "", OfFrame::count, metric<&Metrics::splinters>},
    {"stuck_splinters", "", OfFrame::count, metric<&Metrics::stuck_splinters>},
    {"links", "", OfFrame::count, metric<&Metrics::links>},
    {"over_budget", "", OfFrame::count, metric<&Metrics::over_budget>},
    // Last, so that reports, which must be repeatable, can leave it out.
    {"step_time", "ms", OfFrame::number, [](const Frame& f) { return pack(f.timing.total); }},
});

std::pair<std::string_view, std::string_view> split_first(std::string_view path) {
  const std::size_t dot = path.find('.');
  if (dot == std::string_view::npos) return {path, {}};
  return {path.substr(0, dot), path.substr(dot + 1)};
}

template <class Subject, class Name>
const Subject* find_named(const std::vector<Subject>& items, std::string_view wanted, Name name) {
  const auto found =
      std::ranges::find_if(items, [&](const Subject& item) { return name(item) == wanted; });
  return found != items.end() ? &*found : nullptr;
}

constexpr auto own_name = [](const auto& item) -> const std::string& { return item.name; };
constexpr auto info_name = [](const auto& item) -> const std::string& { return item.info->name; };

std::optional<glm::dvec3> center_of(const Frame& frame, std::string_view name,
                                    bool projectile_first) {
  const Projectile* projectile = find_named(frame.projectiles, name, info_name);
  const Body* body = projectile_first && projectile != nullptr ? nullptr : frame.find(name);
  if (body != nullptr) return body->center_of_mass();
  if (projectile != nullptr) return projectile->position;
  if (const Region* region = find_named(frame.regions, name, own_name))
    return region->pose.position;
  return std::nullopt;
}

/// The name of a body stands for its copies and pieces too.
bool is_named_after(std::string_view name, std::string_view source) {
  return name.starts_with(source) && (name.size() == source.size() || name[source.size()] == '/');
}

}  // namespace

std::span<const Quantity<Body>> body_quantities() {
  return of_bodies;
}

std::span<const Quantity<Joint>> joint_quantities() {
  return of_joints;
}

std::span<const Quantity<Projectile>> projectile_quantities() {
  return of_projectiles;
}

std::span<const Quantity<Ray>> ray_quantities() {
  return of_rays;
}

std::span<const Quantity<Region>> region_quantities() {
  return of_regions;
}

std::span<const Quantity<Breakable>> breakable_quantities() {
  return of_breakables;
}

std::span<const Quantity<Frame>> metric_quantities() {
  return std::span(of_frames).first(of_frames.size() - 1);
}

template <class Subject>
void Measure::choose(std::span<const Quantity<Subject>> quantities, std::string_view rest) {
  const auto [key, component] = split_first(rest);
  std::string choices;
  for (quantity_ = 0; quantity_ < quantities.size(); ++quantity_) {
    if (quantities[quantity_].key == key) break;
    choices += (choices.empty() ? "" : ", ") + std::string(quantities[quantity_].key);
  }
  if (quantity_ == quantities.size()) {
    if (section_ == Section::bodies || section_ == Section::projectiles)
      choices += ", distance.NAME, inside.REGION, entered.REGION, passed.REGION, entry_time.REGION";
    throw std::invalid_argument("'" + std::string(key) + "' cannot be measured; choose from " +
                                choices);
  }
  const Quantity<Subject>& quantity = quantities[quantity_];
  unit_ = quantity.unit;
  is_flag_ = quantity.kind == quantity.flag;
  is_count_ = quantity.kind == quantity.count;
  if (quantity.kind != quantity.vector && quantity.kind != quantity.quaternion) {
    if (component.empty()) return;
    throw std::invalid_argument("'" + std::string(key) + "' is one number and has no components");
  }
  const char last = quantity.kind == quantity.vector ? '2' : '3';
  if (component.size() != 1 || component[0] < '0' || component[0] > last) {
    throw std::invalid_argument("'" + std::string(key) + "' needs a component, from .0 to ." +
                                last);
  }
  component_ = component[0] - '0';
}

bool Measure::choose_relation(std::string_view rest) {
  const auto [key, other] = split_first(rest);
  relation_ = static_cast<Relation>(std::ranges::find(relation_keys, key) - relation_keys.begin());
  if (relation_ == Relation::none) return false;
  if (other.empty() || other.find('.') != std::string_view::npos) {
    throw std::invalid_argument("'" + std::string(key) + "' must be followed by the name of a " +
                                (is_distance() ? "body, projectile or region" : "region"));
  }
  other_ = other;
  if (is_distance()) unit_ = "m";
  if (relation_ == Relation::entry_time) unit_ = "s";
  is_flag_ = unit_.empty();
  return true;
}

Measure::Measure(std::string_view path) {
  const auto [section, below] = split_first(path);
  if (section == "metrics") {
    choose<Frame>(of_frames, below);
    return;
  }
  const auto [subject, rest] = split_first(below);
  subject_ = subject;
  if (section == "bodies") {
    section_ = Section::bodies;
    if (!choose_relation(rest)) choose<Body>(of_bodies, rest);
  } else if (section == "joints") {
    section_ = Section::joints;
    choose<Joint>(of_joints, rest);
  } else if (section == "projectiles") {
    section_ = Section::projectiles;
    if (!choose_relation(rest)) choose<Projectile>(of_projectiles, rest);
  } else if (section == "rays") {
    section_ = Section::rays;
    choose<Ray>(of_rays, rest);
  } else if (section == "regions") {
    section_ = Section::regions;
    choose<Region>(of_regions, rest);
  } else if (section == "breakables") {
    section_ = Section::breakables;
    choose<Breakable>(of_breakables, rest);
  } else {
    throw std::invalid_argument(
        "'" + std::string(path) +
        "' must start with bodies, joints, projectiles, rays, regions, breakables or metrics");
  }
}

std::optional<double> Measure::read_relation(const Frame& frame) const {
  if (is_distance()) {
    const auto from = center_of(frame, subject_, section_ == Section::projectiles);
    const auto to = center_of(frame, other_, false);
    return from && to ? std::optional(glm::distance(*from, *to)) : std::nullopt;
  }
  const Region* region = find_named(frame.regions, other_, own_name);
  if (region == nullptr) return std::nullopt;
  for (const Visit& visit : region->visits) {
    if (!is_named_after(visit.name, subject_)) continue;
    if (relation_ == Relation::entry_time) return visit.entry_time;
    if (relation_ == Relation::entered ||
        (relation_ == Relation::inside ? visit.inside : visit.passed))
      return 1;
  }
  return is_flag_ ? std::optional(0.0) : std::nullopt;
}

std::optional<double> Measure::read(const Frame& frame) const {
  if (relation_ != Relation::none) return read_relation(frame);
  const auto from = [&](const auto& quantities, const auto* subject) -> std::optional<double> {
    if (subject == nullptr) return std::nullopt;
    const double value = quantities[quantity_].read(*subject)[component_];
    return std::isnan(value) ? std::nullopt : std::optional(value);
  };
  switch (section_) {
    case Section::bodies:
      return from(of_bodies, frame.find(subject_));
    case Section::joints:
      return from(of_joints, find_named(frame.joints, subject_, own_name));
    case Section::projectiles:
      return from(of_projectiles, find_named(frame.projectiles, subject_, info_name));
    case Section::rays:
      return from(of_rays, find_named(frame.rays, subject_, own_name));
    case Section::regions:
      return from(of_regions, find_named(frame.regions, subject_, own_name));
    case Section::breakables:
      return from(of_breakables, find_named(frame.breakables, subject_, own_name));
    case Section::metrics:
      break;
  }
  return from(of_frames, &frame);
}

}  // namespace impactlab::frame
