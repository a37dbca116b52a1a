#include "impactlab/fracture/world/parts.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "impactlab/fracture/world/joints.hpp"

namespace impactlab::fracture::detail {
namespace {

void copy_surface(const btRigidBody& from, btRigidBody& to) {
  to.setCollisionFlags(from.getCollisionFlags());
  to.setFriction(from.getFriction());
  to.setRestitution(from.getRestitution());
  to.setRollingFriction(from.getRollingFriction());
  to.setSpinningFriction(from.getSpinningFriction());
  to.setDamping(from.getLinearDamping(), from.getAngularDamping());
  to.setLinearFactor(from.getLinearFactor());
  to.setAngularFactor(from.getAngularFactor());
  to.setSleepingThresholds(from.getLinearSleepingThreshold(), from.getAngularSleepingThreshold());
  to.setFlags(from.getFlags());
  to.setGravity(from.getGravity());
  if (from.getActivationState() == DISABLE_DEACTIVATION)
    to.setActivationState(DISABLE_DEACTIVATION);
}

/// Stock Bullet lets whatever sleeps on a body that has gone hang in the air.
void wake_neighbours(btCollisionWorld& world, const btCollisionObject& object) {
  struct Waker : btBroadphaseAabbCallback {
    bool process(const btBroadphaseProxy* proxy) override {
      static_cast<btCollisionObject*>(proxy->m_clientObject)->activate();
      return true;
    }
  } waker;
  const btBroadphaseProxy& proxy = *object.getBroadphaseHandle();
  world.getBroadphase()->aabbTest(proxy.m_aabbMin, proxy.m_aabbMax, waker);
}

bool keeps_bodies_apart(btTypedConstraint& joint) {
  btRigidBody& body = joint.getRigidBodyA();
  for (int i = 0; i < body.getNumConstraintRefs(); ++i) {
    if (body.getConstraintRef(i) == &joint) return true;
  }
  return false;
}

}  // namespace

/// A set of a part's pieces that hangs together.
struct Parts::Heir {
  RigidPart* part = nullptr;
  Twist motion;
  double mass = 0;
  bool held = false;
  bool anchored = false;
};

/// What becomes of one part.
struct Parts::Succession {
  RigidPart* part = nullptr;
  Pose place;
  btTransform old_frame;  ///< The asset's, in the body's.
  Components components;
  std::vector<Heir> heirs;
  bool changes_body = false;
  Event event;
};

Parts::~Parts() {
  for (const auto& joint : copied_joints_) world.removeConstraint(joint.get());
  for (const auto& part : parts_) unweld(*part);
  for (const auto& part : std::views::reverse(parts_)) world.removeRigidBody(part->body().get());
}

RigidPart& Parts::add(const Asset& asset, const btTransform& pose, int group, int mask) {
  const auto& data = asset.data();
  const auto whole = std::make_shared<Breakable>(Breakable{
      data, data->substance, geometry::Random(data->seed, "breaking"), asset.piece_count()});
  RigidPart* part = parts_.emplace_back(std::make_unique<RigidPart>(whole)).get();
  by_body_[part->body().get()] = part;
  part->lattice = data->lattice;
  part->age = infinity;
  part->group = group;
  part->mask = mask;
  part->rebuild(to_si(pose, unit), {}, false);
  enter(*part);
  Structure::regroup({&part, 1});
  return *part;
}

void Parts::remove(RigidPart& part) {
  std::erase_if(copied_joints_, [&](const std::unique_ptr<btTypedConstraint>& joint) {
    const bool holds = &joint->getRigidBodyA() == part.body().get() ||
                       &joint->getRigidBodyB() == part.body().get();
    if (holds) world.removeConstraint(joint.get());
    return holds;
  });
  unweld(part);
  leave(part);
  by_body_.erase(part.body().get());
  std::erase_if(events,
                [&](const Event& event) { return event.part == &part && event.added.empty(); });
  for (Event& event : events) {
    std::erase(event.added, &part);
    if (event.part == &part) event.part = nullptr;
  }
  std::erase_if(parts_, [&](const auto& each) { return each.get() == &part; });
}

void Parts::pass_time(double length) {
  for (const auto& part : parts_) {
    part->age += length;
    std::erase_if(part->passing, [&](const auto& passage) {
      if (passage.second > part->age) return false;
      part->body()->setIgnoreCollisionCheck(passage.first, false);
      return true;
    });
  }
}

RigidPart* Parts::find(const btCollisionObject* object) const {
  const auto found = by_body_.find(object);
  return found != by_body_.end() ? found->second : nullptr;
}

void Parts::enter(RigidPart& part) {
  using Proxy = btBroadphaseProxy;
  // Bullet's usual filter spares it the pairs of static bodies.
  const bool as_static =
      part.held() && part.group == Proxy::DefaultFilter && part.mask == Proxy::AllFilter;
  world.addRigidBody(part.body().get(), as_static ? int{Proxy::StaticFilter} : part.group,
                     as_static ? Proxy::AllFilter ^ Proxy::StaticFilter : part.mask);
}

void Parts::leave(RigidPart& part) {
  wake_neighbours(world, *part.body());
  world.removeRigidBody(part.body().get());
}

void Parts::weld(RigidPart& part) {
  for (int index = 0; index < std::ssize(part.lattice.mounts); ++index) {
    const Mount& mount = part.lattice.mounts[index];
    if (part.held() && !is_dynamic_mount(mount)) continue;
    Vec3 center(0);
    double area = 0;
    for (const Bond& bond : part.lattice.bonds) {
      if (bond.b != ~index) continue;
      center += bond.section.center * bond.section.area;
      area += bond.section.area;
    }
    const Pose frame{Mat3(1), center / area};
    btTransform on_mount = to_game(mount.place * frame, unit);
    if (mount.part != nullptr) on_mount = mount.part->asset_in_body() * on_mount;
    Weld& made = part.welds.emplace_back(Weld{
        index,
        std::make_unique<btFixedConstraint>(*part.body(), *btRigidBody::upcast(mount.object),
                                            part.asset_in_body() * to_game(frame, unit), on_mount),
        zero_feedback()});
    made.joint->setJointFeedback(made.feedback.get());
    world.addConstraint(made.joint.get(), true);
  }
}

void Parts::unweld(RigidPart& part) {
  for (const Weld& each : std::exchange(part.welds, {})) {
    each.joint->getRigidBodyA().activate();
    each.joint->getRigidBodyB().activate();
    world.removeConstraint(each.joint.get());
  }
}

Parts::Succession Parts::plan(Structure& structure, int member, const Structure::Sets& sets,
                              double max_speed) {
  const auto& [part, pose, first_node, mount_nodes] = structure.members[member];
  const Lattice& lattice = part->lattice;
  Succession plan{part, part->place(), part->asset_in_body(), components(lattice)};
  const std::vector<int>& heir_of = plan.components.of_piece;
  plan.heirs.resize(plan.components.count);

  std::vector<std::vector<MassProperties>> solids(plan.heirs.size());
  std::vector<Wrench> kicks(plan.heirs.size());
  for (int piece = 0; piece < part->piece_count(); ++piece) {
    solids[heir_of[piece]].push_back(lattice.cell(piece).mass);
    if (!structure.kicks.empty()) kicks[heir_of[piece]] += structure.kicks[first_node + piece];
    plan.heirs[heir_of[piece]].held = sets.of_node[first_node + piece] == sets.held;
  }
  std::set<const btCollisionObject*> kept_mounts;
  for (const Bond& bond : lattice.bonds) {
    if (bond.broken || !bond.is_foot()) continue;
    plan.heirs[heir_of[bond.a]].anchored = true;
    kept_mounts.insert(lattice.mounts[bond.mount()].object);
  }

  const double density = part->breakable->substance.density;
  const Mat3& basis = plan.place.basis;
  const Twist whole{to_si(part->body()->getLinearVelocity(), unit),
                    to_si(part->body()->getAngularVelocity())};
  const Vec3 linear_factor = to_si(part->body()->getLinearFactor());
  const Vec3 angular_factor = to_si(part->body()->getAngularFactor());
  for (std::size_t i = 0; i < plan.heirs.size(); ++i) {
    const MassProperties solid = geometry::combined(solids[i]);
    const Wrench kick = kicks[i].placed(pose.inverse());
    Heir& heir = plan.heirs[i];
    heir.mass = solid.volume * density;
    Twist gain{kick.force / heir.mass,
               inverse(solid.inertia) * kick.torque_about(solid.center) / density};
    const double fastest =
        std::max(length(gain.linear), length(gain.angular) * std::cbrt(solid.volume));
    const double share = fastest > max_speed ? max_speed / fastest : 1;
    heir.motion = {whole.at(basis * (solid.center - part->center())) +
                       basis * gain.linear * linear_factor * share,
                   whole.angular + basis * gain.angular * angular_factor * share};
  }
  const auto rank = [](const Heir& heir) {
    return std::pair(heir.held || heir.anchored, heir.mass);
  };
  Heir& keeper = *std::ranges::max_element(plan.heirs, {}, rank);
  keeper.part = part;
  plan.event = {.part = part,
                .fractured = plan.heirs.size() > 1 || kept_mounts.size() < lattice.mounts.size()};
  plan.changes_body = plan.heirs.size() > 1 || keeper.held != part->held();
  for (Heir& heir : plan.heirs) {
    if (heir.part != nullptr) continue;
    heir.part = parts_.emplace_back(std::make_unique<RigidPart>(part->breakable)).get();
    heir.part->group = part->group;
    heir.part->mask = part->mask;
    copy_surface(*part->body(), *heir.part->body());
    by_body_[heir.part->body().get()] = heir.part;
    plan.event.added.push_back(heir.part);
    for (const Structure::Passage& passage : structure.passages) {
      if (heir.held || heir.mass > passage.mass) continue;
      heir.part->body()->setIgnoreCollisionCheck(passage.hitter, true);
      heir.part->passing.emplace_back(passage.hitter, passage.time);
    }
  }
  return plan;
}

void Parts::carry_out(Succession& succession) {
  RigidPart& part = *succession.part;
  std::vector<Lattice> lattices = partition(std::move(part.lattice), succession.components);
  if (lattices.size() > 1) part.breakable->is_whole = false;
  if (succession.changes_body) leave(part);
  for (std::size_t i = 0; i < lattices.size(); ++i) {
    const Heir& heir = succession.heirs[i];
    heir.part->lattice = std::move(lattices[i]);
    if (succession.changes_body) {
      heir.part->rebuild(succession.place, heir.motion, heir.held);
      enter(*heir.part);
    } else if (!heir.held) {
      part.body()->setLinearVelocity(to_game(heir.motion.linear, unit));
      part.body()->setAngularVelocity(to_game(heir.motion.angular));
      part.body()->activate();
    }
  }
}

void Parts::move_joints(std::vector<Succession>& successions,
                        std::span<const std::pair<btTypedConstraint*, bool>> joints) {
  for (const auto& [joint, keeps_apart] : joints) {
    std::array<btRigidBody*, 2> bodies{};
    std::array<btTransform, 2> changes{btTransform::getIdentity(), btTransform::getIdentity()};
    Event* event = nullptr;
    for (int side = 0; side < 2; ++side) {
      bodies[side] = &body_on(*joint, side);
      const auto of = std::ranges::find(successions, find(bodies[side]), &Succession::part);
      if (of == successions.end() || !of->changes_body) continue;
      const btVector3 pivot =
          to_game(of->place(to_si(of->old_frame.invXform(pivot_on(*joint, side)), unit)), unit);
      const RigidPart& heir = *std::ranges::min_element(of->heirs, {}, [&](const Heir& each) {
                                 return each.part->distance_to(pivot);
                               })->part;
      bodies[side] = heir.body().get();
      changes[side] = heir.asset_in_body() * of->old_frame.inverse();
      event = &of->event;
    }
    btTypedConstraint* after = joint;
    if (bodies[0] != &joint->getRigidBodyA() || bodies[1] != &joint->getRigidBodyB()) {
      auto copy = copy_between(*joint, *bodies[0], *bodies[1]);
      after = copy ? copied_joints_.emplace_back(std::move(copy)).get() : nullptr;
    }
    if (event != nullptr) event->joints.push_back({joint, after});
    if (after == nullptr) continue;
    for (int side = 0; side < 2; ++side) reframe(*after, side, changes[side]);
    world.addConstraint(after, keeps_apart);
  }
}

void Parts::update(Structure& structure, const Vec3& point, double max_speed) {
  // Regrouping lets go of the structure.
  const std::shared_ptr<Structure> kept = structure.members.front().part->structure;
  const Structure::Sets sets = kept->sets();
  std::vector<Succession> successions;
  successions.reserve(kept->members.size());
  for (int member = 0; member < std::ssize(kept->members); ++member) {
    successions.push_back(plan(*kept, member, sets, max_speed));
    successions.back().event.point = to_game(point, unit);
    unweld(*successions.back().part);
  }

  // A foot on another part stays on the piece that it stood on.
  for (const Graph::Link& link : kept->graph().links) {
    std::vector<Mount>& mounts = successions[link.member].part->lattice.mounts;
    if (link.bond->broken || !link.bond->is_foot() || mounts[link.bond->mount()].part == nullptr)
      continue;
    Mount mount = mounts[link.bond->mount()];
    const Succession& beneath = successions[mount.part->member];
    const int piece = link.b - kept->members[mount.part->member].first_node;
    mount.part = beneath.heirs[beneath.components.of_piece[piece]].part;
    mount.object = mount.part->body().get();
    link.bond->b = ~static_cast<int>(mounts.size());
    mounts.push_back(mount);
  }

  for (const Succession& succession : successions) {
    if (succession.changes_body && listener.before_change) listener.before_change(*succession.part);
  }
  std::vector<std::pair<btTypedConstraint*, bool>> joints;
  for (int i = 0; i < world.getNumConstraints(); ++i) {
    btTypedConstraint& joint = *world.getConstraint(i);
    const auto changes = [&](const btRigidBody& body) {
      const RigidPart* part = find(&body);
      return part != nullptr && part->structure == kept && successions[part->member].changes_body;
    };
    if (changes(joint.getRigidBodyA()) || changes(joint.getRigidBodyB()))
      joints.emplace_back(&joint, keeps_bodies_apart(joint));
  }
  for (const auto& [joint, keeps_apart] : joints) world.removeConstraint(joint);

  std::vector<RigidPart*> heirs;
  for (Succession& succession : successions) {
    carry_out(succession);
    for (const Heir& heir : succession.heirs) heirs.push_back(heir.part);
  }
  move_joints(successions, joints);
  for (RigidPart* heir : heirs) weld(*heir);
  Structure::regroup(heirs);
  for (Succession& succession : successions) {
    if (!succession.changes_body && !succession.event.fractured) continue;
    if (listener.after_change) {
      listener.after_change(succession.event);
    } else {
      events.push_back(std::move(succession.event));
    }
  }
}

}  // namespace impactlab::fracture::detail
