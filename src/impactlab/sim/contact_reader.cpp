#include "impactlab/sim/contact_reader.hpp"

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <bit>
#include <utility>

#include "impactlab/geometry/random.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// A contact across a wider gap (m) is shown only if it pushes.
constexpr float touching_gap = 0.001F;

/// A floor stirs whenever something on it does, which changes nothing for the rest that lie there.
bool is_resting(const btPersistentManifold& manifold, const Activity& activity) {
  const auto stirs = [&](const Entity& entity) {
    return activity.is_stirring(entity) && entity.info->type != frame::BodyType::fixed;
  };
  return !stirs(entity_of(*manifold.getBody0())) && !stirs(entity_of(*manifold.getBody1()));
}

std::uint64_t signature_of(const btPersistentManifold& manifold) {
  const std::uint64_t a = entity_of(*manifold.getBody0()).id;
  const std::uint64_t b = entity_of(*manifold.getBody1()).id;
  return geometry::Random(a << 32U | b).next() * manifold.getNumContacts();
}

}  // namespace

void ContactReader::Batch::add(const btPersistentManifold& manifold, float step_length) {
  const Entity& a = entity_of(*manifold.getBody0());
  const Entity& b = entity_of(*manifold.getBody1());
  for (int corner = 0; corner < manifold.getNumContacts(); ++corner) {
    const btManifoldPoint& point = manifold.getContactPoint(corner);
    const float depth = -point.getDistance();
    if (depth < -touching_gap && point.getAppliedImpulse() <= 0) continue;
    contacts.push_back({to_glm(point.getPositionWorldOnB()), to_glm(point.m_normalWorldOnB), depth,
                        point.getAppliedImpulse() / step_length, a.id, b.id});
    if (!(depth > 0)) continue;
    for (const frame::BodyId id : {a.id, b.id}) {
      if (id >= depths.size()) depths.resize(id + 1);
      if (depths[id].overlap == 0) overlapping.push_back(id);
      depths[id].overlap = std::max(depths[id].overlap, depth);
      if (depth > embedded_depth && a.info->splinter && b.info->splinter)
        depths[id].in_splinter = true;
    }
  }
}

void ContactReader::Batch::clear() {
  for (const frame::BodyId id : overlapping) depths[id] = {};
  overlapping.clear();
  contacts.clear();
}

void ContactReader::note_affected(const Batch& batch) {
  affected_.insert(affected_.end(), batch.overlapping.begin(), batch.overlapping.end());
}

void ContactReader::read(const World& world, double step_length) {
  btDispatcher& dispatcher = *world.bullet().getDispatcher();
  const auto length = static_cast<float>(step_length);
  affected_.clear();
  note_affected(stirring_);
  stirring_.clear();
  std::uint64_t signature = 0;
  for (int index = 0; index < dispatcher.getNumManifolds(); ++index) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(index);
    if (is_resting(manifold, world.activity)) {
      signature += signature_of(manifold);
    } else {
      stirring_.add(manifold, length);
    }
  }
  note_affected(stirring_);

  // Their forces are impulses over the step's length.
  if (signature != 0) signature += std::bit_cast<std::uint32_t>(length);
  if (std::exchange(resting_signature_, signature) == signature) return;
  note_affected(resting_);
  resting_.clear();
  for (int index = 0; index < dispatcher.getNumManifolds(); ++index) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(index);
    if (is_resting(manifold, world.activity)) resting_.add(manifold, length);
  }
  note_affected(resting_);
  resting_contacts_ = resting_.contacts.empty()
                          ? nullptr
                          : std::make_shared<const std::vector<frame::Contact>>(resting_.contacts);
}

ContactReader::Depth ContactReader::depth_of(frame::BodyId id) const {
  const auto in = [id](const Batch& batch) {
    return id < batch.depths.size() ? batch.depths[id] : Depth{};
  };
  return {std::max(in(stirring_).overlap, in(resting_).overlap),
          in(stirring_).in_splinter || in(resting_).in_splinter};
}

void ContactReader::report(frame::Frame& frame) const {
  frame.contacts = stirring_.contacts;
  frame.resting_contacts = resting_contacts_;
  frame.metrics.contacts = static_cast<int>(stirring_.contacts.size() + resting_.contacts.size());
}

}  // namespace impactlab::sim
