#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/sim/standing.hpp"

namespace impactlab::sim {

class World;
struct Entity;

/// Keeps each entity's frame::History, and measures what stands of the breakable bodies.
class Histories {
 public:
  explicit Histories(World& world);

  /// To be called right after a step, while the bodies that collided still exist.
  void note_impacts(std::span<const frame::Impact> impacts);
  /// To be called at the start, and at the end of every step.
  void note_motion();

  /// Empty if it has hit nothing.
  const std::string& first_hit_of(frame::BodyId id) const;
  /// Adds the breakables.
  void report(frame::Frame& frame) const;

 private:
  struct Record {
    double still_since = -1;  ///< Negative while it moves.
    bool has_moved = false;
    std::int64_t bounce_step = -1;
    glm::vec3 bounce_normal{0};
  };

  /// What gives way hands an impulse back after the step, so a bounce on it is not yet certain.
  struct Bounce {
    frame::BodyId id;
    glm::vec3 point;
    glm::vec3 normal;   ///< The way that it leaves.
    float other_speed;  ///< Of what it hit, along the normal.
  };

  Record& record_of(const Entity& entity);
  void note_impact(Entity& entity, const Entity* other, const frame::Impact& impact);
  void count_bounce(Entity& entity, const glm::vec3& normal);

  World& world_;
  std::vector<Record> records_;  ///< By id.
  std::vector<Bounce> uncertain_;
  Standing standing_;
  std::unordered_map<frame::BodyId, std::string> first_hits_;
};

}  // namespace impactlab::sim
