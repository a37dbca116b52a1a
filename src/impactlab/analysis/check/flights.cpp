#include <BulletCollision/CollisionShapes/btCollisionShape.h>
#include <fmt/core.h>

#include <map>

#include "impactlab/analysis/check/survey.hpp"
#include "impactlab/sim/air_drag.hpp"

// Follows the centre of each moving body through its arcs, bounces and slides among the bodies that
// stay put, and judges each impact.

namespace impactlab::analysis {
namespace {

using scene::Fix;

constexpr double slice = 1.0 / 60;     // s; the path is straight for this long
constexpr double longest_flight = 20;  // s
/// After this long, the bodies that move are no longer where they started.
constexpr double shelf_life = 0.5;
constexpr double resting_speed = 0.5;  // m/s
constexpr double visible_bounce_speed = 1;
constexpr double least_bounciness = 0.1;
constexpr double dead_restitution = 0.05;
/// Bullet's CCD ignores an approach shorter than its allowed penetration.
constexpr double shortest_sweep = 0.04;
constexpr double highest_useful_rate = 5000;
constexpr std::size_t copies_followed = 16;
constexpr int most_impacts_in_slice = 4;

struct Flight {
  const sim::Entity* entity = nullptr;
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  double start = 0;
};

bool stays_put(const scene::Body& body) {
  if (body.type == scene::BodyType::fixed) return true;
  return body.type == scene::BodyType::kinematic && !body.motion &&
         body.velocity == glm::dvec3(0) && body.angular_velocity == glm::dvec3(0);
}

bool is_swept(const btRigidBody& body, double travel) {
  const double threshold = body.getCcdMotionThreshold();
  return threshold > 0 && travel > std::max(threshold, shortest_sweep);
}

void judge_tunnelling(Survey& survey, const sim::Entity& entity, const Survey::Hit& hit,
                      double speed) {
  if (survey.has(Fix::continuous_collision)) return;
  const double step_hz = survey.scene().world.step_hz;
  const double travel = speed / step_hz;
  const btRigidBody& body = *survey.as_built(entity).body;
  const bool swept = is_swept(body, travel);
  if (swept && body.getCollisionShape()->isConvex()) return;
  const std::optional<double> thickness = survey.thickness(hit, 2 * travel);
  if (!thickness) return;

  // Once its centre is past the middle of the obstacle, it is pushed out on the far side.
  const bool tumbles = survey.spins(entity);
  const double lead = tumbles ? least_width(entity) / 2 : reach(entity, -hit.normal);
  const double safe = lead + *thickness / 2 + survey.as_built(entity).info->outset +
                      survey.as_built(*hit.entity).info->outset;
  if (travel <= safe || !survey.is_new(Pitfall::tunnelling, entity, *hit.entity)) return;

  Finding finding{Pitfall::tunnelling, {entity.name(), hit.entity->name()}};
  finding.message = fmt::format(
      "'{}' meets '{}', {}, at {:.3g} m/s. That is {} a step at {:g} Hz, and from {} a step it can "
      "pass through.{}",
      entity.name(), hit.entity->name(),
      *thickness > 0 ? "which is " + length_text(*thickness) + " thick"
                     : "a mesh with no thickness",
      speed, length_text(travel), step_hz, length_text(safe),
      swept ? " Bullet's CCD is on, but it skips compounds." : "");
  finding.remedy = {{"world.fixes.continuous_collision", "true"}};
  finding.fix = "Set world.fixes.continuous_collision=true, as world.profile=robust does.";
  if (const double rate = std::ceil(speed / safe / 10) * 10; rate <= highest_useful_rate) {
    finding.fix += fmt::format(" In plain Bullet, set world.step_hz={:g}.", rate);
  }
  if (body.getCollisionShape()->isConvex() && travel > shortest_sweep) {
    finding.fix += fmt::format(
        " Bullet's own CCD also stops it, but spoils the bounce: body.{0}.ccd_threshold={1:.2g} "
        "and body.{0}.ccd_radius={2:.2g}.",
        entity.info->source, least_width(entity) / 2, least_width(entity) / 5);
  }
  survey.findings.push_back(std::move(finding));
}

void judge_bounce(Survey& survey, const sim::Entity& entity, const sim::Entity& floor,
                  double speed) {
  const scene::Body& body = survey.source(entity);
  const double own = body.restitution;
  const double other = survey.source(floor).restitution;
  if (own < least_bounciness || other >= dead_restitution || speed < visible_bounce_speed ||
      body.sticky || floor.is_dynamic() || !survey.is_new(Pitfall::lost_bounce, entity, floor)) {
    return;
  }
  const std::string key = fmt::format("body.{}.restitution", floor.info->source);
  survey.findings.push_back(
      {Pitfall::lost_bounce,
       {entity.name(), floor.name()},
       fmt::format("'{}' has a restitution of {:g}, but '{}' has {:g}, and Bullet multiplies the "
                   "two. It arrives at {:.3g} m/s and leaves at {:.3g}, not {:.3g}.",
                   entity.name(), own, floor.name(), other, speed, speed * own * other,
                   speed * own),
       fmt::format("Set {}=1, so that each body bounces by its own value.", key),
       {{key, "1"}}});
}

/// Judges an impact and turns the flight away from it. Returns whether the flight goes on.
bool meet(Survey& survey, Flight& flight, const Survey::Hit& hit, double age) {
  const sim::Entity& entity = *flight.entity;
  const scene::Body& body = survey.source(entity);
  const scene::Body& obstacle = survey.source(*hit.entity);
  const double approach = -glm::dot(flight.velocity, hit.normal);
  // The surfaces met earlier than the centre did, by the body's reach.
  const double lead = reach(entity, -hit.normal);
  const double pull = -glm::dot(survey.scene().world.gravity * body.linear_factor, hit.normal);
  const double speed = std::sqrt(std::max(0.0, approach * approach - 2 * pull * lead));

  if (!stays_put(obstacle)) {
    const double fall = hit.entity->is_dynamic() ? pull * age : 0;
    const double closing = speed - fall + glm::dot(survey.velocity(*hit.entity), hit.normal);
    if (age < shelf_life && closing > 0) judge_tunnelling(survey, entity, hit, closing);
    return false;
  }
  judge_tunnelling(survey, entity, hit, speed);
  judge_bounce(survey, entity, *hit.entity, speed);

  const double restitution = body.restitution * obstacle.restitution;
  glm::dvec3 belt = obstacle.surface_velocity;
  belt -= glm::dot(belt, hit.normal) * hit.normal;
  glm::dvec3 slide = flight.velocity + approach * hit.normal - belt;
  if (const double sliding = glm::length(slide); sliding > 0) {
    const double braking = body.friction * obstacle.friction * (approach + restitution * speed);
    const bool rolls = body.shape.kind == scene::ShapeKind::sphere;
    // A ball that has lost two sevenths of its speed rolls, and loses no more.
    const double least =
        rolls ? std::min(sliding, glm::length(survey.velocity(entity)) * 5 / 7) : 0;
    slide *= std::max(sliding - braking, least) / sliding;
  }
  flight.position = hit.point + lead * hit.normal;
  flight.velocity = belt + slide + restitution * speed * hit.normal;
  return !body.sticky && (glm::length(flight.velocity) > resting_speed || pull < 0);
}

void follow(Survey& survey, Flight flight) {
  const scene::Body& body = survey.source(*flight.entity);
  double length = std::min(longest_flight, survey.scene().duration - flight.start);
  if (body.explosive && body.explosive->fuse) length = std::min(length, *body.explosive->fuse);
  const glm::dvec3 gravity = survey.scene().world.gravity * body.linear_factor;
  const scene::Air& air = survey.scene().world.air;
  const double drag =
      air.density * sim::drag_area(*flight.entity) / (2 * flight.entity->info->mass);
  const double damping = std::pow(1 - body.linear_damping, slice);
  for (int count = 0; count * slice < length; ++count) {
    const glm::dvec3 airspeed = flight.velocity - air.wind;
    const glm::dvec3 braking = body.linear_factor * (drag * glm::length(airspeed) * slice);
    flight.velocity -= airspeed * braking / (1.0 + braking);
    flight.velocity = flight.velocity * damping + gravity * (slice / 2);
    double left = slice;
    for (int impacts = 0; impacts < most_impacts_in_slice; ++impacts) {
      const glm::dvec3 end = flight.position + flight.velocity * left;
      if (glm::distance(end, flight.position) < 1e-6) break;
      const auto hit = survey.cast(flight.position, end, *flight.entity);
      if (!hit) {
        flight.position = end;
        break;
      }
      left *= 1 - glm::distance(flight.position, hit->point) / glm::distance(flight.position, end);
      if (!meet(survey, flight, *hit, count * slice)) return;
    }
    flight.velocity += gravity * (slice / 2);
  }
}

/// Each scene body's dynamic copies that no joint holds.
std::map<std::string_view, std::vector<const sim::Entity*>> free_bodies(const Survey& survey) {
  std::map<std::string_view, std::vector<const sim::Entity*>> copies;
  std::set<std::string_view> held;
  for (const scene::Joint& joint : survey.joints()) held.insert({joint.a, joint.b});
  for (const auto& entity : survey.world().entities()) {
    if (entity->is_dynamic() && !held.contains(entity->name())) {
      copies[entity->info->source].push_back(entity.get());
    }
  }
  return copies;
}

void follow_action(Survey& survey, const scene::Action& action, const sim::Entity& entity) {
  const scene::Body& body = survey.source(entity);
  if (action.verb == scene::Action::Verb::launch) {
    follow(survey, {&entity, action.position.value_or(body.placement.position),
                    action.velocity.value_or(body.launch_velocity()), action.at});
  } else if (action.verb == scene::Action::Verb::impulse && body.starts()) {
    const glm::dvec3 kick = action.impulse * body.linear_factor / double{entity.info->mass};
    follow(survey, {&entity, center_of(entity), survey.velocity(entity) + kick, action.at});
  }
}

}  // namespace

void check_flights(Survey& survey) {
  std::set<const sim::Entity*> supported;
  for (const Survey::Touch& touch : survey.touches()) {
    const double pull = glm::dot(touch.normal, survey.scene().world.gravity);
    if (pull != 0) supported.insert(pull < 0 ? touch.a : touch.b);
  }

  const auto all = free_bodies(survey);
  for (const auto& [name, copies] : all) {
    const scene::Body& body = survey.source(*copies.front());
    if (!body.starts()) continue;
    const std::size_t count = std::min(copies.size(), copies_followed);
    for (std::size_t index = 0; index < count; ++index) {
      const sim::Entity& entity =
          *copies[index * (copies.size() - 1) / std::max<std::size_t>(count - 1, 1)];
      if (survey.velocity(entity) == glm::dvec3(0) && supported.contains(&entity)) continue;
      follow(survey, {&entity, center_of(entity), survey.velocity(entity)});
    }
  }
  for (const scene::Action& action : survey.scene().actions) {
    const scene::Body* body = survey.scene().find_body(action.body);
    const auto found = body != nullptr ? all.find(body->name) : all.end();
    if (found == all.end()) continue;
    const sim::Entity* named = survey.world().find(action.body);
    follow_action(survey, action, named != nullptr ? *named : *found->second.front());
  }
}

}  // namespace impactlab::analysis
