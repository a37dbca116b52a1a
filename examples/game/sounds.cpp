// A ball bounces on the wooden half of a stage, and a crate slides off that half onto the metal
// one. Bullet's callbacks and manifolds say what to play.
#include <BulletCollision/CollisionDispatch/btInternalEdgeUtility.h>

#include <algorithm>

#include "level.hpp"

namespace {

enum class Surface : char { wood, metal };

class Sounds : public Actor {
 public:
  explicit Sounds(Level& level)
      : world_(level.world()),
        ball_(level.add_body(level.make<btSphereShape>(btScalar{0.2F}), 2, at({33, 3.2F, 18}))),
        crate_(level.add_body(level.box({0.5F, 0.5F, 0.5F}), 10, at({33, 1.26F, 22}))) {
    // Two triangles of wood, then two of metal.
    auto& mesh = level.make<btTriangleMesh>();
    for (const btScalar x : {30.0F, 35.0F}) {
      mesh.addTriangle({x, 1, 15}, {x, 1, 25}, {x + 5, 1, 25});
      mesh.addTriangle({x, 1, 15}, {x + 5, 1, 25}, {x + 5, 1, 15});
    }
    auto& shape = level.make<btBvhTriangleMeshShape>(&mesh, true);
    btGenerateInternalEdgeInfo(&shape, &level.make<btTriangleInfoMap>());
    stage_ = &level.add_body(shape, 0, at({0, 0, 0}));
    stage_->setRestitution(1);
    stage_->setUserPointer(this);
    stage_->setCollisionFlags(stage_->getCollisionFlags() |
                              btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK);
    ball_.setRestitution(0.6F);
    crate_.setLinearVelocity({4, 0, 0});

    listener = this;
    gContactStartedCallback = [](btPersistentManifold* const& manifold) {
      if (listener->is_on_stage(*manifold)) ++listener->loops_started_;
    };
    gContactEndedCallback = [](btPersistentManifold* const& manifold) {
      if (listener->is_on_stage(*manifold)) ++listener->loops_stopped_;
    };
    // Each point of the crate's has a voice for as long as it lasts.
    gContactProcessedCallback = [](btManifoldPoint& point, void* first, void* second) {
      const bool is_crate = first == &listener->crate_ || second == &listener->crate_;
      if (is_crate && point.m_userPersistentData == nullptr) {
        point.m_userPersistentData = listener;
        ++listener->voices_taken_;
      }
      return true;
    };
    gContactDestroyedCallback = [](void* data) {
      ++static_cast<Sounds*>(data)->voices_freed_;
      return true;
    };
  }

  void shape_contact(btManifoldPoint& point, const btCollisionObjectWrapper& own,
                     const btCollisionObjectWrapper& other, bool is_first) override {
    btAdjustInternalEdgeContacts(point, &own, &other, own.m_partId, own.m_index);
    const int triangle = is_first ? point.m_index0 : point.m_index1;
    const Surface surface = triangle < 2 ? Surface::wood : Surface::metal;
    point.m_combinedFriction = surface == Surface::wood ? 0.3F : 0.1F;
    if (other.getCollisionObject() == &crate_) scraping_ = surface;
  }

  /// A knock is as loud as its impulse.
  void after_step() override {
    btScalar impulse = 0;
    btDispatcher& dispatcher = *world_.getDispatcher();
    for (int i = 0; i < dispatcher.getNumManifolds(); ++i) {
      const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
      if (manifold.getBody0() != &ball_ && manifold.getBody1() != &ball_) continue;
      for (int j = 0; j < manifold.getNumContacts(); ++j) {
        const btManifoldPoint& point = manifold.getContactPoint(j);
        if (point.getDistance() < 0) impulse += point.getAppliedImpulse();
      }
    }
    if (impulse > 2) knocks_.push_back(impulse);
  }

  void run_checks() override {
    // It lands at 6.26 m/s, and leaves at 0.6 of that.
    check("sounds: impulse of the ball's first knock", knocks_.empty() ? 0 : knocks_[0], 19, 21.5);
    check("sounds: knocks", static_cast<double>(knocks_.size()), 3, 7);
    check("sounds: each is softer than the last", std::is_sorted(knocks_.rbegin(), knocks_.rend()),
          1, 1);
    check("sounds: the crate last scraped on metal", scraping_ == Surface::metal, 1, 1);
    check("sounds: with each half's friction, it stops at X", drawn_position(crate_).x(), 36.4,
          37.6);
    check("sounds: loops started", loops_started_, 4, 40);
    check("sounds: loops playing", loops_started_ - loops_stopped_, 2, 2);
    check("sounds: voices in use", voices_taken_ - voices_freed_, 3, 8);
    world_.removeRigidBody(&ball_);
    world_.removeRigidBody(&crate_);
    check("sounds: loops playing once both are removed", loops_started_ - loops_stopped_, 0, 0);
    check("sounds: voices in use then", voices_taken_ - voices_freed_, 0, 0);
  }

 private:
  static inline Sounds* listener = nullptr;

  bool is_on_stage(const btPersistentManifold& manifold) const {
    return manifold.getBody0() == stage_ || manifold.getBody1() == stage_;
  }

  btDiscreteDynamicsWorld& world_;
  btRigidBody& ball_;
  btRigidBody& crate_;
  btRigidBody* stage_ = nullptr;

  std::vector<btScalar> knocks_;
  Surface scraping_ = Surface::wood;
  int loops_started_ = 0;
  int loops_stopped_ = 0;
  int voices_taken_ = 0;
  int voices_freed_ = 0;
};

}  // namespace

Actor& add_sounds(Level& level) {
  return level.make<Sounds>(level);
}
