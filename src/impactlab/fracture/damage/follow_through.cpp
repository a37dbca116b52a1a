#include "impactlab/fracture/damage/follow_through.hpp"

#include <algorithm>

namespace impactlab::fracture::detail {
namespace {

/// A strike sends pieces off at no more than this share of its speed.
constexpr double strike_share = 0.25;

/// A sheet is thin below this share of the hitter's size.
constexpr double thin_share = 0.12;
constexpr double longest_passage = 0.2;  // s

btRigidBody* dynamic_hitter(const Hit& hit) {
  btRigidBody* body = hit.hitter != nullptr ? btRigidBody::upcast(hit.hitter) : nullptr;
  return body != nullptr && body->getInvMass() > 0 ? body : nullptr;
}

btVector3 hitter_arm(const Hit& hit) {
  return detail::hitter_arm(*hit.part, hit.patch, *hit.hitter);
}

/// Takes a share of the hit's impulse back from both bodies.
void undo(const Hit& hit, double share) {
  const RigidPart& part = *hit.part;
  const double unit = part.unit();
  const Mat3 basis = part.place().basis;
  const Wrench& impulse = hit.patch.load;
  const btVector3 linear = to_game(basis * impulse.force * share, unit);
  const auto angular = [&](const Vec3& point) {
    return to_game(basis * impulse.torque_about(point) * share, unit * unit);
  };
  if (!part.held()) {
    part.body()->applyCentralImpulse(-linear);
    part.body()->applyTorqueImpulse(-angular(part.center()));
  }
  if (btRigidBody* hitter = dynamic_hitter(hit)) {
    hitter->applyImpulse(linear, hitter_arm(hit));
    hitter->applyTorqueImpulse(angular(hit.patch.region.center()));
    hitter->activate();
  }
}

/// A hitter that has bounced off in the rest of the step goes back to where it hit.
void bring_back(const Hit& hit) {
  btRigidBody* hitter = dynamic_hitter(hit);
  if (hitter == nullptr || hit.twin != nullptr || !hit.part->held() ||
      hitter->getNumConstraintRefs() > 0)
    return;
  const Pose place = hit.part->place();
  const double unit = hit.part->unit();
  const Vec3 normal = place.basis * hit.patch.normal;
  const Vec3 point = to_si(hitter->getCenterOfMassPosition() + hitter_arm(hit), unit);
  const double gap = dot(place(hit.patch.region.center()) - point, normal) - hit.size;
  if (gap <= 0) return;
  btTransform moved = hitter->getWorldTransform();
  moved.getOrigin() += to_game(normal * gap, unit);
  hitter->setCenterOfMassTransform(moved);
}

double relative_speed(const Hit& hit) {
  const RigidPart& part = *hit.part;
  const Vec3 arm = part.place().basis * (hit.patch.region.center() - part.center());
  btVector3 velocity = part.body()->getVelocityInLocalPoint(to_game(arm, part.unit()));
  if (const btRigidBody* mover = btRigidBody::upcast(hit.hitter))
    velocity -= mover->getVelocityInLocalPoint(hitter_arm(hit));
  return velocity.length() * part.unit();
}

/// A held part takes no momentum back, so a free hitter simply returns towards the motion that it
/// had. That holds however it has turned or rubbed since.
bool restore_motion(const Hit& hit) {
  btRigidBody* hitter = dynamic_hitter(hit);
  if (hitter == nullptr || !hit.motion_before || !hit.part->held() ||
      hitter->getNumConstraintRefs() > 0)
    return false;
  const auto share = static_cast<btScalar>(std::max(1 - hit.borne * hit.completion, 0.0));
  hitter->setLinearVelocity(hitter->getLinearVelocity().lerp(
      to_game(hit.motion_before->linear, hit.part->unit()), share));
  hitter->setAngularVelocity(
      hitter->getAngularVelocity().lerp(to_game(hit.motion_before->angular), share));
  hitter->activate();
  return true;
}

/// Undoes what the part did not bear of the hits of one hitter. A light body between heavy ones
/// only passes an impulse on, so less is undone where the two would meet faster than they first
/// did.
void undo_excess(std::span<Hit* const> hits) {
  if (restore_motion(*hits.front())) return bring_back(*hits.front());
  constexpr int most_halvings = 10;
  const auto undo_all = [&](double share) {
    for (const Hit* hit : hits) undo(*hit, share * std::max(1 - hit->borne * hit->completion, 0.0));
  };
  const auto is_too_fast = [](const Hit* hit) { return relative_speed(*hit) > hit->full_speed; };
  double share = 1;
  undo_all(share);
  for (int halving = 1; halving <= most_halvings && std::ranges::any_of(hits, is_too_fast);
       ++halving) {
    const double less = halving < most_halvings ? share / 2 : share;
    undo_all(-less);
    share -= less;
  }
  bring_back(*hits.front());
}

/// The loose pieces before a hitter, as one mass. Each takes a share `weight` of the change of
/// speed.
struct Plug {
  std::vector<std::pair<int, double>> masses;  ///< By node, with its weight.
  double mass = 0;
  double speed = 0;  ///< Along the hit.
};

Plug plug_before(Structure& structure, const Hit& hit, const Structure::Sets& sets) {
  const RigidPart& part = *hit.part;
  const Structure::Member& member = structure.members[part.member];
  const Patch& patch = hit.patch;
  const int nearest = part.finder().nearest(part.lattice, patch.region.center()).piece;
  const double piece_size = part.lattice.cell(nearest).lengths.y / 2;
  const double radius =
      std::max(std::min(hit.size / 2, hit.reach),
               hit.hitter != nullptr ? piece_size : std::max(piece_size, hit.reach / 2));

  const Mat3 basis = part.place().basis;
  const Twist motion{to_si(part.body()->getLinearVelocity(), part.unit()) * basis,
                     to_si(part.body()->getAngularVelocity()) * basis};
  const Vec3 way = member.pose.basis * patch.normal;
  Plug plug;
  for (int piece = 0; piece < part.piece_count(); ++piece) {
    const int node = member.first_node + piece;
    if (sets.of_node[node] == sets.held) continue;
    const Vec3& center = part.lattice.cell(piece).mass.center;
    Vec3 aside = center - clamp(center, patch.region.low, patch.region.high);
    aside -= patch.normal * std::clamp(dot(aside, patch.normal), 0.0, part.thickness_at(piece));
    const double mass = structure.graph().nodes[node].mass;
    const double share = mass / std::pow(1 + square(aside) / (radius * radius), 2);
    plug.masses.emplace_back(node, share);
    plug.mass += share;
    plug.speed += share * (dot(motion.at(center - part.center()), patch.normal) +
                           dot(structure.kicks[node].force, way) / mass);
  }
  if (plug.mass > 0) plug.speed /= plug.mass;
  return plug;
}

void kick(Structure& structure, const Hit& hit, const Plug& plug, const Vec3& impulse) {
  const Vec3 turned = structure.members[hit.part->member].pose.basis * impulse;
  for (const auto& [node, mass] : plug.masses)
    structure.kicks[node] +=
        Wrench::at(structure.graph().nodes[node].center, turned * (mass / plug.mass));
}

/// An inelastic collision along the hit's normal.
void collide(Structure& structure, const Hit& hit, const Plug& plug) {
  const double unit = hit.part->unit();
  const btVector3 normal = to_game(hit.part->place().basis * hit.patch.normal);
  const btVector3 arm = hitter_arm(hit);
  const btRigidBody* mover = btRigidBody::upcast(hit.hitter);
  const double closing =
      (mover != nullptr ? mover->getVelocityInLocalPoint(arm).dot(normal) * unit : 0) - plug.speed;
  if (closing <= 0) return;
  btRigidBody* hitter = dynamic_hitter(hit);
  const double inverse_mass =
      hitter != nullptr
          ? hitter->computeImpulseDenominator(hitter->getCenterOfMassPosition() + arm, normal)
          : 0;
  const double impulse = closing / (inverse_mass + 1 / plug.mass);
  kick(structure, hit, plug, hit.patch.normal * impulse);
  if (hitter == nullptr) return;
  hitter->applyImpulse(normal * static_cast<btScalar>(-impulse / unit), arm);
  // Shards at its rim would be driven edge first into the sheet, and wedge it.
  const double speed = closing - impulse * inverse_mass;
  const double time = 3 * hit.size / speed;
  if (hit.part->breakable->asset->thickness < thin_share * hit.size && time < longest_passage)
    structure.passages.push_back({hitter, 1 / double{hitter->getInvMass()}, time});
}

}  // namespace

void follow_through(Structure& structure, std::span<Hit* const> hits) {
  const Structure::Sets sets = structure.sets();
  const std::span<const int> of_node(sets.of_node.data(), structure.graph().nodes.size());
  const bool has_parted = std::ranges::any_of(
      of_node, [&](int set) { return set != (structure.is_held() ? sets.held : of_node[0]); });
  if (!has_parted) return;
  structure.kicks.assign(of_node.size(), {});

  std::vector<Hit*> through;
  for (Hit* hit : hits) {
    const RigidPart& part = *hit->part;
    const int piece = part.finder().nearest(part.lattice, hit->patch.region.center()).piece;
    if (of_node[structure.members[part.member].first_node + piece] == sets.held) continue;
    through.push_back(hit);
  }
  for (const Hit* first : through) {
    if (first->hitter == nullptr || first->is_undone) continue;
    std::vector<Hit*> together;
    for (Hit* hit : through) {
      if (hit->hitter != first->hitter || hit->part != first->part || hit->is_undone) continue;
      together.push_back(hit);
      if (hit->twin != nullptr) hit->twin->is_undone = true;
    }
    for (Hit* hit : together) hit->is_undone = true;
    undo_excess(together);
  }
  for (const Hit* hit : through) {
    const Plug plug = plug_before(structure, *hit, sets);
    if (hit->hitter == nullptr) {
      const double room = std::max(strike_share * hit->speed - plug.speed, 0.0) * plug.mass;
      const double share = std::min(1 - hit->borne, room / length(hit->patch.load.force));
      undo(*hit, share);
      kick(structure, *hit, plug, hit->patch.load.force * share);
    } else if (hit->twin == nullptr || hit->twin->borne == 1) {
      // Where both break, the world finds out which pieces meet.
      collide(structure, *hit, plug);
    }
  }
}

}  // namespace impactlab::fracture::detail
