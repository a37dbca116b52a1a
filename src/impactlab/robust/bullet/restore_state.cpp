#include <numeric>

#include "impactlab/robust/bullet/ranks.hpp"
#include "impactlab/robust/bullet/saved_records.hpp"
#include "impactlab/robust/bullet/saved_state.hpp"

namespace impactlab::robust::detail {
namespace {

struct SavedPair {
  PairHead head;
  Pair pair;
  std::vector<PieceCache> pieces;
};

void fields(auto& archive, SavedPair& saved) {
  archive(saved.head, saved.pair, saved.pieces);
}

/// Checks that the places which items claim in each body's list fill that list.
class Places {
 public:
  explicit Places(std::size_t bodies) : firsts_(bodies + 1) {}

  bool claim(int rank, int place) {
    if (rank < 0 || rank + 1 >= std::ssize(firsts_)) return false;
    ++firsts_[rank + 1];
    claims_.emplace_back(rank, place);
    return true;
  }

  int count(int rank) const { return firsts_[rank + 1] - firsts_[rank]; }

  bool are_filled() {
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    std::vector<char> is_taken(claims_.size());
    return std::ranges::all_of(claims_, [&](const std::pair<int, int>& claim) {
      const auto [rank, place] = claim;
      return place >= 0 && place < count(rank) &&
             std::exchange(is_taken[firsts_[rank] + place], 1) == 0;
    });
  }

 private:
  std::vector<int> firsts_;
  std::vector<std::pair<int, int>> claims_;
};

class Restoration {
 public:
  explicit Restoration(Adapter& adapter)
      : adapter_(adapter), state_(adapter.state), ranks_(adapter) {}

  bool read(std::span<const std::byte> bytes) {
    std::uint64_t sum = 0;
    if (bytes.size() < sizeof sum) return false;
    ArchiveReader(bytes.last(sizeof sum))(sum);
    bytes = bytes.first(bytes.size() - sizeof sum);
    ArchiveReader archive(bytes);
    std::uint64_t fingerprint = 0;
    archive(fingerprint, spare_time_, short_time_, over_budget_);
    if (fingerprint != ranks_.fingerprint || sum != checksum(bytes)) return false;
    bodies_.resize(ranks_.slots.size());
    joints_.resize(adapter_.constraints.entries().size());
    for (SavedBody& body : bodies_) archive(body);
    for (SavedJoint& joint : joints_) archive(joint);
    archive(pairs_, impacts_);
    return archive.is_done() && do_bodies_fit() && do_joints_fit() && do_pairs_fit();
  }

  void apply(btScalar& spare_time) {
    // The engine needs the shapes of objects that it has not seen yet.
    const auto is_unread = [&](int slot) { return ranks_.has_new_shape[ranks_.of(slot)] != 0; };
    for (const int slot : ranks_.slots) {
      if (is_unread(slot)) adapter_.objects.note_change(slot);
    }
    if (std::ranges::any_of(ranks_.slots, is_unread)) adapter_.read();
    spare_time = spare_time_;
    adapter_.forces.short_time = short_time_;
    state_.over_budget = over_budget_;
    // First, since removing a pair wakes its bodies.
    restore_pairs();
    restore_joints();
    restore_islands();
    for (int rank = 0; rank < std::ssize(bodies_); ++rank)
      restore_body(ranks_.slot(rank), bodies_[rank]);
    adapter_.publish();
  }

 private:
  bool do_bodies_fit() {
    for (int rank = 0; rank < std::ssize(bodies_); ++rank) {
      const SavedBody& body = bodies_[rank];
      if (body.kind != Kind::fixed && adapter_.links[ranks_.slot(rank)].body == nullptr)
        return false;
      if (body.awake && (body.kind == Kind::fixed || body.island >= 0)) return false;
      if (body.island >= 0 && !sleepers_.claim(body.island, body.place)) return false;
    }
    return sleepers_.are_filled();
  }

  bool do_joints_fit() {
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      const SavedJoint& joint = joints_[i];
      if (joint.a < 0 && joint.b < 0) continue;
      if (joint.condition != Constraints::Condition::whole) return false;
      const btTypedConstraint& constraint = adapter_.constraints.entries()[i]->constraint;
      const auto fits = [&](const btRigidBody& body, int rank, int place) {
        return rank == ranks_.of(adapter_.links.slot_of(body)) &&
               (rank < 0 || joint_places_.claim(rank, place));
      };
      if (!fits(constraint.getRigidBodyA(), joint.a, joint.place_a) ||
          !fits(constraint.getRigidBodyB(), joint.b, joint.place_b)) {
        return false;
      }
    }
    return joint_places_.are_filled();
  }

