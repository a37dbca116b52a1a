#include "impactlab/sim/regions.hpp"

#include <cmath>
#include <optional>

#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// The part of a segment that lies in a region. A box's sides are numbered from 1, and negative
/// on the low end of their axis. Side 0 says that the segment begins, or ends, inside.
struct Chord {
  double entry = 0;  ///< As a share of the segment.
  int entry_side = 0;
  int exit_side = 0;
};

std::optional<Chord> chord_of_box(const glm::dvec3& from, const glm::dvec3& way,
                                  const glm::dvec3& half) {
  Chord chord;
  double exit = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (way[axis] == 0) {
      if (std::abs(from[axis]) > half[axis]) return std::nullopt;
      continue;
    }
    const int sign = way[axis] > 0 ? 1 : -1;
    const double in = (-sign * half[axis] - from[axis]) / way[axis];
    const double out = (sign * half[axis] - from[axis]) / way[axis];
    if (in > chord.entry) {
      chord.entry = in;
      chord.entry_side = -sign * (axis + 1);
    }
    if (out < exit) {
      exit = out;
      chord.exit_side = sign * (axis + 1);
    }
  }
  return chord.entry <= exit ? std::optional(chord) : std::nullopt;
}

/// A sphere has one side for coming in and another for going out.
std::optional<Chord> chord_of_sphere(const glm::dvec3& from, const glm::dvec3& way, double radius) {
  const double a = glm::dot(way, way);
  const double b = glm::dot(from, way);
  const double c = glm::dot(from, from) - radius * radius;
  if (a == 0) return c <= 0 ? std::optional(Chord{}) : std::nullopt;
  if (b * b < a * c) return std::nullopt;
  const double root = std::sqrt(b * b - a * c);
  const double in = (-b - root) / a;
  const double out = (-b + root) / a;
  if (in > 1 || out < 0) return std::nullopt;
  return Chord{std::max(in, 0.0), in > 0 ? -1 : 0, out < 1 ? 1 : 0};
}

}  // namespace

Regions::Regions(const World& world) : world_(world), visitors_(world.scene.regions.size()) {
  regions_.reserve(world.scene.regions.size());
  for (const scene::Region& region : world.scene.regions) {
    const bool round = region.kind == scene::Region::Kind::sphere;
    regions_.push_back({region.name,
                        {region.position, glm::quat(scene::from_degrees(region.rotation))},
                        round ? glm::dvec3(region.radius) : region.size / 2.0,
                        round});
  }
}

void Regions::follow_bodies(double length) {
  if (empty()) return;
  for (const Entity* entity : world_.activity.stirring()) {
    if (entity->info->type == frame::BodyType::fixed) continue;
    const glm::dvec3 center = to_glm(entity->body->getCenterOfMassPosition());
    follow(entity->name(), length > 0 ? to_glm(entity->previous.getOrigin()) : center, center,
           length);
  }
}

void Regions::follow(std::span<const frame::Projectile> projectiles, double length) {
  std::map<std::uint32_t, glm::dvec3> places;
  for (const frame::Projectile& projectile : projectiles) {
    const auto last = projectiles_.find(projectile.id);
    follow(projectile.info->name, last != projectiles_.end() ? last->second : projectile.position,
           projectile.position, length);
    places[projectile.id] = projectile.position;
  }
  projectiles_ = std::move(places);
}

void Regions::follow(const std::string& name, const glm::dvec3& from, const glm::dvec3& to,
                     double length) {
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    frame::Region& region = regions_[index];
    const glm::dquat inverse = glm::conjugate(glm::dquat(region.pose.orientation));
    const glm::dvec3 start = inverse * (from - glm::dvec3(region.pose.position));
    const glm::dvec3 way = inverse * (to - from);
    const std::optional<Chord> chord = region.round
                                           ? chord_of_sphere(start, way, region.half_size.x)
                                           : chord_of_box(start, way, region.half_size);
    if (!chord) {
      // A blast or a fracture may have moved its centre between two steps.
      const auto known = visitors_[index].find(name);
      if (known != visitors_[index].end()) region.visits[known->second.visit].inside = false;
      continue;
    }
    const auto [place, is_new] = visitors_[index].try_emplace(name, region.visits.size());
    if (is_new) region.visits.push_back({name, world_.clock.time() - (1 - chord->entry) * length});
    Visitor& visitor = place->second;
    frame::Visit& visit = region.visits[visitor.visit];
    if (chord->entry_side != 0) visitor.entry_side = chord->entry_side;
    visit.inside = chord->exit_side == 0;
    if (!visit.inside && visitor.entry_side != 0 && visitor.entry_side != chord->exit_side)
      visit.passed = true;
  }
}

}  // namespace impactlab::sim
