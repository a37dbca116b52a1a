#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace impactlab::frame {

enum class ProjectileState : std::uint8_t { flying, hit, dropped };

struct ProjectileInfo {
  std::string name;
  std::string label;                ///< Shown beside its path, unless empty.
  glm::vec3 color{1, 1, 1};         ///< sRGB.
  float radius = 0.02F;             ///< As drawn, m; 0 once the body that it stuck in is gone.
  std::optional<glm::vec3> target;  ///< The still point that it was aimed at.
};

struct Projectile {
  std::uint32_t id = 0;  ///< Counts up from 0 in order of firing.
  std::shared_ptr<const ProjectileInfo> info;
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  ProjectileState state = ProjectileState::flying;
};

}  // namespace impactlab::frame
