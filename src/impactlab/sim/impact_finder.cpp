#include "impactlab/sim/impact_finder.hpp"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <algorithm>
#include <utility>

#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// Between bodies that already touch, a collision raises the force at least this many times.
constexpr float sudden_rise = 3;
/// It is also faster than this (m/s), at which a sliding box rocks on Bullet's changing points.
constexpr float chatter = 0.3F;
/// Points whose normals have at least this cosine belong to one collision.
constexpr float same_face = 0.9F;
constexpr float end_of_step = 0.999F;

/// How one body's point of a contact moved in a step. Heights are along the normal.
struct PointPath {
  glm::vec3 velocity_before;
  glm::vec3 velocity_after;
  float height_before;
  float height_after;
};

PointPath path_of(const btRigidBody& body, const btTransform& before, const btVector3& linear,
                  const btVector3& angular, const btVector3& local, const btVector3& place,
                  const btVector3& normal) {
  const btTransform& after = body.getWorldTransform();
  // The engines give a point as it was at the step's start, at its end, or at the time of impact.
  const btScalar since = before(local).distance(place);
  const btScalar whole = since + after(local).distance(place);
  btVector3 arm_before = before.getBasis() * local;
  btVector3 arm_after = after.getBasis() * local;
  btVector3 arm = arm_before.lerp(arm_after, whole > 0 ? since / whole : 0);
  // A ball's surface turns away under its contact.
  if (body.getCollisionShape()->getShapeType() == SPHERE_SHAPE_PROXYTYPE)
    arm = arm_before = arm_after = normal * std::copysign(local.length(), arm.dot(normal));
  return {to_glm(linear + angular.cross(arm)), to_glm(body.getVelocityInLocalPoint(arm)),
          static_cast<float>(normal.dot(before.getOrigin() + arm_before)),
          static_cast<float>(normal.dot(after.getOrigin() + arm_after))};
}

/// The speed at the surface, of what has `speed` at a height of `gap` and falls towards it.
float speed_at_surface(float speed, float gap, float fall) {
  return std::sqrt(std::max(speed * speed + 2 * fall * gap, 0.0F));
}

}  // namespace

/// A contact point, or a weighted sum of several.
struct ImpactFinder::Reading {
  glm::vec3 point{0};
  glm::vec3 normal{0};
  float closing = 0;  ///< As the step began.
  float parting = 0;  ///< As it ended.
  float sliding = 0;
  float gap_before = 0;
  float gap_after = 0;
  float impulse = 0;

  /// Makes this the mean of the two, by impulse.
  void merge(const Reading& other) {
    impulse += other.impulse;
    const float share = other.impulse / impulse;
    point = glm::mix(point, other.point, share);
    normal = glm::mix(normal, other.normal, share);
    for (const auto part : {&Reading::closing, &Reading::parting, &Reading::sliding,
                            &Reading::gap_before, &Reading::gap_after}) {
      this->*part = glm::mix(this->*part, other.*part, share);
    }
  }
};

const ImpactFinder::Motion& ImpactFinder::motion_of(const Entity& entity) const {
  static const Motion still;
  return entity.id < motions_.size() && motions_[entity.id].step == step_ ? motions_[entity.id]
                                                                          : still;
}

void ImpactFinder::before_step(const World& world) {
  step_ = world.activity.now();
  start_ = world.clock.time();
  motions_.resize(world.entities().size() + world.activity.removals());
  for (const Entity* entity : world.activity.stirring()) {
    motions_[entity->id] = {step_, entity->body->getLinearVelocity(),
                            entity->body->getAngularVelocity()};
  }
}

bool ImpactFinder::note_fast_bodies(const World& world) {
  bool any = false;
  for (const Entity* entity : world.activity.stirring()) {
    Motion& motion = motions_[entity->id];
    if (motion.step != step_) continue;
    // Bullet works out a kinematic body's velocity during the step.
    if (!entity->is_dynamic())
      motion = {step_, entity->body->getLinearVelocity(), entity->body->getAngularVelocity()};
    const frame::Model& model = *entity->info->model;
    const float reach = glm::distance(model.low, model.high);
    motion.is_fast =
        motion.linear.length() + motion.angular.length() * reach > frame::Impact::slowest / 2;
    any = any || motion.is_fast;
  }
  return any;
}

void ImpactFinder::gather_pushes(const World& world) {
  btDispatcher& dispatcher = *world.bullet().getDispatcher();
  const int count = dispatcher.getNumManifolds();
  for (int index = 0; index < count; ++index) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(index);
    if (manifold.getNumContacts() == 0) continue;
    const Entity& first = entity_of(*manifold.getBody0());
    const Entity& second = entity_of(*manifold.getBody1());
    if (!motion_of(first).is_fast && !motion_of(second).is_fast) continue;
    const std::uint64_t pair =
        std::uint64_t{std::min(first.id, second.id)} << 32U | std::max(first.id, second.id);
    for (int corner = 0; corner < manifold.getNumContacts(); ++corner) {
      const btManifoldPoint& point = manifold.getContactPoint(corner);
      if (point.getAppliedImpulse() > 0) pushes_.push_back({pair, &first, &second, &point});
    }
  }
  std::ranges::stable_sort(pushes_, {}, &Push::pair);
}

