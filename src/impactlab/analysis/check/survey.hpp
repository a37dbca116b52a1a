#pragma once

#include <optional>
#include <set>
#include <tuple>

#include "impactlab/analysis/check.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/sim/still_world.hpp"

namespace impactlab::analysis {

/// A scene at its start, with its surfaces where they are drawn, for the checks to question.
class Survey {
 public:
  struct Hit {
    const sim::Entity* entity = nullptr;
    glm::dvec3 point{0};
    glm::dvec3 normal{0};
  };

  /// Two bodies that touch or overlap, at their deepest point.
  struct Touch {
    const sim::Entity* a = nullptr;  ///< Always a dynamic one.
    const sim::Entity* b = nullptr;
    double depth = 0;
    glm::dvec3 normal{0};  ///< From `b` towards `a`.
  };

  /// The scene must outlive it.
  explicit Survey(const scene::Scene& scene);

  const scene::Scene& scene() const { return scene_; }
  bool has(scene::Fix fix) const { return scene_.world.fixes.has(fix); }

  /// Every body, and one copy of each that is only ever thrown, which no query finds.
  const sim::World& world() const { return drawn_.world; }
  /// The same body as the scene's profile builds it.
  const sim::Entity& as_built(const sim::Entity& entity) const;
  /// The first of the bodies that each of the scene's is made into.
  const std::vector<const sim::Entity*>& originals() const { return originals_; }
  const scene::Body& source(const sim::Entity& entity) const { return *as_built(entity).source; }
  bool is_placed(const sim::Entity& entity) const { return source(entity).placed; }
  /// At the start, or as it is thrown.
  glm::dvec3 velocity(const sim::Entity& entity) const;
  bool spins(const sim::Entity& entity) const;
  const std::vector<scene::JointInstance>& joints() const { return joints_; }
  const std::vector<Touch>& touches() const { return touches_; }

  std::optional<Hit> cast(const glm::dvec3& from, const glm::dvec3& to,
                          const sim::Entity& ignored) const;
  /// How thick a body is below a hit, if that is less than `limit`. A mesh has no thickness.
  std::optional<double> thickness(const Hit& hit, double limit) const;

  /// Whether all copies of a body, moved by `shift`, would overlap no other body by over `depth`.
  bool is_clear(const sim::Entity& entity, const glm::dvec3& shift, double depth) const;

  /// Keeps the first finding of each kind about each pair of the scene's bodies.
  bool is_new(Pitfall kind, const sim::Entity& first, const sim::Entity& second);

  std::vector<Finding> findings;

 private:
  void find_touches();

  const scene::Scene& scene_;
  std::vector<scene::JointInstance> joints_;
  sim::StillWorld built_;
  sim::StillWorld drawn_;
  std::vector<const sim::Entity*> originals_;
  std::vector<Touch> touches_;
  std::set<std::tuple<Pitfall, const scene::Body*, const scene::Body*>> reported_;
};

/// The true centre of mass, in the world.
glm::dvec3 center_of(const sim::Entity& entity);
/// How far a body extends from its centre of mass in a direction of the world.
double reach(const sim::Entity& entity, const glm::dvec3& direction);
/// The narrowest gap that it fits through, judged along its faces' normals.
double least_width(const sim::Entity& entity);
/// In millimetres or metres, whichever reads better.
std::string length_text(double metres);

void check_flights(Survey& survey);
void check_shapes(Survey& survey);
void check_mass_ratios(Survey& survey);
void check_overlaps(Survey& survey);

}  // namespace impactlab::analysis
