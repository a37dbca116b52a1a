#pragma once

#include "impactlab/exchange/export/code.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/sim/still_world.hpp"

namespace impactlab::exchange::cpp {

/// Writes the statements that make a scene's world, bodies and joints. It builds them first, and
/// reads the values off Bullet's objects, so that the code cannot differ from what the lab runs.
class Setup {
 public:
  Setup(const scene::Scene& scene, Code::Style style);

  const sim::World& world() const { return built_.world; }
  const scene::Scene& scene() const { return world().scene; }
  bool is_robust() const { return scene().world.fixes.any_cure(); }
  const std::vector<scene::JointInstance>& joints() const { return joints_; }
  /// Null if one of its bodies is not placed.
  btTypedConstraint* constraint_of(const scene::Joint& joint) const;

  /// Declares `world`.
  void write_world();
  /// Declares `STEM_body`, or a loop over the copies.
  void write_body(const scene::Body& body);
  /// Needs `STEM_body` for each of its bodies.
  void write_joint(const scene::Joint& joint);

  Code code;
  Stems body_stems;
  Stems joint_stems;

 private:
  std::string write_shape(const btCollisionShape& shape, const scene::Shape& source,
                          const std::string& stem, bool has_margin);
  void write_asset(const scene::Body& body);
  void write_bonded_body(const scene::Body& body);
  void write_mesh(const btCollisionShape& shape, const scene::Shape& source,
                  const std::string& stem);
  void write_field(const btCollisionShape& shape, const scene::Heightfield& field,
                   const std::string& stem);
  /// With `flung`, the velocities are not the entity's but the six numbers at `v`.
  void write_rigid_body(const sim::Entity& entity, const std::string& shape,
                        const std::string& pose, const std::string& name, bool flung = false);
  void write_upkeep(const sim::Entity& entity, const std::string& variable);
  void write_properties(const btRigidBody& body, const std::string& variable, bool flung);

  sim::StillWorld built_;
  std::vector<scene::JointInstance> joints_;
  std::map<std::string, btTypedConstraint*> constraints_;
};

}  // namespace impactlab::exchange::cpp
