#include "impactlab/sim/diagnostics.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>
#include <utility>

#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"

namespace impactlab::sim {
namespace {

/// A centre has tunnelled if it leaves a body by a face that looks away from the one that it came
/// in by, with at most this cosine between them. Any less is cutting a corner.
constexpr double opposite_faces = -0.5;

bool is_finite(const btVector3& vector) {
  return std::isfinite(vector.x() + vector.y() + vector.z());
}

bool is_finite(const btRigidBody& body) {
  const btTransform& transform = body.getWorldTransform();
  return is_finite(transform.getOrigin()) && is_finite(transform.getBasis()[0]) &&
         is_finite(body.getLinearVelocity()) && is_finite(body.getAngularVelocity());
}

float angle_between(const btMatrix3x3& from, const btMatrix3x3& to) {
  const btMatrix3x3 turn = to.timesTranspose(from);
  const btVector3 twice_sine(turn[2][1] - turn[1][2], turn[0][2] - turn[2][0],
                             turn[1][0] - turn[0][1]);
  return std::atan2(twice_sine.length(), turn[0][0] + turn[1][1] + turn[2][2] - 1);
}

/// Two poses show a turn only up to half a revolution. Where whole revolutions more would agree
/// with the body's angular velocity, they count.
float turn_rate(const Entity& entity, float step_length) {
  const float seen =
      angle_between(entity.previous.getBasis(), entity.body->getWorldTransform().getBasis());
  const float claimed = entity.body->getAngularVelocity().length() * step_length;
  const float rest = std::remainder(claimed, SIMD_2_PI);
  const bool agrees = std::abs(std::abs(rest) - seen) < 0.02F;
  return (agrees ? claimed - rest + std::copysign(seen, rest) : seen) / step_length;
}

}  // namespace

void Diagnostics::observe(double step_length) {
  refuse_overflow();
  records_.resize(world_.entities().size() + world_.activity.removals());
  read_contacts(step_length);

  Activity& activity = world_.activity;
  const bool obstacles_moved = world_.obstacles.update();
  // Disturbing one that is stirring already leaves the list as it is.
  for (Entity* entity : activity.stirring()) {
    Record& record = records_[entity->id];
    const bool moved = !(entity->body->getWorldTransform() == entity->previous);
    record.turn_rate = moved ? turn_rate(*entity, static_cast<float>(step_length)) : 0;
    if (!entity->is_dynamic()) continue;
    const bool deep = record.depth.overlap > embedded_depth;
    if (moved || (deep && record.deep_for < embedded_time)) activity.disturb(*entity);
    record.deep_for = deep ? record.deep_for + step_length : 0;
    if (moved || obstacles_moved) track_tunnelling(*entity);
  }
  if (!obstacles_moved) return;
  for (Entity* entity : activity.dynamic()) {
    if (!activity.is_stirring(*entity) &&
        world_.obstacles.may_have_passed(entity->previous.getOrigin()))
      track_tunnelling(*entity);
  }
}

void Diagnostics::refuse_overflow() const {
  const Entity* first = nullptr;
  for (const Entity* entity : world_.activity.stirring()) {
    if (!is_finite(*entity->body) && (first == nullptr || entity->id < first->id)) first = entity;
  }
  if (first == nullptr) return;
  throw std::runtime_error(
      fmt::format("the simulation stopped at {:.4g} s: the state of body '{}' is no longer finite",
                  world_.clock.time(), first->name()));
}

void Diagnostics::read_contacts(double step_length) {
  if (world_.clock.time() + step_length + embedded_time < unseen_until) return;
  contacts_.read(world_, step_length);
  for (const frame::BodyId id : contacts_.affected()) {
    const ContactReader::Depth depth = contacts_.depth_of(id);
    if (std::exchange(records_[id].depth, depth) == depth) continue;
    if (Entity* entity = world_.find(id)) world_.activity.disturb(*entity);
  }
}

void Diagnostics::track_tunnelling(Entity& entity) {
  Record& record = records_[entity.id];
  if (record.tunnelled) return;
  world_.obstacles.follow(entity.previous.getOrigin(), entity.body->getCenterOfMassPosition(),
                          [&](const Entity& obstacle, const Crossing& crossing) {
                            if (!may_collide(entity, obstacle)) return;
                            if (crossing.entry) {
                              record.inside = obstacle.id;
                              record.entry = *crossing.entry;
                            }
                            if (!crossing.exit || record.inside != obstacle.id) return;
                            if (glm::dot(record.entry, *crossing.exit) < opposite_faces)
                              record.tunnelled = true;
                            record.inside = frame::no_body;
                          });
  if (record.tunnelled) world_.activity.disturb(entity);
}

frame::Body Diagnostics::describe(const Entity& entity, std::vector<Share>& shares) const {
  const Record record = entity.id < records_.size() ? records_[entity.id] : Record{};
  const btRigidBody& rigid = *entity.body;
  frame::Body body{
      .id = entity.id,
      .info = entity.info,
      .pose = to_pose(entity.pose()),
      .velocity = to_glm(rigid.getLinearVelocity()),
      .angular_velocity = to_glm(rigid.getAngularVelocity()),
      .low = to_glm(rigid.getBroadphaseProxy()->m_aabbMin),
      .high = to_glm(rigid.getBroadphaseProxy()->m_aabbMax),
      .turn_rate = record.turn_rate,
      .overlap = record.depth.overlap,
      .asleep = !rigid.isActive(),
      .tunnelled = record.tunnelled,
      .embedded = record.deep_for >= embedded_time,
      .history = entity.history,
  };
  if (!entity.is_dynamic()) return body;

  const btMatrix3x3& basis = rigid.getWorldTransform().getBasis();
  const double mass = entity.info->mass;
  const glm::dvec3 center = to_glm(rigid.getCenterOfMassPosition());
  const glm::dvec3 momentum = mass * glm::dvec3(body.velocity);
  const glm::dvec3 spin_momentum =
      to_glm(basis * (rigid.getLocalInertia() * (rigid.getAngularVelocity() * basis)));
  const double kinetic = (glm::dot(momentum, glm::dvec3(body.velocity)) +
                          glm::dot(spin_momentum, glm::dvec3(body.angular_velocity))) /
                         2;
  const double potential = -mass * glm::dot(world_.scene.world.gravity, center);
  body.kinetic_energy = static_cast<float>(kinetic);
  body.potential_energy = static_cast<float>(potential);
  shares.push_back({.momentum = momentum,
                    .angular_momentum = spin_momentum + glm::cross(center, momentum),
                    .kinetic_energy = kinetic,
                    .potential_energy = potential,
                    .id = entity.id,
                    .overlap = body.overlap,
                    .speed = glm::length(body.velocity),
                    .awake = !body.asleep,
                    .tunnelled = body.tunnelled,
                    .embedded = body.embedded,
                    .splinter = entity.info->splinter,
                    .stuck = body.embedded && record.depth.in_splinter});
  return body;
}

void Diagnostics::Share::add_to(frame::Metrics& metrics) const {
  metrics.kinetic_energy += kinetic_energy;
  metrics.potential_energy += potential_energy;
  metrics.momentum += momentum;
  metrics.angular_momentum += angular_momentum;
  metrics.deepest_overlap = std::max<double>(metrics.deepest_overlap, overlap);
  metrics.top_speed = std::max<double>(metrics.top_speed, speed);
  metrics.dynamic_bodies += 1;
  metrics.awake += awake ? 1 : 0;
  metrics.tunnelled += tunnelled ? 1 : 0;
  metrics.embedded += embedded ? 1 : 0;
  metrics.splinters += splinter ? 1 : 0;
  metrics.stuck_splinters += stuck ? 1 : 0;
}

void Diagnostics::renew_backdrop() {
  backdrop_.reset();
  backdrop_shares_.clear();
  if (!drift_.has_snapshot()) return;
  std::vector<frame::Body> all;
  all.reserve(world_.entities().size());
  for (const auto& entity : world_.entities()) all.push_back(describe(*entity, backdrop_shares_));
  backdrop_ = std::make_shared<const frame::Backdrop>(std::move(all));
}

void Diagnostics::report(frame::Frame& frame) {
  if (drift_.update(world_.activity, world_.entities())) renew_backdrop();
  std::vector<frame::Body> own;
  std::vector<Share> shares;
  own.reserve(drift_.loose().size());
  for (const Entity* entity : drift_.loose()) own.push_back(describe(*entity, shares));
  frame.bodies = {backdrop_, std::move(own)};

  // In order of id, so that the sums' rounding does not depend on when the backdrop was made.
  frame::Metrics sums = frame.metrics;
  auto next = shares.begin();
  for (const Share& old : backdrop_shares_)
    (next != shares.end() && next->id == old.id ? *next++ : old).add_to(sums);
  for (; next != shares.end(); ++next) next->add_to(sums);
  frame.metrics = sums;
  contacts_.report(frame);
}

}  // namespace impactlab::sim
