#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "impactlab/fracture/destruction.hpp"
#include "impactlab/sim/entity.hpp"

namespace impactlab::sim {

struct Blueprint;
class PartPainter;
class World;

/// What makes an entity a part of a bonded body.
struct Bonding {
  fracture::Destruction& destruction;
  fracture::Part& part;
  std::string family;  ///< The name of the whole, under which its parts are numbered.
  /// The entity's frame in the asset's. A part that comes off starts with its centre as its origin.
  btTransform shape_in_asset = btTransform::getIdentity();
  std::uint32_t shown_stresses = 0;  ///< The revision that its facts have.
};

/// A bonded body after it has changed, with what has come off it.
struct Succession {
  Entity& parent;
  std::vector<Entity*> heirs;  ///< The parent among them.

  Entity& heir_at(const btVector3& point) const;
};

/// Keeps an entity for each part of the fracture library's.
class BondedBodies {
 public:
  explicit BondedBodies(World& world) : world_(world) {}

  /// Around each change of a part's Bullet body, whose joints must leave the world before it.
  /// Several parts may change at once. An entity's `pose` stays as it was.
  std::vector<std::function<void(const Entity&)>> before_change;
  std::vector<std::function<void(const Succession&)>> after_change;

  void embody(Entity& entity, std::string name, const Blueprint& blueprint,
              const btTransform& pose);
  /// Bonds the bodies that the scene starts with to their anchors.
  void anchor_all();
  /// Frees whatever is anchored to an entity.
  void release(const Entity& entity);
  /// Takes a part's Bullet body out of the world; does nothing for any other entity.
  void forget(Entity& entity);

  void blast(const fracture::Blast& blast);
  /// Null until a body or a blast needs it.
  fracture::Destruction* library() const { return destruction_.get(); }
  /// Brings the stresses in the parts' facts up to date.
  void show_stresses();

 private:
  fracture::Destruction& destruction();
  void take_event(const fracture::Event& event);
  void describe(Entity& entity, frame::BodyInfo info, bool has_new_shape);

  World& world_;
  std::unique_ptr<fracture::Destruction> destruction_;
  std::vector<Entity*> parts_;
  std::map<const scene::Body*, std::shared_ptr<const PartPainter>> painters_;
};

/// Gives a dynamic body an impulse at `arm` from its centre of mass, and wakes it. A bonded body
/// feels it as a blow from something of that speed and diameter.
void give_blow(Entity& entity, const btVector3& arm, const glm::dvec3& impulse, double speed,
               double size);

}  // namespace impactlab::sim
