#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/frame/bodies.hpp"
#include "impactlab/frame/impact.hpp"
#include "impactlab/frame/joint.hpp"
#include "impactlab/frame/projectile.hpp"

namespace impactlab::frame {

struct Contact {
  glm::vec3 point{0};
  glm::vec3 normal{0, 1, 0};  ///< From `b` towards `a`.
  float depth = 0;            ///< m; negative across a gap.
  float force = 0;            ///< Along the normal, N.
  BodyId a = no_body;
  BodyId b = no_body;
};

enum class EventType : std::uint8_t { hit, stick, snap, explode, shatter };  // `break` is a keyword

struct Event {
  double time = 0;
  EventType type = EventType::hit;
  std::string a;  ///< The projectile that hit, the body that blew up or shattered, or a partner.
  std::string b;  ///< The body that was hit, or the other partner; empty for the world.
  std::string joint;  ///< The joint that broke; empty for a sticky link.
  glm::dvec3 point{0};
  glm::dvec3 normal{0};
};

/// The name that files and reports use.
std::string_view name(EventType type);

/// An explosion of the last `visible_for` seconds. Its flash, sparks and smoke follow from its age.
struct Blast {
  static constexpr double visible_for = 6;

  double time = 0;
  glm::vec3 position{0};
  float radius = 1;  ///< How far it pushes, m.
  std::uint32_t seed = 0;
};

/// A ray that the scene casts through the world, to show what a game's query would find.
struct Ray {
  std::string name;
  glm::vec3 from{0};
  glm::vec3 to{0};  ///< Where it hit, or else its far end.
  BodyId body = no_body;
};

/// The wall time of the last step, in milliseconds. Unlike the rest of a frame it is not
/// repeatable.
struct Timing {
  float total = 0;
  float broadphase = 0;
  float narrowphase = 0;
  float solver = 0;
  float continuous = 0;  ///< Continuous collision and moving the bodies.
  float behaviours = 0;  ///< Blasts, shattering, links and projectiles.
};

struct Metrics {
  double kinetic_energy = 0;    ///< J.
  double potential_energy = 0;  ///< J.
  glm::dvec3 momentum{0};
  glm::dvec3 angular_momentum{0};  ///< About the world's origin.
  double deepest_overlap = 0;      ///< m.
  double top_speed = 0;            ///< m/s.
  int dynamic_bodies = 0;
  int awake = 0;
  int contacts = 0;
  int tunnelled = 0;
  int embedded = 0;
  int splinters = 0;
  int stuck_splinters = 0;  ///< Splinters embedded in other splinters.
  int links = 0;
  int over_budget = 0;  ///< How often an island has run into one of the engine's limits so far.
};

/// What one step looks like from outside. Whatever shows or stores a run reads only this.
struct Frame {
  std::int64_t step = 0;  ///< The number of steps done.
  double time = 0;
  glm::vec3 gravity{0};
  Bodies bodies;
  std::vector<Joint> joints;
  std::vector<Projectile> projectiles;  ///< In order of id.
  std::vector<Contact> contacts;        ///< Those of the bodies that move, or have just stopped.
  std::shared_ptr<const std::vector<Contact>> resting_contacts;  ///< The others; null if none.
  /// Those of the last step, in order of time; in a replay, all since the stored frame before.
  std::vector<Impact> impacts;
  std::vector<Ray> rays;
  std::vector<Blast> blasts;
  std::vector<Event> events;  ///< Those since the last step began.
  Metrics metrics;
  Timing timing;

  const Body* find(BodyId id) const { return bodies.find(id); }
  const Body* find(std::string_view name) const { return bodies.find(name); }
};

/// The moment `fraction` of the way from one frame to a later one. Poses and the time are blended;
/// the rest, and what exists at all, is the later frame's, except that a body blows up or shatters
/// only once that frame is reached.
Frame blend(const Frame& earlier, const Frame& later, double fraction);

}  // namespace impactlab::frame