ImpactFinder::Reading ImpactFinder::read(const Push& push) const {
  const btManifoldPoint& point = *push.point;
  const auto path = [&](const Entity& entity, const btVector3& local, const btVector3& place) {
    const Motion& motion = motion_of(entity);
    return path_of(*entity.body,
                   motion.step == step_ ? entity.previous : entity.body->getWorldTransform(),
                   motion.linear, motion.angular, local, place, point.m_normalWorldOnB);
  };
  const PointPath a = path(*push.first, point.m_localPointA, point.getPositionWorldOnA());
  const PointPath b = path(*push.second, point.m_localPointB, point.getPositionWorldOnB());
  const glm::vec3 normal = to_glm(point.m_normalWorldOnB);
  const glm::vec3 approach = b.velocity_before - a.velocity_before;
  return {.point = to_glm(point.getPositionWorldOnB()),
          .normal = push.first->id < push.second->id ? normal : -normal,
          .closing = glm::dot(approach, normal),
          .parting = glm::dot(a.velocity_after - b.velocity_after, normal),
          .sliding = glm::length(glm::cross(approach, normal)),
          .gap_before = a.height_before - b.height_before,
          .gap_after = a.height_after - b.height_after,
          .impulse = static_cast<float>(point.getAppliedImpulse())};
}

ImpactFinder::Touch ImpactFinder::judge(std::span<const Push> pushes, Touch* earlier) {
  Touch touch{.pair = pushes.front().pair};
  Reading hardest;
  for (const Push& push : pushes) {
    const Reading reading = read(push);
    touch.force += reading.impulse / length_;
    if (hardest.impulse == 0 ||
        reading.impulse * reading.closing > hardest.impulse * hardest.closing)
      hardest = reading;
  }
  const bool continues = earlier != nullptr && earlier->unfinished;
  if (!continues && hardest.closing < frame::Impact::slowest) return touch;

  Reading blow;
  for (const Push& push : pushes) {
    const Reading reading = read(push);
    if (glm::dot(reading.normal, hardest.normal) > same_face &&
        reading.closing >= std::min(hardest.closing, hardest.closing / 4))
      blow.merge(reading);
  }
  if (!(blow.impulse > 0)) return touch;
  const auto [a, b] = std::minmax(pushes.front().first, pushes.front().second,
                                  [](const Entity* x, const Entity* y) { return x->id < y->id; });
  const auto gravity_on = [&](const Entity& entity) {
    return glm::vec3(motion_of(entity).is_fast && entity.is_dynamic()
                         ? to_glm(entity.body->getGravity())
                         : glm::dvec3(0));
  };
  const float fall = glm::dot(gravity_on(*b) - gravity_on(*a), blow.normal);

  frame::Impact impact;
  if (continues) {
    impact = *std::exchange(earlier->unfinished, std::nullopt);
    impact.time = start_;
    impact.impulse += blow.impulse;
  } else {
    const bool is_sudden =
        earlier == nullptr || (blow.closing > chatter &&
                               (earlier->collided || touch.force > sudden_rise * earlier->force));
    // A body that is driven through another keeps closing.
    const bool is_braked = blow.closing + blow.parting + fall * length_ > 0;
    if (!is_sudden || !is_braked || blow.closing < frame::Impact::slowest) return touch;
    const float gap = std::clamp(blow.gap_before, 0.0F, blow.closing * length_);
    const float closing =
        std::max(speed_at_surface(blow.closing, gap, fall), frame::Impact::slowest);
    impact = {.time = start_ + std::min(2 * gap / (blow.closing + closing), length_ * end_of_step),
              .a = a->id,
              .b = b->id,
              .material_a = a->info->look.material,
              .material_b = b->info->look.material,
              .point = blow.point,
              .normal = glm::normalize(blow.normal),
              .closing_speed = closing,
              .sliding_speed = blow.sliding,
              .impulse = blow.impulse};
  }
  if (blow.parting > 0) {
    const float gap = std::clamp(blow.gap_after, 0.0F, blow.parting * length_);
    impact.parting_speed = speed_at_surface(blow.parting, gap, fall);
  }
  const bool still_closes = blow.parting < -frame::Impact::slowest / 2;
  touch.collided = !still_closes;
  if (still_closes && !continues) {
    touch.unfinished = impact;
  } else {
    impacts_.push_back(impact);
  }
  return touch;
}

void ImpactFinder::after_step(const World& world, double length) {
  length_ = static_cast<float>(length);
  impacts_.clear();
  pushes_.clear();
  if (note_fast_bodies(world)) gather_pushes(world);

  std::vector<Touch> earlier = std::exchange(touches_, {});
  touches_.reserve(earlier.size());
  auto known = earlier.begin();
  for (auto first = pushes_.begin(); first != pushes_.end();) {
    const std::uint64_t pair = first->pair;
    const auto last =
        std::find_if(first, pushes_.end(), [&](const Push& push) { return push.pair != pair; });
    while (known != earlier.end() && known->pair < pair) ++known;
    const bool is_known = known != earlier.end() && known->pair == pair;
    touches_.push_back(judge({first, last}, is_known ? &*known : nullptr));
    first = last;
  }
  // These were braked and then touched no more: a graze, or one of the two has gone.
  for (const Touch& touch : earlier) {
    if (touch.unfinished) impacts_.emplace_back(*touch.unfinished).time = start_;
  }
  std::ranges::stable_sort(impacts_, {}, &frame::Impact::time);
}

}  // namespace impactlab::sim
