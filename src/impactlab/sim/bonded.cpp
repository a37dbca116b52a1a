#include "impactlab/sim/bonded.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/scene/bonding.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/changed_key.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/part_model.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

constexpr std::size_t most_shown_bonds = 2000;
/// Each change of a part's facts takes room in the timeline, so small ones are left out.
constexpr float noticeable_change = 0.1F;

frame::Look look_of(const Blueprint& blueprint) {
  frame::Look look{.pattern = blueprint.pattern};
  if (const std::optional<fracture::Courses> courses = blueprint.asset->courses()) {
    look.pattern = {-to_glm(courses->origin)};
    look.brick_size = {courses->brick_size[courses->along], courses->brick_size.y()};
  }
  return look;
}

std::vector<frame::BondLine> bond_lines(const Bonding& bonding) {
  std::vector<frame::BondLine> lines;
  for (const fracture::BondStress& bond : bonding.part.stresses()) {
    lines.push_back({to_glm(bonding.shape_in_asset.invXform(bond.from)),
                     to_glm(bonding.shape_in_asset.invXform(bond.to)), bond.ratio});
  }
  // The worst come last, and so are drawn on top.
  std::ranges::stable_sort(lines, {}, &frame::BondLine::stress);
  if (lines.size() > most_shown_bonds) lines.erase(lines.begin(), lines.end() - most_shown_bonds);
  return lines;
}

/// Runs the fracture library with the world.
class Breaking final : public Behaviour {
 public:
  explicit Breaking(World& world) : world_(world) {}

  void execute(const Command& command) override {
    const ChangedKey key(command);
    if (key.table != "body" || key.field != "breakable") return;
    for (const auto& entity : world_.entities()) {
      if (!entity->bonding || !key.has_name(entity->source->name)) continue;
      entity->bonding->destruction.set_strengths(
          entity->bonding->part, scene::substance_of(*entity->source->breakable).strengths);
    }
  }

  void before_step(double /*length*/) override {
    if (fracture::Destruction* library = world_.bonded.library()) library->before_step();
  }

  void after_step(double length) override {
    if (fracture::Destruction* library = world_.bonded.library()) library->after_step(length);
  }

  void settle() override {
    if (fracture::Destruction* library = world_.bonded.library()) library->settle();
    world_.bonded.show_stresses();
  }

 private:
  World& world_;
};

}  // namespace

Entity& Succession::heir_at(const btVector3& point) const {
  return *std::ranges::min(
      heirs, {}, [&](const Entity* heir) { return heir->bonding->part.distance_to(point); });
}

fracture::Destruction& BondedBodies::destruction() {
  if (destruction_) return *destruction_;
  destruction_ = std::make_unique<fracture::Destruction>(world_.bullet());
  destruction_->set_listener({[this](const fracture::Part& part) {
                                for (const auto& listener : before_change)
                                  listener(entity_of(*part.body()));
                              },
                              [this](const fracture::Event& event) { take_event(event); }});
  return *destruction_;
}

void BondedBodies::embody(Entity& entity, std::string name, const Blueprint& blueprint,
                          const btTransform& pose) {
  const scene::Body& source = *blueprint.source;
  fracture::Part& part = destruction().add(*blueprint.asset, pose);
  entity.bonding = std::make_shared<Bonding>(Bonding{*destruction_, part, name});
  entity.source = &source;
  entity.shape = blueprint.shape;
  entity.collider = blueprint.collider;
  if (blueprint.painter) painters_[&source] = blueprint.painter;
  parts_.push_back(&entity);
  describe(entity,
           {.name = std::move(name),
            .source = source.name,
            .model = blueprint.model,
            .look = look_of(blueprint),
            .explosive = source.explosive.has_value(),
            .breakable = true,
            .sticky = source.sticky.has_value()},
           false);
}

void BondedBodies::describe(Entity& entity, frame::BodyInfo info, bool has_new_shape) {
  const Bonding& bonding = *entity.bonding;
  const fracture::Part& part = bonding.part;
  entity.body = part.body();
  entity.body->setUserPointer(&entity);
  entity.previous = entity.body->getWorldTransform();
  entity.shape_in_body = part.asset_in_body() * bonding.shape_in_asset;
  if (has_new_shape) {
    const fracture::Mesh mesh = part.mesh();
    info.model = entity.unpainted = part_model(mesh, bonding.shape_in_asset);
    if (const auto painter = painters_.find(entity.source); painter != painters_.end())
      info.model = painter->second->paint(*entity.unpainted, mesh, bonding.shape_in_asset);
  }
  info.mass = static_cast<float>(part.mass());
  info.inertia = ascending(part.inertia());
  info.center_of_mass = to_glm(entity.shape_in_body.inverse().getOrigin());
  info.held = part.held();
  info.pieces = part.piece_count();
  info.stress = 0;
  info.bonds.clear();
  entity.info = std::make_shared<const frame::BodyInfo>(std::move(info));
  world_.tune(entity);
}

