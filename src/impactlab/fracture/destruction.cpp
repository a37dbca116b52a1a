#include "impactlab/fracture/destruction.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "impactlab/fracture/damage/blast_damage.hpp"
#include "impactlab/fracture/damage/statics.hpp"
#include "impactlab/fracture/world/anchoring.hpp"
#include "impactlab/fracture/world/load_reader.hpp"

namespace impactlab::fracture {

using namespace detail;

struct Destruction::Implementation {
  Parts parts;
  LoadReader reader{parts};
  std::vector<Hit> hits;  ///< Those that wait for `settle`.
  btVector3 gravity{0, 0, 0};

  /// In the order of their first parts.
  template <class Predicate>
  std::vector<std::shared_ptr<Structure>> structures(const Predicate& wanted) const {
    std::vector<std::shared_ptr<Structure>> found;
    for (const auto& part : parts.all()) {
      if (part->member == 0 && wanted(*part->structure)) found.push_back(part->structure);
    }
    return found;
  }

  void take_waiting_hits() {
    std::map<std::pair<const void*, const void*>, Hit*> by_pair;
    for (Hit& hit : hits) {
      if (hit.hitter == nullptr) continue;
      const auto twin = by_pair.extract({hit.hitter, hit.part->body().get()});
      if (!twin) by_pair[{hit.part->body().get(), hit.hitter}] = &hit;
      if (twin) (hit.twin = twin.mapped())->twin = &hit;
    }
    const std::vector<Damage> damages = take_hits(hits);
    hits.clear();
    for (const Damage& damage : damages) parts.update(*damage.structure, damage.point);
  }

