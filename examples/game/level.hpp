#pragma once

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <btBulletDynamicsCommon.h>
#include <impactlab/capture/recorder.hpp>

#include <memory>
#include <optional>
#include <vector>

/// The only code that differs between the two programs.
std::unique_ptr<btDiscreteDynamicsWorld> create_world();

/// Prints a measured value, and counts a failure if it is out of its range.
void check(const char* what, double value, double lowest, double highest);

/// A part of the game. A collision object's user pointer may point to the one that owns it.
class Actor {
 public:
  virtual ~Actor() = default;

  /// Before each frame.
  virtual void update(btScalar /*time*/) {}
  /// Around each of the world's fixed steps.
  virtual void before_step() {}
  virtual void after_step() {}
  /// For a new contact of an object with CF_CUSTOM_MATERIAL_CALLBACK.
  virtual void shape_contact(btManifoldPoint& /*point*/, const btCollisionObjectWrapper& /*own*/,
                             const btCollisionObjectWrapper& /*other*/, bool /*is_first*/) {}
  /// When the game is over.
  virtual void run_checks() = 0;
};

/// The world, and all that is in it.
class Level {
 public:
  /// Records itself to `capture`, unless that is null.
  explicit Level(const char* capture);
  ~Level();
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

  /// Makes something that lasts as long as the level.
  template <class Thing, class... Arguments>
  Thing& make(Arguments&&... arguments) {
    const std::shared_ptr<Thing> thing(new Thing(std::forward<Arguments>(arguments)...));
    things_.push_back(thing);
    return *thing;
  }

  btBoxShape& box(const btVector3& size) { return make<btBoxShape>(size / 2); }
  btRigidBody& add_body(btCollisionShape& shape, btScalar mass, const btTransform& pose);
  btRigidBody& add_kinematic(btCollisionShape& shape, const btTransform& pose);

  /// For the capture.
  void name(const btCollisionObject& object, std::string_view name);
  void note(const btCollisionObject& object, std::string_view text);

  void play_frame(btScalar length);
  btScalar time() const { return time_; }

  btDiscreteDynamicsWorld& world() { return *world_; }
  std::vector<Actor*> actors;

 private:
  btGhostPairCallback ghost_pairs_;
  std::vector<std::shared_ptr<void>> things_;
  std::unique_ptr<btDiscreteDynamicsWorld> world_ = create_world();
  std::optional<impactlab::capture::Recorder> recorder_;
  btScalar time_ = 0;
};

inline btTransform at(const btVector3& place,
                      const btQuaternion& rotation = btQuaternion::getIdentity()) {
  return btTransform(rotation, place);
}

/// Where a body is drawn.
btVector3 drawn_position(const btRigidBody& body);

Actor& add_player(Level& level);
Actor& add_truck(Level& level);
Actor& add_conveyor(Level& level);
Actor& add_ragdolls(Level& level);
Actor& add_sounds(Level& level);
Actor& add_range(Level& level, bool has_bug);