void BondedBodies::take_event(const fracture::Event& event) {
  Entity& parent = entity_of(*event.part->body());
  if (event.fractured) {
    world_.events.push_back({.time = world_.clock.time(),
                             .type = frame::EventType::fracture,
                             .a = parent.name(),
                             .point = to_glm(event.point)});
  }
  describe(parent, *parent.info, !event.added.empty());
  Succession split{parent, {&parent}};
  for (fracture::Part* part : event.added) {
    const std::string& family = parent.bonding->family;
    const btTransform frame(btQuaternion::getIdentity(),
                            part->asset_in_body().inverse().getOrigin());
    frame::BodyInfo info = *parent.info;
    info.name = world_.name_for_copy(family);
    info.splinter = true;
    info.explosive = false;
    // The grain and the courses run on from the parent's.
    info.look.pattern.position = info.look.pattern.to_world(
        to_glm(parent.bonding->shape_in_asset.invXform(frame.getOrigin())));
    split.heirs.push_back(&world_.add(info.name, [&](Entity& entity) {
      entity.bonding = std::make_shared<Bonding>(Bonding{*destruction_, *part, family, frame});
      entity.source = parent.source;
      entity.shape = parent.shape;
      entity.collider = parent.collider;
      parts_.push_back(&entity);
      describe(entity, info, true);
    }));
  }
  for (const auto& listener : after_change) listener(split);
}

void BondedBodies::anchor_all() {
  for (const scene::Body& source : world_.scene.bodies) {
    if (!source.is_bonded() || !source.starts()) continue;
    for (const std::string& anchor : source.breakable->anchors) {
      double area = 0;
      for (const auto& beneath : world_.entities()) {
        const std::string& table = beneath->info->source;
        if (beneath->name() != anchor && table != anchor && scene::whole_of(table) != anchor)
          continue;
        for (const Entity* entity : parts_) {
          if (entity->source == &source)
            area += destruction_->anchor(entity->bonding->part, *beneath->body);
        }
      }
      if (area == 0)
        world_.warn(fmt::format("'{}' does not touch its anchor '{}', so it is not bonded to it",
                                source.name, anchor));
    }
  }
  for (const Entity* entity : parts_) {
    const scene::Body& source = *entity->source;
    const bool moves = source.velocity != glm::dvec3(0) || source.angular_velocity != glm::dvec3(0);
    if (moves && entity->info->held)
      world_.warn(fmt::format("'{}' is held by a static anchor, so it starts without its velocity",
                              source.name));
  }
}

void BondedBodies::release(const Entity& entity) {
  if (destruction_) destruction_->release(*entity.body);
}

void BondedBodies::forget(Entity& entity) {
  if (!entity.bonding) return;
  destruction_->remove(entity.bonding->part);
  std::erase(parts_, &entity);
}

void BondedBodies::blast(const fracture::Blast& blast) {
  if (destruction_ || blast.pushes_all) destruction().blast(blast);
}

void BondedBodies::show_stresses() {
  for (Entity* entity : parts_) {
    Bonding& bonding = *entity->bonding;
    if (std::exchange(bonding.shown_stresses, bonding.part.stress_revision()) ==
        bonding.part.stress_revision())
      continue;
    std::vector<frame::BondLine> lines = bond_lines(bonding);
    const float worst = lines.empty() ? 0 : lines.back().stress;
    const frame::BodyInfo& shown = *entity->info;
    if (std::abs(worst - shown.stress) <= noticeable_change * worst &&
        shown.pieces == bonding.part.piece_count())
      continue;
    auto info = std::make_shared<frame::BodyInfo>(shown);
    info->pieces = bonding.part.piece_count();
    info->stress = worst;
    info->bonds = std::move(lines);
    entity->info = std::move(info);
    world_.activity.disturb(*entity);
  }
}

void give_blow(Entity& entity, const btVector3& arm, const glm::dvec3& impulse, double speed,
               double size) {
  if (entity.bonding && speed > 0) {
    entity.bonding->destruction.strike(
        entity.bonding->part, {entity.body->getCenterOfMassPosition() + arm, to_bullet(impulse),
                               speed, std::max(size, 1e-3)});
    return;
  }
  entity.body->applyImpulse(to_bullet(impulse), arm);
  entity.body->activate();
}

std::unique_ptr<Behaviour> make_breaking(World& world) {
  return std::make_unique<Breaking>(world);
}

}  // namespace impactlab::sim
