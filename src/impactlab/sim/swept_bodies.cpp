#include "impactlab/sim/swept_bodies.hpp"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

using glm::dvec3;

constexpr double padding = 1e-3;      // m; covers the rounding of Bullet's boxes
constexpr double chord_error = 5e-5;  // m; how far a path may stray in a turning frame
constexpr double most_chords = 256;
constexpr std::size_t few_casts = 16;  // not worth sorting the obstacles for

glm::dmat3 axes_of(const btTransform& transform) {
  const btMatrix3x3& basis = transform.getBasis();
  return {to_glm(basis.getColumn(0)), to_glm(basis.getColumn(1)), to_glm(basis.getColumn(2))};
}

/// The shortest rotation from one set of axes to another, as its axis times its angle.
dvec3 turn_between(const glm::dmat3& from, const glm::dmat3& to) {
  glm::dquat change = glm::quat_cast(to * glm::transpose(from));
  if (change.w < 0) change = -change;
  const dvec3 axis(change.x, change.y, change.z);
  const double sine = glm::length(axis);
  return sine > 0 ? axis * (2 * std::atan2(sine, change.w) / sine) : dvec3(0);
}

/// A leg, prepared for tests against boxes.
class Probe {
 public:
  explicit Probe(const Leg& leg)
      : middle_((leg.from + leg.to) / 2.0),
        half_((leg.to - leg.from) / 2.0),
        extent_(glm::abs(half_)) {}

  /// By separating axes, which needs no division.
  bool meets(const dvec3& low, const dvec3& high) const {
    const dvec3 size = (high - low) / 2.0;
    const dvec3 offset = middle_ - low - size;
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(offset[axis]) > size[axis] + extent_[axis]) return false;
    }
    const dvec3 aside = glm::abs(glm::cross(half_, offset));
    return aside.x <= size.y * extent_.z + size.z * extent_.y &&
           aside.y <= size.z * extent_.x + size.x * extent_.z &&
           aside.z <= size.x * extent_.y + size.y * extent_.x;
  }

 private:
  dvec3 middle_;
  dvec3 half_;
  dvec3 extent_;
};

}  // namespace

glm::dmat3 SweptBodies::Obstacle::axes_at(double phase) const {
  const double angle = glm::length(turn);
  return angle > 0 ? glm::mat3_cast(glm::angleAxis(phase * angle, turn / angle)) * axes : axes;
}

std::optional<Strike> SweptBodies::Obstacle::cast(const Leg& leg) const {
  const dvec3 start = leg.from - (origin + leg.first_phase * move);
  const dvec3 path = leg.to - (origin + leg.last_phase * move) - start;
  const auto phase_at = [&](double share) {
    return glm::mix(leg.first_phase, leg.last_phase, share);
  };
  const auto local_at = [&](double share) {
    return (start + share * path) * axes_at(phase_at(share));
  };

  // In a turning frame the path is a curve. Follow the part of it that is within reach by chords.
  double first = 0;
  double last = 1;
  int chords = 1;
  if (const double angle = glm::length(turn) * (leg.last_phase - leg.first_phase); angle > 0) {
    const double length = glm::length(path);
    if (length > reach) {
      const double nearest = -glm::dot(start, path) / (length * length);
      first = std::max(nearest - reach / length, 0.0);
      last = std::min(nearest + reach / length, 1.0);
      if (first >= last) return std::nullopt;
    }
    const double stray = (last - first) * (last - first) * angle * (length / 4 + reach * angle / 8);
    chords =
        static_cast<int>(std::clamp(std::ceil(std::sqrt(stray / chord_error)), 1.0, most_chords));
  }

  dvec3 from = local_at(first);
  for (int chord = 0; chord < chords; ++chord) {
    const auto share_at = [&](double fraction) {
      return glm::mix(first, last, (chord + fraction) / chords);
    };
    const dvec3 to = local_at(share_at(1));
    if (const auto hit = robust::cast_ray(*entity->body->getCollisionShape(), from, to)) {
      const double phase = phase_at(share_at(hit->fraction));
      const glm::dmat3 turned = axes_at(phase);
      const dvec3 local = glm::mix(from, to, hit->fraction);
      const double length = glm::distance(from, to);
      return Strike{entity,
                    phase,
                    origin + phase * move + turned * local,
                    turned * hit->normal,
                    local,
                    (to - from) / length,
                    (hit->exit - hit->fraction) * length,
                    hit->back_face};
    }
    from = to;
  }
  return std::nullopt;
}