  bool do_pairs_fit() {
    const auto fits = [&](const SavedPair& saved) {
      const PairHead& head = saved.head;
      return head.a != head.b && pair_places_.claim(head.a, head.link_a) &&
             pair_places_.claim(head.b, head.link_b);
    };
    const auto has_pair = [&](const Impact& impact) {
      return impact.pair >= 0 && impact.pair < std::ssize(pairs_);
    };
    return std::ranges::all_of(pairs_, fits) && pair_places_.are_filled() &&
           std::ranges::all_of(impacts_, has_pair);
  }

  /// Pairs that both states have stay, so that the game sees no contact end and start again.
  void restore_pairs() {
    state_.impacts.clear();
    std::vector<int> indices;
    std::vector<char> is_kept(state_.pairs.size());
    for (const SavedPair& saved : pairs_) {
      const int a = ranks_.slot(saved.head.a);
      const int index = state_.find_pair(a, ranks_.slot(saved.head.b));
      const bool is_same = index >= 0 && state_.pairs[index].a == a;
      if (is_same) is_kept[index] = 1;
      indices.push_back(is_same ? index : -1);
    }
    for (int index = 0; index < std::ssize(is_kept); ++index) {
      if (is_kept[index] == 0 && state_.pairs[index].a >= 0) state_.remove_pair(index);
    }
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const PairHead& head = pairs_[i].head;
      if (indices[i] < 0) indices[i] = state_.add_pair(ranks_.slot(head.a), ranks_.slot(head.b));
    }
    for (std::size_t i = 0; i < pairs_.size(); ++i) restore_pair(indices[i], pairs_[i]);
    for (Impact& impact : impacts_) impact.pair = indices[impact.pair];
    state_.impacts = std::move(impacts_);
  }

  void restore_pair(int index, SavedPair& saved) {
    Pair& pair = state_.pairs[index];
    saved.pair.a = pair.a;
    saved.pair.b = pair.b;
    saved.pair.link_a = saved.head.link_a;
    saved.pair.link_b = saved.head.link_b;
    saved.pair.parts = std::move(pair.parts);
    pair = std::move(saved.pair);
    if (!pair.parts && !saved.pieces.empty()) pair.parts = std::make_unique<PartCache>();
    if (pair.parts) pair.parts->pieces = std::move(saved.pieces);
    state_.statuses[index] = saved.head.status;
    state_.bodies[pair.a].pairs[pair.link_a] = {pair.b, index};
    state_.bodies[pair.b].pairs[pair.link_b] = {pair.a, index};
  }

