#include "impactlab/sim/activity.hpp"

#include <algorithm>

namespace impactlab::sim {
namespace {

/// Fewer still entities than this are not worth a snapshot.
constexpr std::size_t fewest_for_snapshot = 256;

}  // namespace

void Activity::add(Entity& entity) {
  if (entity.is_dynamic()) dynamic_.push_back(&entity);
  disturb(entity);
}

void Activity::remove(const Entity& entity) {
  if (entity.is_dynamic()) std::erase(dynamic_, &entity);
  if (is_stirring(entity)) std::erase(stirring_, &entity);
  ++removals_;
}

void Activity::disturb(Entity& entity) {
  if (!is_stirring(entity)) stirring_.push_back(&entity);
  entity.disturbed_at = now_;
}

void Activity::notice_woken() {
  for (Entity* entity : dynamic_) {
    // Bullet lets a body keep a velocity, and sleep on, until the next step.
    const btRigidBody& body = *entity->body;
    if (body.isActive() || !body.getLinearVelocity().isZero() ||
        !body.getAngularVelocity().isZero())
      disturb(*entity);
  }
}

void Activity::begin_step() {
  ++now_;
  for (Entity* entity : stirring_) {
    entity->previous = entity->body->getWorldTransform();
    if (entity->motion_state || (entity->is_dynamic() && entity->body->isActive()))
      entity->disturbed_at = now_;
  }
  std::erase_if(stirring_, [this](const Entity* entity) { return !is_stirring(*entity); });
}

bool Drift::is_loose(const Entity& entity) const {
  return std::ranges::binary_search(loose_, entity.id, {}, &Entity::id);
}

bool Drift::update(const Activity& activity, Entities all) {
  const std::size_t stirring = activity.stirring().size();
  const bool renews = !has_snapshot_ || removals_ != activity.removals() || waste_ > all.size();
  // After a pause, some entities may have stirred and come to rest again unseen.
  if (renews || updated_at_ < activity.horizon()) {
    if (renews) {
      has_snapshot_ = all.size() - stirring >= std::max(stirring, fewest_for_snapshot);
      since_ = has_snapshot_ ? activity.horizon() : Entity::never_disturbed;
      removals_ = activity.removals();
      waste_ = 0;
    }
    loose_.clear();
    for (const std::unique_ptr<Entity>& entity : all) {
      if (entity->disturbed_at >= since_) loose_.push_back(entity.get());
    }
  } else {
    std::vector<Entity*> more;
    for (Entity* entity : activity.stirring()) {
      if (!is_loose(*entity)) more.push_back(entity);
    }
    loose_.insert(loose_.end(), more.begin(), more.end());
    if (!more.empty()) std::ranges::sort(loose_, {}, &Entity::id);
  }
  updated_at_ = activity.now();
  waste_ += loose_.size() - stirring;
  return renews;
}

}  // namespace impactlab::sim
