#include "impactlab/robust/sticky_links.hpp"

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <algorithm>

namespace impactlab::robust {
namespace {

/// Bodies link across at most this gap, and have parted once it is wider than the second. Metres.
constexpr btScalar touching_gap = 0.0005F;
constexpr btScalar parted_gap = 0.005F;

/// A new link cannot break until the last of its impact has left the window that loads are judged
/// by.
constexpr double setting_time = 1.5 * load_window;

/// The middle of a manifold's points within a gap, with their normal along X.
std::optional<btTransform> contact_frame(const btPersistentManifold& manifold, btScalar gap) {
  btVector3 sum(0, 0, 0);
  btVector3 normal(1, 0, 0);
  btScalar count = 0;
  for (int index = 0; index < manifold.getNumContacts(); ++index) {
    const btManifoldPoint& point = manifold.getContactPoint(index);
    if (point.getDistance() > gap) continue;
    // The point of an impact is where that happened, and the bodies have moved on.
    sum += manifold.getBody1()->getWorldTransform()(point.m_localPointB);
    normal = point.m_normalWorldOnB;
    ++count;
  }
  if (count == 0) return std::nullopt;
  return btTransform(shortestArcQuat({1, 0, 0}, normal), sum / count);
}

StickyLinks::Change change_of(const btFixedConstraint& joint, bool stuck) {
  const btRigidBody& a = joint.getRigidBodyA();
  return {&a, &joint.getRigidBodyB(), a.getWorldTransform() * joint.getFrameOffsetA().getOrigin(),
          stuck};
}

}  // namespace

StickyLinks::StickyLinks(World& world, Rule rule) : world_(world), rule_(std::move(rule)) {
  world_.set_sticky_rule(
      [this](const btCollisionObject& a, const btCollisionObject& b, PairMaterial& material) {
        material.sticky = may_stick(a, b);
        if (material.sticky) material.restitution = 0;
      });
}

StickyLinks::~StickyLinks() {
  world_.set_sticky_rule({});
  for (const Link& link : links_) world_.removeConstraint(link.joint.get());
}

StickyLinks::Pair StickyLinks::pair_of(const btCollisionObject& a, const btCollisionObject& b) {
  return std::less<>()(&a, &b) ? Pair(&a, &b) : Pair(&b, &a);
}

bool StickyLinks::may_stick(const btCollisionObject& a, const btCollisionObject& b) const {
  return rule_(a, b) && btRigidBody::upcast(&a) != nullptr && btRigidBody::upcast(&b) != nullptr &&
         !parting_.contains(pair_of(a, b));
}

std::vector<StickyLinks::Change> StickyLinks::update(double step_length) {
  std::vector<Change> changes;
  for (Link& link : links_) {
    const bool sets_now = link.age < setting_time && link.age + step_length >= setting_time;
    link.age += step_length;
    if (sets_now) arm(link);
  }
  link_touching(changes);
  drop_broken(changes);
  return changes;
}

void StickyLinks::link_touching(std::vector<Change>& changes) {
  std::set<Pair> still_parting;
  std::vector<Link> made;
  btDispatcher& dispatcher = *world_.getDispatcher();
  for (int index = 0; index < dispatcher.getNumManifolds(); ++index) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(index);
    const btCollisionObject& first = *manifold.getBody0();
    const btCollisionObject& second = *manifold.getBody1();
    const Pair pair = pair_of(first, second);
    if (parting_.contains(pair) && contact_frame(manifold, parted_gap)) still_parting.insert(pair);
    if (!may_stick(first, second) || linked_.contains(pair)) continue;
    const std::optional<btTransform> frame = contact_frame(manifold, touching_gap);
    if (!frame) continue;

    // Bullet's manifolds hold their bodies as constant, though the world changes them.
    auto& a = const_cast<btRigidBody&>(*btRigidBody::upcast(&first));
    auto& b = const_cast<btRigidBody&>(*btRigidBody::upcast(&second));
    made.push_back(
        {std::make_unique<btFixedConstraint>(a, b, a.getWorldTransform().inverseTimes(*frame),
                                             b.getWorldTransform().inverseTimes(*frame))});
    linked_.insert(pair);
  }
  parting_ = std::move(still_parting);

  // Only now, since adding a joint may drop the pair's manifold from the list.
  for (Link& link : made) {
    world_.addConstraint(link.joint.get(), true);
    arm(link);
    changes.push_back(change_of(*link.joint, true));
    links_.push_back(std::move(link));
  }
}

void StickyLinks::drop_broken(std::vector<Change>& changes) {
  std::erase_if(links_, [&](const Link& link) {
    if (link.joint->isEnabled()) return false;
    changes.push_back(change_of(*link.joint, false));
    unlink(link);
    parting_.insert(pair_of(link.joint->getRigidBodyA(), link.joint->getRigidBodyB()));
    return true;
  });
}

/// Gives a link its strength, and says whether the rule still wants it.
bool StickyLinks::arm(const Link& link) {
  std::optional<Strength> strength =
      rule_(link.joint->getRigidBodyA(), link.joint->getRigidBodyB());
  if (!strength) return false;
  if (link.age < setting_time) strength = Strength{};
  strength->compression_is_free = true;
  strength->normal_in_a = link.joint->getFrameOffsetA().getBasis().getColumn(0);
  world_.set_strength(*link.joint, *strength);
  return true;
}

void StickyLinks::unlink(const Link& link) {
  btRigidBody& a = link.joint->getRigidBodyA();
  btRigidBody& b = link.joint->getRigidBodyB();
  world_.removeConstraint(link.joint.get());
  linked_.erase(pair_of(a, b));
  a.activate();
  b.activate();
}

void StickyLinks::refresh() {
  std::erase_if(links_, [&](const Link& link) {
    link.joint->getRigidBodyA().activate();
    link.joint->getRigidBodyB().activate();
    if (arm(link)) return false;
    unlink(link);
    return true;
  });
}

std::vector<StickyLinks::Link> StickyLinks::take(const btCollisionObject& body) {
  std::vector<Link> taken;
  for (Link& link : links_) {
    const btFixedConstraint& joint = *link.joint;
    if (!joint.isEnabled() || (&joint.getRigidBodyA() != &body && &joint.getRigidBodyB() != &body))
      continue;
    unlink(link);
    taken.push_back(std::move(link));
  }
  std::erase_if(links_, [](const Link& link) { return !link.joint; });
  return taken;
}

void StickyLinks::link(btRigidBody& a, btRigidBody& b, const btTransform& frame, double age) {
  if (!rule_(a, b) || !linked_.insert(pair_of(a, b)).second) return;
  links_.push_back(
      {std::make_unique<btFixedConstraint>(a, b, a.getWorldTransform().inverseTimes(frame),
                                           b.getWorldTransform().inverseTimes(frame)),
       age});
  world_.addConstraint(links_.back().joint.get(), true);
  arm(links_.back());
}

void StickyLinks::release(const btCollisionObject& body) {
  std::erase_if(parting_,
                [&](const Pair& pair) { return pair.first == &body || pair.second == &body; });
  std::erase_if(links_, [&](const Link& link) {
    if (&link.joint->getRigidBodyA() != &body && &link.joint->getRigidBodyB() != &body)
      return false;
    unlink(link);
    return true;
  });
}

}  // namespace impactlab::robust