SweptBodies::Obstacle SweptBodies::sweep(Entity& entity) {
  const btTransform& now = entity.body->getWorldTransform();
  const btCollisionShape& shape = *entity.body->getCollisionShape();
  btVector3 low;
  btVector3 high;
  shape.getAabb(now, low, high);
  const dvec3 end = to_glm(now.getOrigin());
  const dvec3 origin = to_glm(entity.previous.getOrigin());
  const glm::dmat3 axes = axes_of(entity.previous);
  const bool turned = !(now.getBasis() == entity.previous.getBasis());
  const dvec3 turn = turned ? turn_between(axes, axes_of(now)) : dvec3(0);
  const double reach = glm::length(glm::max(to_glm(high) - end, end - to_glm(low))) + padding;

  const double swing = std::min(glm::length(turn), 2.0) * reach + padding + 1e-6 * glm::length(end);
  const dvec3 back = origin - end;
  const Box box{to_glm(low) + glm::min(back, 0.0) - swing,
                to_glm(high) + glm::max(back, 0.0) + swing};
  return {box, &entity, origin, end - origin, axes, turn, reach};
}

void SweptBodies::gather(const World& world, std::size_t casts) {
  if (drift_.update(world.activity, world.entities())) {
    still_.obstacles.clear();
    for (const std::unique_ptr<Entity>& entity : world.entities()) {
      if (!drift_.is_loose(*entity)) still_.obstacles.push_back(sweep(*entity));
    }
    still_.build(2);
  }
  loose_.obstacles.clear();
  for (Entity* entity : drift_.loose()) loose_.obstacles.push_back(sweep(*entity));
  loose_.build(casts <= few_casts ? loose_.obstacles.size() : 2);
}

void SweptBodies::Tree::build(std::size_t leaf_size) {
  nodes.clear();
  if (!obstacles.empty()) build(0, static_cast<std::uint32_t>(obstacles.size()), leaf_size);
}

void SweptBodies::Tree::build(std::uint32_t first, std::uint32_t last, std::size_t leaf_size) {
  const std::span members = std::span(obstacles).subspan(first, last - first);
  Box box = members[0].box;
  Box centers{box.low + box.high, box.low + box.high};
  for (const Obstacle& member : members) {
    const dvec3 center = member.box.low + member.box.high;
    box = {glm::min(box.low, member.box.low), glm::max(box.high, member.box.high)};
    centers = {glm::min(centers.low, center), glm::max(centers.high, center)};
  }
  const std::size_t index = nodes.size();
  nodes.push_back({box, first, members.size() <= leaf_size ? last : first});
  if (members.size() > leaf_size) {
    const dvec3 spread = centers.high - centers.low;
    const int axis = spread.x > std::max(spread.y, spread.z) ? 0 : spread.y > spread.z ? 1 : 2;
    const std::uint32_t half = (last - first) / 2;
    std::ranges::nth_element(members, members.begin() + half, {}, [axis](const Obstacle& member) {
      return std::pair(member.box.low[axis] + member.box.high[axis], member.entity->id);
    });
    build(first, first + half, leaf_size);
    build(first + half, last, leaf_size);
  }
  nodes[index].skip = static_cast<std::uint32_t>(nodes.size());
}

template <class Visit>
void SweptBodies::Tree::search(const Leg& leg, Visit visit) const {
  const Probe probe(leg);
  for (std::size_t index = 0; index < nodes.size();) {
    const Node& node = nodes[index];
    if (!probe.meets(node.box.low, node.box.high)) {
      index = node.skip;
      continue;
    }
    for (std::uint32_t member = node.first; member < node.last; ++member) {
      const Obstacle& obstacle = obstacles[member];
      if (probe.meets(obstacle.box.low, obstacle.box.high)) visit(obstacle);
    }
    ++index;
  }
}

std::optional<Strike> SweptBodies::first_strike(const Leg& leg,
                                                const scene::FilterBits& filter) const {
  std::optional<Strike> best;
  const auto cast = [&](const Obstacle& obstacle) {
    if (!filter.meets(filter_of(*obstacle.entity))) return;
    const std::optional<Strike> strike = obstacle.cast(leg);
    if (!strike || (best && best->phase < strike->phase)) return;
    // With two trees a tie goes to the older body, whichever of them it is in.
    const bool ties = best && best->phase == strike->phase;
    if (!ties || (drift_.has_snapshot() && strike->entity->id < best->entity->id)) best = strike;
  };
  loose_.search(leg, cast);
  if (!drift_.has_snapshot()) return best;
  still_.search(leg, [&](const Obstacle& obstacle) {
    if (!drift_.is_loose(*obstacle.entity)) cast(obstacle);
  });
  return best;
}

}  // namespace impactlab::sim
