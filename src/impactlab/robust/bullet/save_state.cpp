#include <string_view>

#include "impactlab/robust/bullet/ranks.hpp"
#include "impactlab/robust/bullet/saved_records.hpp"
#include "impactlab/robust/bullet/saved_state.hpp"

namespace impactlab::robust::detail {
namespace {

/// Changes whenever the records do.
constexpr int layout_version = 1;

void copy_object(const Link& link, SavedBody& saved) {
  const btCollisionObject& source = *link.source;
  saved.transform = source.getWorldTransform();
  saved.interpolation = source.getInterpolationWorldTransform();
  saved.velocity = link.body != nullptr ? velocity_of(*link.body) : GameTwist{};
  saved.force = link.body != nullptr ? force_on(*link.body) : GameTwist{};
  saved.interpolation_velocity = {source.getInterpolationLinearVelocity(),
                                  source.getInterpolationAngularVelocity()};
  saved.activation = source.getActivationState();
  saved.deactivation_time = source.getDeactivationTime();
  saved.seen_transform = link.transform;
  saved.motion_state = link.motion_state;
  saved.seen_velocity = link.velocity;
  saved.short_frames = link.short_frames;
  saved.holding_push = link.holding_push;
  saved.belt = link.belt;
  saved.pace = link.pace;
  saved.was_lifted = link.was_lifted;
  saved.is_held = link.is_held;
}

void copy_body(const Body& body, SavedBody& saved) {
  saved.kind = body.kind;
  saved.awake = body.awake;
  saved.changed = body.changed;
  saved.reshaped = body.reshaped;
  saved.is_carried = body.is_carried;
  saved.supported = body.supported;
  saved.has_contact = body.has_contact;
  saved.position = body.pose.origin;
  saved.rotation = body.rotation;
  saved.own_velocity = body.velocity;
  saved.checked = body.checked;
  saved.stirred = body.stirred;
  saved.rest = body.rest;
  saved.watch_margin = body.watch_margin;
  saved.direct_time = body.direct_time;
  saved.frequency = body.frequency;
}

void save_bodies(const Adapter& adapter, const Ranks& ranks, ArchiveWriter& archive) {
  const State& state = adapter.state;
  std::vector<int> places(state.bodies.size());
  for (const std::vector<int>& island : state.sleeping_islands) {
    for (int place = 0; place < std::ssize(island); ++place) places[island[place]] = place;
  }
  SavedBody saved;
  for (const int slot : ranks.slots) {
    const Body& body = state.bodies[slot];
    copy_object(adapter.links[slot], saved);
    copy_body(body, saved);
    if (ranks.has_new_shape[ranks.of(slot)] != 0) saved.changed = saved.reshaped = true;
    saved.may_change = adapter.objects.may_change(slot);
    saved.fat = state.aabbs.fat(slot);
    saved.island = body.sleeping_island < 0
                       ? -1
                       : ranks.of(state.sleeping_islands[body.sleeping_island].front());
    saved.place = places[slot];
    archive(saved);
  }
}

void save_joints(const Adapter& adapter, const Ranks& ranks, ArchiveWriter& archive) {
  SavedJoint saved;
  for (const auto& entry : adapter.constraints.entries()) {
    const auto place_in = [&](int slot) {
      if (slot < 0) return 0;
      const std::vector<Joint*>& joints = adapter.state.bodies[slot].joints;
      return static_cast<int>(std::ranges::find(joints, entry.get()) - joints.begin());
    };
    const bool exists = entry->condition != Constraints::Condition::gone;
    saved.condition = entry->condition;
    saved.is_enabled = exists && entry->constraint.isEnabled();
    saved.applied_impulse = exists ? entry->constraint.internalGetAppliedImpulse() : 0;
    saved.is_dragged = entry->is_dragged;
    saved.still_time = entry->still_time;
    saved.a = ranks.of(entry->a);
    saved.b = ranks.of(entry->b);
    saved.place_a = place_in(entry->a);
    saved.place_b = place_in(entry->b);
    saved.definition = entry->definition;
    saved.memory = entry->memory;
    saved.history = entry->history;
    archive(saved);
  }
}

void save_pairs(const State& state, const Ranks& ranks, ArchiveWriter& archive) {
  static const std::vector<PieceCache> no_pieces;
  const auto count = static_cast<int>(
      std::ranges::count_if(state.pairs, [](const Pair& pair) { return pair.a >= 0; }));
  archive(count);
  std::vector<int> numbers(state.pairs.size());
  int number = 0;
  for (const int slot : ranks.slots) {
    for (const auto [other, index] : state.bodies[slot].pairs) {
      const Pair& pair = state.pairs[index];
      if (pair.b != slot) continue;
      numbers[index] = number++;
      const PairHead head{ranks.of(pair.a), ranks.of(pair.b), pair.link_a, pair.link_b,
                          state.statuses[index]};
      archive(head, pair, pair.parts ? std::as_const(pair.parts->pieces) : no_pieces);
    }
  }
  std::vector<Impact> impacts = state.impacts;
  for (Impact& impact : impacts) impact.pair = numbers[impact.pair];
  archive(impacts);
}

}  // namespace

std::uint64_t checksum(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Ranks::Ranks(const Adapter& adapter) : by_slot(adapter.state.bodies.size(), -1) {
  const State& state = adapter.state;
  for (int slot = 0; slot < adapter.links.size(); ++slot) {
    if (adapter.links[slot].source != nullptr) slots.push_back(slot);
  }
  state.sort_by_id(slots);
  ArchiveWriter archive(48 * (slots.size() + 1));
  const auto counts = std::to_array({std::size_t{layout_version}, sizeof(btScalar), slots.size()});
  archive.whole(counts);
  archive(state.settings.length_unit);
  for (const int slot : slots) {
    by_slot[slot] = static_cast<int>(has_new_shape.size());
    const Link& link = adapter.links[slot];
    const ShapeSignature shape = ShapeSignature::of(*link.source->getCollisionShape());
    const int type = link.source->getInternalType();
    has_new_shape.push_back(static_cast<char>(shape != link.shape));
    archive(type, shape.type, shape.parts, shape.low, shape.high);
  }
  for (const auto& entry : adapter.constraints.entries()) archive(entry->type);
  fingerprint = checksum(archive.written());
}

std::vector<std::byte> save_state(const Adapter& adapter, btScalar spare_time) {
  const State& state = adapter.state;
  const Ranks ranks(adapter);
  ArchiveWriter archive(64 + 640 * ranks.slots.size() + 400 * state.pairs.size() +
                        1280 * adapter.constraints.entries().size());
  const std::int64_t over_budget = state.over_budget;
  archive(ranks.fingerprint, spare_time, adapter.forces.short_time, over_budget);
  save_bodies(adapter, ranks, archive);
  save_joints(adapter, ranks, archive);
  save_pairs(state, ranks, archive);
  const std::uint64_t sum = checksum(archive.written());
  archive(sum);
  return archive.take();
}

}  // namespace impactlab::robust::detail