  /// Opens the feet of which `opens` says so.
  template <class Predicate>
  void open_feet(const Predicate& opens) {
    take_waiting_hits();
    for (const auto& structure : structures([](const Structure&) { return true; })) {
      std::optional<Vec3> point;
      for (const Structure::Member& member : structure->members) {
        Lattice& lattice = member.part->lattice;
        if (lattice.mounts.empty()) continue;
        for (Bond& bond : lattice.bonds) {
          if (!bond.is_foot() || !opens(*member.part, lattice.mounts[bond.mount()])) continue;
          bond.broken = true;
          point = member.part->place()(bond.section.center);
        }
      }
      if (point) parts.update(*structure, *point);
    }
  }
};

Destruction::Destruction(btDiscreteDynamicsWorld& world, double length_unit)
    : self_(new Implementation{{world, length_unit}}) {}

Destruction::~Destruction() = default;

Part& Destruction::add(const Asset& asset, const btTransform& pose, int group, int mask) {
  if (asset.data()->unit != self_->parts.unit)
    throw std::invalid_argument("the asset has another length_unit than the Destruction");
  return self_->parts.add(asset, pose, group, mask);
}

void Destruction::remove(Part& part) {
  auto& own = static_cast<RigidPart&>(part);
  std::erase_if(self_->hits, [&](const Hit& hit) { return hit.part == &own; });
  self_->open_feet([&](const RigidPart& owner, const Mount& mount) {
    return mount.part == &own || (&owner == &own && mount.part != nullptr);
  });
  self_->parts.remove(own);
}

double Destruction::anchor(Part& part, btCollisionObject& object) {
  if (!object.isStaticObject() && btRigidBody::upcast(&object) == nullptr)
    throw std::invalid_argument("an anchor must be static or a rigid body");
  self_->take_waiting_hits();
  auto& own = static_cast<RigidPart&>(part);
  RigidPart* beneath = self_->parts.find(&object);
  const std::size_t mounts = own.lattice.mounts.size();
  const double area = add_mount(own, object, beneath);
  if (own.lattice.mounts.size() == mounts) return area;

  std::vector<RigidPart*> joined;
  for (const Structure::Member& member : own.structure->members) joined.push_back(member.part);
  if (beneath != nullptr && beneath->structure != own.structure) {
    for (const Structure::Member& member : beneath->structure->members)
      joined.push_back(member.part);
  }
  Structure::regroup(joined);
  self_->parts.update(*own.structure, own.place()(own.center()));
  return area;
}

void Destruction::release(const btCollisionObject& object) {
  self_->open_feet(
      [&](const RigidPart& /*owner*/, const Mount& mount) { return mount.object == &object; });
}

void Destruction::set_strengths(Part& part, const Strengths& strengths) {
  check(strengths);
  Breakable& breakable = *static_cast<RigidPart&>(part).breakable;
  breakable.substance = breakable.asset->substance.with(strengths);
  for (const auto& each : self_->parts.all())
    each->structure->is_unjudged |= each->breakable.get() == &breakable;
}

void Destruction::blast(const Blast& blast) {
  self_->take_waiting_hits();
  Parts& parts = self_->parts;
  BlastWave wave(parts.world, blast, parts.unit);
  // Nothing moves or comes apart until all is summed, so that whatever stood between shields.
  std::vector<Damage> damages;
  for (const auto& structure : self_->structures([](const Structure&) { return true; })) {
    if (const auto point = take_blast(*structure, wave)) damages.push_back({structure, *point});
  }
  for (int i = 0; i < parts.world.getNumCollisionObjects() && blast.pushes_all; ++i) {
    btRigidBody* body = btRigidBody::upcast(parts.world.getCollisionObjectArray()[i]);
    if (body == nullptr || body->getInvMass() == 0 || parts.find(body) != nullptr) continue;
    const Exposure exposure = wave.on_object(*body);
    if (exposure.total == 0) continue;
    const double share = std::min(blast.max_speed / (exposure.total * body->getInvMass()), 1.0);
    const btMatrix3x3& basis = body->getWorldTransform().getBasis();
    body->applyCentralImpulse(basis * to_game(exposure.impulse.force * share, parts.unit));
    body->applyTorqueImpulse(basis *
                             to_game(exposure.impulse.torque * share, parts.unit * parts.unit));
    body->activate();
  }
  for (const Damage& damage : damages)
    parts.update(*damage.structure, damage.point, blast.max_speed);
}

void Destruction::strike(Part& part, const Strike& strike) {
  if (!(strike.speed > 0 && strike.size > 0))
    throw std::invalid_argument("a strike needs a speed and a size above zero");
  if (strike.impulse.isZero()) return;
  auto& own = static_cast<RigidPart&>(part);
  btRigidBody& body = *own.body();
  body.applyImpulse(strike.impulse, strike.point - body.getCenterOfMassPosition());
  body.activate();
  const double unit = own.unit();
  const Pose into_asset = own.place().inverse();
  const Vec3 point = into_asset(to_si(strike.point, unit));
  const Vec3 impulse = into_asset.basis * to_si(strike.impulse, unit);
  self_->hits.push_back(
      {.part = &own,
       .patch = {nullptr, normalize(impulse), {point, point}, Wrench::at(point, impulse)},
       .speed = strike.speed * unit,
       .size = strike.size * unit});
}

void Destruction::shatter(Part& part) {
  self_->take_waiting_hits();
  auto& own = static_cast<RigidPart&>(part);
  Structure& structure = *own.structure;
  std::vector<char> marked(structure.graph().nodes.size());
  std::fill_n(marked.begin() + structure.members[own.member].first_node, own.piece_count(), 1);
  if (structure.open_around(marked)) self_->parts.update(structure, own.place()(own.center()));
}

void Destruction::settle() {
  self_->take_waiting_hits();
  const btVector3 gravity = self_->parts.world.getGravity();
  const bool has_new_gravity = std::exchange(self_->gravity, gravity) != gravity;
  const auto is_due = [&](Structure& structure) {
    structure.is_unjudged |= has_new_gravity;
    const bool has_bonds =
        structure.members.size() > 1 || !structure.members[0].part->lattice.bonds.empty();
    // Only what is held feels its weight at once. The rest feels it through its contacts.
    return has_bonds &&
           (structure.pressed_for >= load_time * (1 - 1e-6) ||
            (structure.is_unjudged && (structure.is_held() || !structure.judged_loads.empty())));
  };
  for (const auto& structure : self_->structures(is_due)) {
    if (const auto point = judge_lasting_loads(*structure, to_si(gravity, self_->parts.unit)))
      self_->parts.update(*structure, *point);
  }
}

void Destruction::before_step() {
  settle();
  self_->reader.before_step();
}

void Destruction::after_step(double length) {
  std::ranges::move(self_->reader.after_step(length), back_inserter(self_->hits));
  self_->parts.pass_time(length);
  settle();
}

std::vector<Event> Destruction::take_events() {
  return std::exchange(self_->parts.events, {});
}

void Destruction::set_listener(Listener listener) {
  self_->parts.listener = std::move(listener);
}

std::vector<Part*> Destruction::parts() const {
  std::vector<Part*> list;
  list.reserve(self_->parts.all().size());
  for (const auto& part : self_->parts.all()) list.push_back(part.get());
  return list;
}

Part* Destruction::part_of(const btCollisionObject& object) const {
  return self_->parts.find(&object);
}

}  // namespace impactlab::fracture