  void restore_joints() {
    for (int rank = 0; rank < std::ssize(bodies_); ++rank) {
      state_.bodies[ranks_.slot(rank)].joints.resize(joint_places_.count(rank));
    }
    adapter_.constraints.begin_frame();
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      Constraints::Entry& entry = *adapter_.constraints.entries()[i];
      SavedJoint& saved = joints_[i];
      if (std::min(entry.condition, saved.condition) != Constraints::Condition::gone) {
        entry.constraint.setEnabled(saved.is_enabled);
        entry.constraint.internalSetAppliedImpulse(saved.applied_impulse);
      }
      adapter_.constraints.set_condition(entry, saved.condition);
      entry.a = ranks_.slot(saved.a);
      entry.b = ranks_.slot(saved.b);
      entry.is_attached = entry.a >= 0 || entry.b >= 0;
      if (entry.a >= 0) state_.bodies[entry.a].joints[saved.place_a] = &entry;
      if (entry.b >= 0) state_.bodies[entry.b].joints[saved.place_b] = &entry;
      entry.is_dragged = saved.is_dragged;
      entry.still_time = saved.still_time;
      entry.definition = saved.definition;
      entry.memory = saved.memory;
      entry.history = std::move(saved.history);
    }
  }

  void restore_islands() {
    state_.sleeping_islands.clear();
    state_.free_sleeping_islands.clear();
    std::vector<int> islands(bodies_.size(), -1);
    for (int rank = 0; rank < std::ssize(bodies_); ++rank) {
      const SavedBody& saved = bodies_[rank];
      int& island = state_.bodies[ranks_.slot(rank)].sleeping_island = -1;
      if (saved.island < 0) continue;
      if (islands[saved.island] < 0) {
        islands[saved.island] = static_cast<int>(state_.sleeping_islands.size());
        state_.sleeping_islands.emplace_back(sleepers_.count(saved.island));
      }
      island = islands[saved.island];
      state_.sleeping_islands[island][saved.place] = ranks_.slot(rank);
    }
  }

  static void restore_object(Link& link, const SavedBody& saved) {
    btCollisionObject& source = *link.source;
    source.setWorldTransform(saved.transform);
    source.setInterpolationWorldTransform(saved.interpolation);
    source.setInterpolationLinearVelocity(saved.interpolation_velocity.linear);
    source.setInterpolationAngularVelocity(saved.interpolation_velocity.angular);
    source.forceActivationState(saved.activation);
    source.setDeactivationTime(saved.deactivation_time);
    link.transform = saved.seen_transform;
    link.velocity = saved.seen_velocity;
    link.short_frames = saved.short_frames;
    link.holding_push = saved.holding_push;
    link.belt = saved.belt;
    link.pace = saved.pace;
    link.was_lifted = saved.was_lifted;
    link.is_held = saved.is_held;
    link.has_weight = false;
    if (saved.kind == Kind::kinematic) link.motion_state = saved.motion_state;
    if (link.body == nullptr) return;

    btRigidBody& body = *link.body;
    set_velocity(body, saved.velocity);
    body.updateInertiaTensor();
    body.clearForces();
    if (!saved.force.is_zero()) {
      // The sums have been multiplied by the factors already.
      const GameTwist factors{body.getLinearFactor(), body.getAngularFactor()};
      body.setLinearFactor({1, 1, 1});
      body.setAngularFactor(1);
      body.applyCentralForce(saved.force.linear);
      body.applyTorque(saved.force.angular);
      body.setLinearFactor(factors.linear);
      body.setAngularFactor(factors.angular);
    }
    if (body.getMotionState() != nullptr && saved.kind != Kind::fixed) {
      body.getMotionState()->setWorldTransform(saved.kind == Kind::kinematic ? saved.motion_state
                                                                             : saved.transform);
    }
  }

  void restore_body(int slot, const SavedBody& saved) {
    Body& body = state_.bodies[slot];
    restore_object(adapter_.links[slot], saved);
    adapter_.objects.restore_kind(slot, saved.kind);
    body.awake = saved.awake;
    body.changed = saved.changed;
    body.reshaped = saved.reshaped;
    body.is_carried = saved.is_carried;
    body.supported = saved.supported;
    body.has_contact = saved.has_contact;
    body.rotation = saved.rotation;
    body.pose = {mat3_cast(saved.rotation), saved.position};
    body.stop();
    body.velocity = saved.own_velocity;
    body.checked = saved.checked;
    body.stirred = saved.stirred;
    body.rest = saved.rest;
    body.watch_margin = saved.watch_margin;
    body.direct_time = saved.direct_time;
    body.frequency = saved.frequency;
    const Aabb fat = state_.aabbs.fat(slot);
    if (saved.fat.is_empty()) {
      state_.aabbs.remove(slot);
    } else if (fat.low != saved.fat.low || fat.high != saved.fat.high) {
      state_.aabbs.set(slot, saved.fat);
    }
    adapter_.objects.restored(slot, saved.may_change);
  }

  Adapter& adapter_;
  State& state_;
  const Ranks ranks_;
  btScalar spare_time_ = 0;
  double short_time_ = 0;
  std::int64_t over_budget_ = 0;
  std::vector<SavedBody> bodies_;
  std::vector<SavedJoint> joints_;
  std::vector<SavedPair> pairs_;
  std::vector<Impact> impacts_;
  Places sleepers_{ranks_.slots.size()};
  Places joint_places_{ranks_.slots.size()};
  Places pair_places_{ranks_.slots.size()};
};

}  // namespace

bool restore_state(Adapter& adapter, btScalar& spare_time, std::span<const std::byte> bytes) {
  if (adapter.is_stepping()) return false;
  Restoration restoration(adapter);
  if (!restoration.read(bytes)) return false;
  restoration.apply(spare_time);
  return true;
}

}  // namespace impactlab::robust::detail
