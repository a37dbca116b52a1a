#pragma once

#include <unordered_map>

#include "impactlab/fracture/damage/structure.hpp"
#include "impactlab/fracture/destruction.hpp"

namespace impactlab::fracture::detail {

/// Owns the parts, and keeps their bodies and welds in the world as their bonds say.
class Parts {
 public:
  Parts(btDiscreteDynamicsWorld& bullet, double length_unit) : world(bullet), unit(length_unit) {}
  ~Parts();
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  RigidPart& add(const Asset& asset, const btTransform& pose, int group, int mask);
  /// Nothing may be anchored to it.
  void remove(RigidPart& part);

  /// In order of creation.
  const std::vector<std::unique_ptr<RigidPart>>& all() const { return parts_; }
  RigidPart* find(const btCollisionObject* object) const;

  void pass_time(double length);

  /// Makes a body of each set of pieces that hangs together, and gives each its kicks, though none
  /// more than `max_speed`. `point` is where the structure gave way, in the world.
  void update(Structure& structure, const Vec3& point, double max_speed = infinity);

  btDiscreteDynamicsWorld& world;
  const double unit;
  Listener listener;
  std::vector<Event> events;

 private:
  struct Heir;
  struct Succession;

  Succession plan(Structure& structure, int member, const Structure::Sets& sets, double max_speed);
  void carry_out(Succession& succession);
  void move_joints(std::vector<Succession>& successions,
                   std::span<const std::pair<btTypedConstraint*, bool>> joints);
  void enter(RigidPart& part);
  void leave(RigidPart& part);
  void weld(RigidPart& part);
  void unweld(RigidPart& part);

  std::vector<std::unique_ptr<RigidPart>> parts_;
  std::unordered_map<const btCollisionObject*, RigidPart*> by_body_;
  std::vector<std::unique_ptr<btTypedConstraint>> copied_joints_;
};

}  // namespace impactlab::fracture::detail
