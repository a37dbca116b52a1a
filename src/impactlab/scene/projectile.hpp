#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <optional>
#include <string>

#include "impactlab/ballistics/aim.hpp"
#include "impactlab/scene/filter.hpp"

namespace impactlab::scene {

struct Fields;
struct Problem;
struct Scene;

/// An index into ballistics::methods().
enum class Integrator : std::uint8_t {};

Integrator default_integrator();

struct Aim {
  enum class Solver : std::uint8_t { matched, vacuum };
  enum class Lead : std::uint8_t { path, velocity };
  enum class Unreachable : std::uint8_t { refuse, fire };

  std::optional<glm::dvec3> target;
  glm::dvec3 target_velocity{0};
  std::string body;
  std::optional<double> speed;
  ballistics::Arc arc = ballistics::Arc::low;
  Solver solver = Solver::matched;
  Unreachable unreachable = Unreachable::refuse;
  Lead lead = Lead::path;
};

/// A `[projectile.NAME]` table. Its `describe` function documents each member.
struct Projectile {
  enum class OnHit : std::uint8_t { stop, ricochet, pierce };

  std::string name;
  glm::dvec3 position{0};
  std::optional<glm::dvec3> velocity;
  std::optional<Aim> aim;
  double mass = 0.01;
  Integrator integrator = default_integrator();
  ballistics::Drag drag;
  bool compare = false;

  bool at_start = true;
  double interval = 0;
  int count = 1;
  double spread = 0;

  OnHit on_hit = OnHit::stop;
  double restitution = 0.5;
  double friction = 0.2;
  double ricochet_angle = 90;
  double resistance = 1000;
  bool triggers = true;
  Filter filter;

  double radius = 0.02;
  std::optional<glm::dvec3> color;

  const ballistics::Method& method() const {
    return ballistics::methods()[static_cast<std::size_t>(integrator)];
  }
};

void describe(Projectile& projectile, Fields& fields);

/// The keys of `[world]` that projectiles and bodies with drag feel.
struct Air {
  glm::dvec3 wind{0};
  double density = ballistics::Air{}.density;
  double speed_of_sound = ballistics::Air{}.speed_of_sound;
  double gusts = 0;
  double gust_period = ballistics::Gusts{}.period;
  double projectile_floor = -30;
};

void describe(Air& air, Fields& fields);

/// The problem's key is relative to the projectile's table.
std::optional<Problem> find_problem(const Projectile& projectile, const Scene& scene);

}  // namespace impactlab::scene
