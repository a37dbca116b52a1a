#include "impactlab/sim/state_hash.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// The id, six vectors and a flag, with no padding.
using StateRecord = std::array<char, sizeof(frame::BodyId) + 18 * sizeof(btScalar) + 1>;

StateRecord state_record(const Entity& entity) {
  const btRigidBody& body = *entity.body;
  const btMatrix3x3& basis = body.getWorldTransform().getBasis();
  StateRecord record{};
  std::memcpy(record.data(), &entity.id, sizeof entity.id);
  char* next = record.data() + sizeof entity.id;
  for (const btVector3* vector : {&basis[0], &basis[1], &basis[2], &body.getCenterOfMassPosition(),
                                  &body.getLinearVelocity(), &body.getAngularVelocity()}) {
    std::memcpy(next, vector->m_floats, 3 * sizeof(btScalar));
    next += 3 * sizeof(btScalar);
  }
  *next = body.isActive() ? 1 : 0;
  return record;
}

}  // namespace

StateHash::StateHash() : head_(new_hasher()), whole_(new_hasher()) {}

StateHash::Hasher StateHash::new_hasher() {
  Hasher hasher(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); });
  if (!hasher) throw std::bad_alloc();
  XXH3_64bits_reset(hasher.get());
  return hasher;
}

std::size_t StateHash::update_records(const World& world) {
  const auto& entities = world.entities();
  const Activity& activity = world.activity;
  std::size_t first_change = std::min(records_.size(), entities.size() * sizeof(StateRecord));
  records_.resize(entities.size() * sizeof(StateRecord));
  const auto update = [&](std::size_t index) {
    const StateRecord record = state_record(*entities[index]);
    const std::size_t at = index * sizeof record;
    if (std::memcmp(&records_[at], record.data(), sizeof record) == 0) return;
    std::memcpy(&records_[at], record.data(), sizeof record);
    first_change = std::min(first_change, at);
  };
  if (removals_ != activity.removals() || updated_at_ < activity.horizon()) {
    for (std::size_t index = 0; index < entities.size(); ++index) update(index);
  } else {
    for (const Entity* entity : activity.stirring()) update(world.index_of(entity->id));
  }
  removals_ = activity.removals();
  updated_at_ = activity.now();
  return first_change;
}

std::uint64_t StateHash::of(const World& world, std::string_view more) {
  const std::size_t unchanged = update_records(world);
  if (unchanged < head_size_) {
    XXH3_64bits_reset(head_.get());
    head_size_ = 0;
  }
  XXH3_64bits_update(head_.get(), records_.data() + head_size_, unchanged - head_size_);
  head_size_ = unchanged;
  XXH3_copyState(whole_.get(), head_.get());
  XXH3_64bits_update(whole_.get(), records_.data() + unchanged, records_.size() - unchanged);
  XXH3_64bits_update(whole_.get(), more.data(), more.size());
  return XXH3_64bits_digest(whole_.get());
}

}  // namespace impactlab::sim
