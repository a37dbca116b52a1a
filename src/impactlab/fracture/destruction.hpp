#pragma once

#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include <functional>
#include <memory>
#include <vector>

#include "impactlab/fracture/asset.hpp"
#include "impactlab/fracture/blast.hpp"
#include "impactlab/fracture/part.hpp"

namespace impactlab::fracture {

/// The times in seconds over which an impulse loads the bonds. None depends on the step.
inline constexpr double blast_time = 2e-3;
/// A hit takes the time in which the two close a twentieth of the smaller one's size, within these.
inline constexpr double shortest_hit_time = 1e-4;
inline constexpr double longest_hit_time = 2e-2;
/// The forces of contacts and joints are averaged over this time, and then act as lasting loads.
inline constexpr double load_time = 0.1;

/// A blow from something that is no rigid body, such as a bullet. In the game's units.
struct Strike {
  btVector3 point{0, 0, 0};
  btVector3 impulse{0, 0, 0};
  double speed = 10;  ///< Of what struck. No piece leaves faster.
  double size = 0.1;  ///< Its diameter.
};

/// A joint whose body has changed. It has left the world and come back, so a robust world needs its
/// strength again. Bullet's joints cannot change their bodies: where one went with its piece to
/// another body, `after` is a copy that the `Destruction` owns, and `before` stays out of the
/// world.
struct MovedJoint {
  btTypedConstraint* before = nullptr;
  btTypedConstraint* after = nullptr;  ///< Null for a class of the game's own, which is not copied.
};

/// A part's body has changed.
struct Event {
  /// It keeps the heaviest anchored set of pieces, or failing that the heaviest. Null if it has
  /// since been removed.
  Part* part = nullptr;
  /// What came off it. Their bodies are in the world, with its surface, damping and filter.
  std::vector<Part*> added;
  /// Whether it split or lost an anchor. Otherwise it has only begun or ceased to be held.
  bool fractured = false;
  btVector3 point{0, 0, 0};  ///< Where it gave way, in the world.
  std::vector<MovedJoint> joints;
};

/// For a game that wants to hear of each change at once. Neither may call the `Destruction`.
struct Listener {
  /// Joints that the game takes out of the world here are left to it.
  std::function<void(Part&)> before_change;
  /// In place of `take_events`.
  std::function<void(const Event&)> after_change;
};

/// The breakables of one Bullet world, which must outlive this. It owns their bodies.
///
///     destruction.before_step();
///     world.stepSimulation(step, 0);
///     destruction.after_step(step);
///     for (const Event& event : destruction.take_events()) ...
///
/// A game that lets Bullet take several steps a call makes the two calls from its tick callbacks.
class Destruction {
 public:
  /// `length_unit` is in metres per unit, and must be that of the assets.
  explicit Destruction(btDiscreteDynamicsWorld& world, double length_unit = 1);
  ~Destruction();
  Destruction(const Destruction&) = delete;
  Destruction& operator=(const Destruction&) = delete;

  /// Adds a dynamic body to the world; `pose` is that of the asset's frame.
  Part& add(const Asset& asset, const btTransform& pose,
            int group = btBroadphaseProxy::DefaultFilter, int mask = btBroadphaseProxy::AllFilter);
  /// What was anchored to it comes loose. Take the game's joints on it out of the world first.
  void remove(Part& part);

  /// Bonds a part to an object where they touch, or are under 5 mm apart, and returns that area in
  /// m². A static object holds the part still, and a rigid body that moves is welded to it.
  double anchor(Part& part, btCollisionObject& object);
  /// Undoes every bond to an object. Call it before an anchor leaves the world.
  void release(const btCollisionObject& object);

  /// For the whole breakable that the part belongs to. Throws std::invalid_argument unless each is
  /// positive and finite.
  void set_strengths(Part& part, const Strengths& strengths);

  /// Pushes every dynamic body that the blast reaches, and breaks what it overloads.
  void blast(const Blast& blast);
  /// Applies the impulse at once. Strikes load the bonds together, at the next `settle`.
  void strike(Part& part, const Strike& strike);
  /// Opens every bond of a part.
  void shatter(Part& part);

  /// Breaks what strikes, and changes of anchors, strengths or gravity, have overloaded.
  /// `before_step` and `after_step` both do this.
  void settle();
  void before_step();
  void after_step(double length);

  /// What has happened since the last call, in order.
  std::vector<Event> take_events();
  void set_listener(Listener listener);

  /// In order of creation.
  std::vector<Part*> parts() const;
  /// Null for any other object.
  Part* part_of(const btCollisionObject& object) const;

 private:
  struct Implementation;
  std::unique_ptr<Implementation> self_;
};

}  // namespace impactlab::fracture
