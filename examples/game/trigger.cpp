#include "trigger.hpp"

Trigger::Trigger(Level& level, btCollisionShape& shape, const btVector3& place)
    : world_(level.world()), ghost_(level.make<btPairCachingGhostObject>()) {
  ghost_.setCollisionShape(&shape);
  ghost_.setWorldTransform(at(place));
  ghost_.setCollisionFlags(btCollisionObject::CF_NO_CONTACT_RESPONSE);
  ghost_.setActivationState(DISABLE_DEACTIVATION);
  world_.addCollisionObject(&ghost_, btBroadphaseProxy::SensorTrigger,
                            btBroadphaseProxy::DefaultFilter | btBroadphaseProxy::CharacterFilter);
}

std::vector<const btCollisionObject*> Trigger::contents() {
  std::vector<const btCollisionObject*> inside;
  const btBroadphasePairArray& nearby = ghost_.getOverlappingPairCache()->getOverlappingPairArray();
  for (int i = 0; i < nearby.size(); ++i) {
    const btBroadphasePair* pair =
        world_.getPairCache()->findPair(nearby[i].m_pProxy0, nearby[i].m_pProxy1);
    if (pair == nullptr || pair->m_algorithm == nullptr) continue;
    btManifoldArray manifolds;
    pair->m_algorithm->getAllContactManifolds(manifolds);
    const btCollisionObject* other = nullptr;
    for (int j = 0; j < manifolds.size(); ++j) {
      const btPersistentManifold& manifold = *manifolds[j];
      for (int k = 0; k < manifold.getNumContacts(); ++k) {
        if (manifold.getContactPoint(k).getDistance() >= 0) continue;
        other = manifold.getBody0() == &ghost_ ? manifold.getBody1() : manifold.getBody0();
      }
    }
    if (other != nullptr) inside.push_back(other);
  }
  return inside;
}
