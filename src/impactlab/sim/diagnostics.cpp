#include "impactlab/sim/diagnostics.hpp"

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>
#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

/// A body is embedded once it has been this deep (m) for this long (s).
constexpr float embedded_depth = 0.002F;
constexpr double embedded_time = 0.1;

/// A contact across a wider gap (m) is shown only if it pushes.
constexpr float touching_gap = 0.001F;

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
  for (const auto& entity : world_.entities()) {
    if (!is_finite(*entity->body)) {
      throw std::runtime_error(fmt::format(
          "the simulation stopped at {:.4g} s: the state of body '{}' is no longer finite",
          world_.clock.time(), entity->name()));
    }
    if (entity->id >= records_.size()) records_.resize(entity->id + 1);
    records_[entity->id].overlap = 0;
    records_[entity->id].in_splinter = false;
  }
  contacts_.clear();
  if (world_.clock.time() + step_length + embedded_time >= unseen_until) read_contacts(step_length);

  const bool obstacles_moved = world_.obstacles.update();
  for (const auto& entity : world_.entities()) {
    Record& record = records_[entity->id];
    const btTransform& now = entity->body->getWorldTransform();
    const bool moved = !(now == entity->previous);
    record.turn_rate = moved ? turn_rate(*entity, static_cast<float>(step_length)) : 0;
    if (!entity->is_dynamic()) continue;
    record.deep_for = record.overlap > embedded_depth ? record.deep_for + step_length : 0;
    if (!record.tunnelled && (moved || obstacles_moved)) track_tunnelling(*entity, record);
  }
}

void Diagnostics::read_contacts(double step_length) {
  btDispatcher& dispatcher = *world_.bullet().getDispatcher();
  for (int index = 0; index < dispatcher.getNumManifolds(); ++index) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(index);
    for (int corner = 0; corner < manifold.getNumContacts(); ++corner) {
      const btManifoldPoint& point = manifold.getContactPoint(corner);
      const float depth = -point.getDistance();
      if (depth < -touching_gap && point.getAppliedImpulse() <= 0) continue;
      const Entity& a = entity_of(*manifold.getBody0());
      const Entity& b = entity_of(*manifold.getBody1());
      contacts_.push_back({to_glm(point.getPositionWorldOnB()), to_glm(point.m_normalWorldOnB),
                           depth, point.getAppliedImpulse() / static_cast<float>(step_length), a.id,
                           b.id});
      for (const frame::BodyId id : {a.id, b.id}) {
        records_[id].overlap = std::max(records_[id].overlap, depth);
        if (depth > embedded_depth && a.info->splinter && b.info->splinter)
          records_[id].in_splinter = true;
      }
    }
  }
}

void Diagnostics::track_tunnelling(const Entity& entity, Record& record) const {
  world_.obstacles.follow(entity.previous.getOrigin(), entity.body->getCenterOfMassPosition(),
                          [&record](const Entity& obstacle, const Crossing& crossing) {
                            if (crossing.entry) {
                              record.inside = obstacle.id;
                              record.entry = *crossing.entry;
                            }
                            if (!crossing.exit || record.inside != obstacle.id) return;
                            if (glm::dot(record.entry, *crossing.exit) < opposite_faces)
                              record.tunnelled = true;
                            record.inside = frame::no_body;
                          });
}

void Diagnostics::add_body(const Entity& entity, frame::Frame& frame) const {
  const Record record = entity.id < records_.size() ? records_[entity.id] : Record{};
  const btRigidBody& rigid = *entity.body;
  frame::Body& body = frame.bodies.emplace_back(frame::Body{
      .id = entity.id,
      .info = entity.info,
      .pose = to_pose(entity.pose()),
      .velocity = to_glm(rigid.getLinearVelocity()),
      .angular_velocity = to_glm(rigid.getAngularVelocity()),
      .low = to_glm(rigid.getBroadphaseProxy()->m_aabbMin),
      .high = to_glm(rigid.getBroadphaseProxy()->m_aabbMax),
      .turn_rate = record.turn_rate,
      .overlap = record.overlap,
      .asleep = !rigid.isActive(),
      .tunnelled = record.tunnelled,
      .embedded = record.deep_for >= embedded_time,
  });
  if (!entity.is_dynamic()) return;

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

  frame::Metrics& metrics = frame.metrics;
  metrics.kinetic_energy += kinetic;
  metrics.potential_energy += potential;
  metrics.momentum += momentum;
  metrics.angular_momentum += spin_momentum + glm::cross(center, momentum);
  metrics.deepest_overlap = std::max<double>(metrics.deepest_overlap, body.overlap);
  metrics.top_speed = std::max<double>(metrics.top_speed, glm::length(body.velocity));
  metrics.dynamic_bodies += 1;
  metrics.awake += body.asleep ? 0 : 1;
  metrics.tunnelled += body.tunnelled ? 1 : 0;
  metrics.embedded += body.embedded ? 1 : 0;
  metrics.splinters += entity.info->splinter ? 1 : 0;
  metrics.stuck_splinters += body.embedded && record.in_splinter ? 1 : 0;
}

void Diagnostics::report(frame::Frame& frame) const {
  frame.bodies.reserve(world_.entities().size());
  for (const auto& entity : world_.entities()) add_body(*entity, frame);
  frame.contacts = contacts_;
  frame.metrics.contacts = static_cast<int>(contacts_.size());
}

}  // namespace impactlab::sim
