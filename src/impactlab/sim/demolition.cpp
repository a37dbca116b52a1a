// Fuses, explosions and shattering, with the recipe's two tricks for splinters.

#include <deque>
#include <map>

#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/blast.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/shatter.hpp"
#include "impactlab/sim/tuning.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// From one blast to the one that it sets off, in seconds.
constexpr double chain_delay = 0.08;

/// The length of the recipe's extra step, in seconds.
constexpr double blast_step = 0.001;

/// A charge is drawn as a blast of this radius for 1 kg, in metres.
constexpr double seen_reach = 5.5;

class Demolition final : public Behaviour {
 public:
  explicit Demolition(World& world) : world_(world) {}

  void execute(const Command& command) override {
    if (const auto* detonate = std::get_if<Detonate>(&command)) {
      if (Entity* entity = world_.find(detonate->body)) entity->wants_to_explode = true;
    }
    if (const auto* placed = std::get_if<Explode>(&command);
        placed != nullptr && placed->charge > 0 &&
        std::isfinite(placed->charge + glm::length(placed->position))) {
      const scene::Explosive charge{.charge = placed->charge};
      geometry::Random random(world_.scene.seed + world_.events.size(), "charge");
      announce("charge", charge, placed->position, random);
      blast_with_charge(charge, placed->position);
    }
    if (const auto* order = std::get_if<Shatter>(&command)) {
      Entity* entity = world_.find(order->body);
      if (entity != nullptr && entity->info->breakable) break_up(*entity, std::nullopt);
    }
  }

  void after_step(double /*length*/) override {
    std::erase_if(blasts_, [&](const frame::Blast& blast) {
      return world_.clock.time() > blast.time + frame::Blast::visible_for;
    });
    for (; !grip_times_.empty() && world_.clock.has_reached(grip_times_.front());
         grip_times_.pop_front()) {
      for (const auto& entity : world_.entities()) {
        if (entity->info->splinter) world_.tune(*entity);
      }
    }
  }

  void settle() override {
    bool exploded = false;
    std::vector<frame::BodyId> due;
    for (const frame::BodyId id : world_.destructibles()) {
      const Entity& entity = *world_.find(id);
      if (is_due(entity) || (entity.info->breakable && entity.wants_to_shatter_at))
        due.push_back(id);
    }
    for (const frame::BodyId id : due) {
      Entity* entity = world_.find(id);
      if (entity == nullptr) continue;
      if (is_due(*entity)) {
        explode(*entity);
        exploded = true;
      } else {
        break_up(*entity, entity->wants_to_shatter_at);
      }
    }
    if (exploded && world_.has(scene::Fix::blast_step)) world_.engine.step(blast_step);
  }

  void report(frame::Frame& frame) const override { frame.blasts = blasts_; }

 private:
  /// By id, since acting on one entity may remove others.
  template <class Predicate>
  std::vector<frame::BodyId> select(Predicate wanted) const {
    std::vector<frame::BodyId> ids;
    for (const auto& entity : world_.entities()) {
      if (wanted(*entity)) ids.push_back(entity->id);
    }
    return ids;
  }

  bool is_due(const Entity& entity) const {
    if (!entity.info->explosive) return false;
    const std::optional<double>& fuse = entity.source->explosive->fuse;
    const auto triggered = triggered_.find(entity.id);
    return entity.wants_to_explode ||
           (fuse && world_.clock.has_reached(entity.created_at + *fuse)) ||
           (triggered != triggered_.end() && world_.clock.has_reached(triggered->second));
  }

  void break_up(Entity& entity, std::optional<glm::dvec3> impact) {
    if (entity.bonding) return entity.bonding->destruction.shatter(entity.bonding->part);
    shatter(world_, entity, impact);
    if (world_.has(scene::Fix::slippery_splinters))
      grip_times_.push_back(world_.clock.time() + slippery_spell);
  }

  void explode(Entity& bomb) {
    const scene::Explosive& charge = *bomb.source->explosive;
    const glm::dvec3 center = to_glm(bomb.body->getCenterOfMassPosition());
    geometry::Random random(world_.scene.seed, bomb.name());
    announce(bomb.name(), charge, center, random);
    triggered_.erase(bomb.id);
    if (bomb.bonding) {
      auto spent = std::make_shared<frame::BodyInfo>(*bomb.info);
      spent->explosive = false;
      bomb.info = std::move(spent);
    }
    if (bomb.info->breakable) {
      break_up(bomb, std::nullopt);
    } else {
      world_.remove(bomb);
    }
    if (charge.charge) return blast_with_charge(charge, center);

    world_.obstacles.update();
    const Blast blast(charge, to_bullet(center), world_.obstacles);
    world_.bonded.blast(
        {.position = to_bullet(center),
         .impulse = [&](double distance) { return blast.impulse_by_square(distance * distance); },
         .radius = charge.reach(),
         .max_speed = charge.speed_limit(),
         .pushes_all = false});
    overcome([&](const Entity& entity) { return blast.peak_on(entity); }, center);
    for (const auto& entity : world_.entities()) {
      if (entity->is_dynamic() && !entity->bonding) blast.push(*entity, random);
    }
  }

  void announce(const std::string& name, const scene::Explosive& charge, const glm::dvec3& center,
                geometry::Random& random) {
    const double now = world_.clock.time();
    world_.events.push_back(
        {.time = now, .type = frame::EventType::explode, .a = name, .point = center});
    const double seen = charge.charge
                            ? std::min(charge.reach(), seen_reach * std::cbrt(*charge.charge))
                            : charge.reach();
    blasts_.push_back(
        {now, center, static_cast<float>(seen), static_cast<std::uint32_t>(random.next())});
  }

  void blast_with_charge(const scene::Explosive& charge, const glm::dvec3& center) {
    fracture::Blast blast = fracture::Blast::of_charge(to_bullet(center), *charge.charge);
    blast.radius = charge.reach();
    blast.max_speed = charge.speed_limit();
    overcome(
        [&](const Entity& entity) {
          return fracture::peak_impulse(world_.bullet(), blast, *entity.body);
        },
        center);
    world_.bonded.blast(blast);
  }

  /// Shatters the plain breakables that a blast is too much for, and then sets off explosives.
  void overcome(const std::function<double(const Entity&)>& peak_on, const glm::dvec3& center) {
    const auto gives_way = [&](const Entity& entity) {
      return entity.info->breakable && !entity.bonding && !entity.info->explosive &&
             peak_on(entity) > entity.source->breakable->toughness;
    };
    for (const frame::BodyId id : select(gives_way)) break_up(*world_.find(id), center);
    for (const auto& entity : world_.entities()) {
      if (entity->info->explosive && peak_on(*entity) > entity->source->explosive->trigger)
        triggered_.try_emplace(entity->id, world_.clock.time() + chain_delay);
    }
  }

  World& world_;
  std::vector<frame::Blast> blasts_;
  std::map<frame::BodyId, double> triggered_;  ///< When each explosive that was set off goes.
  std::deque<double> grip_times_;              ///< When slippery splinters get their friction.
};

}  // namespace

std::unique_ptr<Behaviour> make_demolition(World& world) {
  return std::make_unique<Demolition>(world);
}

}  // namespace impactlab::sim
