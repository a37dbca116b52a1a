#pragma once

#include <glm/vec3.hpp>

#include <vector>

#include "impactlab/frame/projectile.hpp"
#include "impactlab/scene/body.hpp"

namespace impactlab::sim {

struct Entity;
class World;

/// Carries stopped projectiles along with the bodies that they stopped in. It moves nothing else,
/// so it is no part of the state's hash.
class Lodgings {
 public:
  explicit Lodgings(World& world);
  Lodgings(const Lodgings&) = delete;
  Lodgings& operator=(const Lodgings&) = delete;

  /// `point` is where the round now lies in the world.
  void lodge(std::uint32_t round, const Entity& host, const glm::dvec3& point);
  /// Keeps only the rounds for which `exists` holds.
  template <class Predicate>
  void keep(Predicate exists) {
    std::erase_if(all_, [&](const Lodging& lodging) { return !exists(lodging.round); });
  }
  /// Passes a round whose body has shattered to the nearest splinter.
  void settle();
  /// Moves each to its place. One whose body is gone altogether is no longer drawn.
  void report(std::vector<frame::Projectile>& projectiles) const;

 private:
  struct Lodging {
    std::uint32_t round;
    frame::BodyId host;
    glm::dvec3 point;  ///< In the frame of the host's shape; in the world's while it is loose.
    const scene::Body* source;  ///< The host's.
    /// How the round shows once it has no host. Made when first needed, and then shared by frames.
    mutable std::shared_ptr<const frame::ProjectileInfo> unseen;
    bool is_loose = false;  ///< The host's Bullet body has just been destroyed.
  };

  World& world_;
  std::vector<Lodging> all_;
  bool any_loose_ = false;
};

}  // namespace impactlab::sim
