// Sticky bodies, by the usual method or by the robust library's.

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <algorithm>

#include "impactlab/robust/sticky_links.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/bond.hpp"
#include "impactlab/sim/changed_key.hpp"
#include "impactlab/sim/constraint.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {
namespace {

const scene::Sticky* glue_on(const Entity& entity, const Entity& partner) {
  if (!entity.info->sticky) return nullptr;
  // Its pieces would never come apart.
  if (entity.bonding && partner.bonding && entity.bonding->family == partner.bonding->family)
    return nullptr;
  const scene::Sticky& glue = *entity.source->sticky;
  using enum scene::Sticky::Partners;
  return glue.to == all || (glue.to == dynamic) == partner.is_free() ? &glue : nullptr;
}

/// The glue that holds a pair, if any does. Of two it is the stronger.
const scene::Sticky* glue_between(const btCollisionObject& a, const btCollisionObject& b) {
  const scene::Sticky* first = glue_on(entity_of(a), entity_of(b));
  const scene::Sticky* second = glue_on(entity_of(b), entity_of(a));
  if (first == nullptr || second == nullptr) return first != nullptr ? first : second;
  const auto rank = [](const scene::Sticky* glue) {
    return std::tuple(glue->break_force.value_or(HUGE_VAL), glue->break_torque.value_or(HUGE_VAL),
                      glue->strength);
  };
  return rank(first) < rank(second) ? second : first;
}

const scene::Sticky* glue_of(const btTypedConstraint& link) {
  return glue_between(link.getRigidBodyA(), link.getRigidBodyB());
}

Rating rating_of(const scene::Sticky* glue) {
  return glue != nullptr ? Rating{glue->break_force, glue->break_torque} : Rating{};
}

btTransform anchor_of(const btFixedConstraint& link) {
  return link.getRigidBodyA().getWorldTransform() * link.getFrameOffsetA();
}

void add_event(World& world, bool stuck, const btRigidBody& a, const btRigidBody& b,
               const btVector3& point) {
  // The sticky body is named first.
  const bool swapped = !entity_of(a).info->sticky;
  world.events.push_back({.time = world.clock.time(),
                          .type = stuck ? frame::EventType::stick : frame::EventType::snap,
                          .a = entity_of(swapped ? b : a).name(),
                          .b = entity_of(swapped ? a : b).name(),
                          .point = to_glm(point)});
}

void report_link(const btFixedConstraint& link, const robust::Load& load, frame::Frame& frame) {
  frame::Joint& shown = frame.joints.emplace_back(frame::Joint{
      .a = entity_of(link.getRigidBodyA()).id,
      .b = entity_of(link.getRigidBodyB()).id,
      .frame_a = to_pose(anchor_of(link)),
      .frame_b = to_pose(link.getRigidBodyB().getWorldTransform() * link.getFrameOffsetB()),
  });
  rating_of(glue_of(link)).report(load, shown);
  ++frame.metrics.links;
}

bool changes_glue(const Command& command) {
  const ChangedKey key(command);
  return key.table == "body" && key.field == "sticky";
}

/// Keeps links with their pieces while bonded bodies split.
class Relinking : public Behaviour {
 public:
  void before_step(double /*length*/) override { settle(); }

  void settle() override {
    for (const Parked& link : std::exchange(parked_, {})) {
      const Entity* a = world_.find(link.a);
      const Entity* b = world_.find(link.b);
      if (a != nullptr && b != nullptr) relink(*a->body, *b->body, link.frame, link.age);
    }
  }

 protected:
  explicit Relinking(World& world) : world_(world) {
    world.bonded.after_change.emplace_back([this](const Succession& split) {
      for (Parked& link : parked_) {
        for (frame::BodyId* end : {&link.a, &link.b}) {
          if (*end == split.parent.id) *end = split.heir_at(link.frame.getOrigin()).id;
        }
      }
    });
  }

  void park(const btFixedConstraint& link, double age) {
    parked_.push_back({entity_of(link.getRigidBodyA()).id, entity_of(link.getRigidBodyB()).id,
                       anchor_of(link), age});
  }
  virtual void relink(btRigidBody& a, btRigidBody& b, const btTransform& frame, double age) = 0;

 private:
  struct Parked {
    frame::BodyId a;
    frame::BodyId b;
    btTransform frame;
    double age;
  };

  World& world_;
  std::vector<Parked> parked_;
};

/// The first penetrating point of each manifold becomes a fixed constraint, which is never removed.
class UsualStickiness final : public Relinking {
 public:
  explicit UsualStickiness(World& world) : Relinking(world), world_(world) {
    world.bonded.before_change.emplace_back([this](const Entity& entity) {
      std::erase_if(links_, [&](const Link& link) {
        if (link.bond->holds(entity) && !link.bond->is_broken()) park(link.joint(), 0);
        return link.bond->holds(entity);
      });
    });
    world.on_removal.emplace_back([this](const Entity& entity) {
      std::erase_if(links_, [&](const Link& link) {
        if (link.bond->holds(entity)) link.bond->wake();
        return link.bond->holds(entity);
      });
    });
  }

  void execute(const Command& command) override {
    if (!changes_glue(command)) return;
    for (const Link& link : links_) {
      if (const scene::Sticky* glue = glue_of(link.joint())) set_threshold(link.joint(), *glue);
      link.bond->wake();
    }
  }

