#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "impactlab/robust/ray_cast.hpp"
#include "impactlab/sim/activity.hpp"

namespace impactlab::sim {

class World;

/// A straight move during part of a step. The phases count from 0 at its start to 1 at its end.
struct Leg {
  glm::dvec3 from{0};
  glm::dvec3 to{0};
  double first_phase = 0;
  double last_phase = 1;
};

struct Strike {
  Entity* entity = nullptr;
  double phase = 0;
  glm::dvec3 point{0};        ///< Where the two met, at that moment.
  glm::dvec3 normal{0};       ///< Against the projectile, at that moment.
  glm::dvec3 local_point{0};  ///< These two are in the frame of the Bullet body.
  glm::dvec3 local_heading{0};
  double thickness = 0;  ///< Of the convex piece along the heading, m; 0 for a triangle.
  bool back_face = false;
};

/// The bodies as they moved during the last step, for points to be cast against. Each cast takes
/// place in the body's own moving frame, so a plate cannot cross a path unnoticed. Bullet's
/// broadphase would not do: it holds the boxes of one moment.
class SweptBodies {
 public:
  /// Call it after each step, with the number of casts to come.
  void gather(const World& world, std::size_t casts);

  std::optional<Strike> first_strike(const Leg& leg, const scene::FilterBits& filter) const;

 private:
  struct Box {
    glm::dvec3 low;
    glm::dvec3 high;
  };
  /// It moves at a steady velocity and turns at a steady rate.
  struct Obstacle {
    Box box;
    Entity* entity;
    glm::dvec3 origin;
    glm::dvec3 move;
    glm::dmat3 axes;  ///< When the step began.
    glm::dvec3 turn;  ///< The axis times the angle.
    double reach;     ///< The greatest distance of its surface from its origin.

    glm::dmat3 axes_at(double phase) const;
    std::optional<Strike> cast(const Leg& leg) const;
  };
  /// In depth-first order, so that a search needs no stack.
  struct Node {
    Box box;
    std::uint32_t first;  ///< Its obstacles, if it is a leaf.
    std::uint32_t last;
    std::uint32_t skip;  ///< The node after its descendants.
  };

  struct Tree {
    std::vector<Obstacle> obstacles;
    std::vector<Node> nodes;

    void build(std::size_t leaf_size);
    void build(std::uint32_t first, std::uint32_t last, std::size_t leaf_size);
    /// Visits each obstacle whose box the leg meets.
    template <class Visit>
    void search(const Leg& leg, Visit visit) const;
  };

  static Obstacle sweep(Entity& entity);

  Drift drift_;
  Tree still_;  ///< Kept from step to step.
  Tree loose_;
};

}  // namespace impactlab::sim
