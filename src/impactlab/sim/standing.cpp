#include "impactlab/sim/standing.hpp"

#include <algorithm>

#include "impactlab/scene/nodes.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

/// A loose part is in its place while it has moved and turned less than this.
constexpr btScalar greatest_shift = 0.05F;  // m
constexpr btScalar greatest_turn = 5 * SIMD_RADS_PER_DEG;

bool is_in_place(const fracture::Part& part, const btTransform& first_pose) {
  const btTransform home = first_pose * part.asset_in_body().inverse();
  const btTransform& now = part.body()->getWorldTransform();
  return now.getOrigin().distance(home.getOrigin()) < greatest_shift &&
         btFabs(now.getRotation().dot(home.getRotation())) > btCos(greatest_turn / 2);
}

}  // namespace

Standing::Standing(const World& world) : world_(world) {
  for (const scene::Body& body : world.scene.bodies) {
    if (body.breakable) wholes_[&body] = {};
  }
}

void Standing::note_new_bodies() {
  if (wholes_.empty()) return;
  for (const auto& entity : std::span(world_.entities()).subspan(world_.index_of(next_id_))) {
    next_id_ = entity->id + 1;
    if (!entity->info->breakable) continue;
    Whole& whole =
        wholes_[entity->source][entity->bonding ? entity->bonding->family : entity->name()];
    if (whole.parts.empty() && entity->bonding)
      whole = {entity->info->mass, entity->info->held, entity->bonding->part.pose()};
    whole.parts.push_back(entity->id);
  }
}

double Standing::share_of(const Whole& whole) const {
  double mass = 0;
  for (const frame::BodyId id : whole.parts) {
    const Entity* entity = world_.find(id);
    if (entity == nullptr) continue;
    if (!entity->bonding) return 1;
    if (!whole.was_held) {
      mass = std::max<double>(mass, entity->info->mass);
    } else if (entity->info->held || is_in_place(entity->bonding->part, whole.pose)) {
      mass += entity->info->mass;
    }
  }
  return mass > 0 ? std::min(mass / whole.mass, 1.0) : 0;
}

void Standing::report(frame::Frame& frame) const {
  frame.breakables.reserve(wholes_.size());
  struct Total {
    double shares = 0;
    double count = 0;
  };
  std::map<std::string_view, Total> totals;
  for (const auto& [source, copies] : wholes_) {
    Total own{.count = static_cast<double>(copies.size())};
    for (const auto& [name, whole] : copies) own.shares += share_of(whole);
    // A node also counts towards its split body.
    for (const auto name : {std::string_view(source->name), scene::whole_of(source->name)}) {
      totals[name].shares += own.shares;
      totals[name].count += own.count;
    }
  }
  for (const auto& [source, copies] : wholes_) {
    const auto [shares, count] = totals[source->name];
    frame.breakables.push_back({source->name, count > 0 ? static_cast<float>(shares / count) : 1});
  }
}

}  // namespace impactlab::sim