  void after_step(double /*length*/) override {
    for (Link& link : links_) {
      if (link.broken || !link.bond->is_broken()) continue;
      link.broken = true;
      const btFixedConstraint& joint = link.joint();
      add_event(world_, false, joint.getRigidBodyA(), joint.getRigidBodyB(),
                anchor_of(joint).getOrigin());
    }
    btDispatcher& dispatcher = *world_.bullet().getDispatcher();
    for (int index = 0; index < dispatcher.getNumManifolds(); ++index) {
      link_if_sticky(*dispatcher.getManifoldByIndexInternal(index));
    }
  }

  void report(frame::Frame& frame) const override {
    for (const Link& link : links_) {
      if (!link.broken)
        report_link(link.joint(), link.bond->load(anchor_of(link.joint()).getOrigin()), frame);
    }
  }

 private:
  struct Link {
    std::unique_ptr<Bond> bond;
    bool broken = false;

    btFixedConstraint& joint() const { return static_cast<btFixedConstraint&>(bond->constraint()); }
  };

  void link_if_sticky(const btPersistentManifold& manifold) {
    btRigidBody& a = *entity_of(*manifold.getBody0()).body;
    btRigidBody& b = *entity_of(*manifold.getBody1()).body;
    const scene::Sticky* glue = glue_between(a, b);
    if (glue == nullptr || !a.checkCollideWith(&b)) return;
    for (int index = 0; index < manifold.getNumContacts(); ++index) {
      const btManifoldPoint& point = manifold.getContactPoint(index);
      if (point.getDistance() >= 0) continue;
      const btTransform anchor(btQuaternion::getIdentity(), point.getPositionWorldOnB());
      relink(a, b, anchor, 0);
      add_event(world_, true, a, b, anchor.getOrigin());
      return;
    }
  }

  void relink(btRigidBody& a, btRigidBody& b, const btTransform& frame, double /*age*/) override {
    const scene::Sticky* glue = glue_between(a, b);
    if (glue == nullptr) return;
    auto joint = std::make_unique<btFixedConstraint>(
        a, b, a.getWorldTransform().inverseTimes(frame), b.getWorldTransform().inverseTimes(frame));
    set_threshold(*joint, *glue);
    links_.push_back({std::make_unique<Bond>(world_, std::move(joint))});
    links_.back().bond->wake();
  }

  void set_threshold(btFixedConstraint& joint, const scene::Sticky& glue) const {
    if (!world_.has(scene::Fix::sticky_by_mass)) {
      joint.setBreakingImpulseThreshold(breaking_impulse(glue.break_force, glue.break_torque));
      return;
    }
    // A static body's mass comes out infinite, so the recipe never lets go of a wall.
    const auto mass = [](const btRigidBody& body) {
      return body.getInvMass() > 0 ? 1 / body.getInvMass() : HUGE_VALF;
    };
    const btScalar total = mass(joint.getRigidBodyA()) + mass(joint.getRigidBodyB());
    joint.setBreakingImpulseThreshold(std::isinf(total) ? SIMD_INFINITY
                                                        : to_bullet(glue.strength) * total);
  }

  World& world_;
  std::vector<Link> links_;
};

class RobustStickiness final : public Relinking {
 public:
  explicit RobustStickiness(World& world)
      : Relinking(world), world_(world), links_(*world.engine.robust(), strength_between) {
    world.bonded.before_change.emplace_back([this](const Entity& entity) {
      for (const robust::StickyLinks::Link& link : links_.take(*entity.body))
        park(*link.joint, link.age);
    });
    world.on_removal.emplace_back([this](const Entity& entity) { links_.release(*entity.body); });
  }

  void execute(const Command& command) override {
    if (changes_glue(command)) links_.refresh();
  }

  void after_step(double length) override {
    for (const robust::StickyLinks::Change& change : links_.update(length)) {
      add_event(world_, change.stuck, *change.a, *change.b, change.point);
    }
  }

  void report(frame::Frame& frame) const override {
    for (const robust::StickyLinks::Link& link : links_.links()) {
      robust::Load load = world_.engine.robust()->load(*link.joint);
      // Compression does not count against the link.
      const btVector3 normal = anchor_of(*link.joint).getBasis().getColumn(0);
      load.force -= normal * std::max<btScalar>(load.force.dot(normal), 0);
      report_link(*link.joint, load, frame);
    }
  }

 private:
  void relink(btRigidBody& a, btRigidBody& b, const btTransform& frame, double age) override {
    links_.link(a, b, frame, age);
  }

  static std::optional<robust::Strength> strength_between(const btCollisionObject& a,
                                                          const btCollisionObject& b) {
    const scene::Sticky* glue = glue_between(a, b);
    return glue != nullptr ? std::optional(rating_of(glue).strength()) : std::nullopt;
  }

  World& world_;
  robust::StickyLinks links_;
};

}  // namespace

std::unique_ptr<Behaviour> make_stickiness(World& world) {
  if (std::ranges::none_of(world.scene.bodies,
                           [](const scene::Body& body) { return body.sticky.has_value(); })) {
    return std::make_unique<Behaviour>();
  }
  if (world.has(scene::Fix::sticky_links)) return std::make_unique<RobustStickiness>(world);
  return std::make_unique<UsualStickiness>(world);
}

}  // namespace impactlab::sim
