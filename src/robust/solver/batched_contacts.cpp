#include "impactlab/robust/solver/batched_contacts.hpp"

#include <bit>
#include <cstddef>
#include <cstring>

#include "impactlab/robust/solver/contact_rows.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int color_count = 64;
constexpr int batches_per_chunk = 48;
/// A contact's load falls back towards its slow average, and that average follows the load, at
/// these rates per second. It damps a pile's trembling, and lets nothing creep under a steady load.
constexpr double yield_rate = 20;
constexpr double settling_rate = 8;
/// Each pass moves a point out of an overlap no faster than this, in m/s.
constexpr double separation_speed = 0.5;
/// A jammed contact would otherwise build up force for ever. In metres per second squared.
constexpr float greatest_steady_load = 1e4F;

void set(Lanes3& lanes, int lane, const glm::vec3& v) {
  lanes.x[lane] = v.x;
  lanes.y[lane] = v.y;
  lanes.z[lane] = v.z;
}

void set(LanesMatrix& lanes, int lane, const glm::mat3& m) {
  lanes.xx[lane] = m[0][0];
  lanes.xy[lane] = m[0][1];
  lanes.xz[lane] = m[0][2];
  lanes.yy[lane] = m[1][1];
  lanes.yz[lane] = m[1][2];
  lanes.zz[lane] = m[2][2];
}

glm::vec3 get(const Lanes3& lanes, int lane) {
  return {lanes.x[lane], lanes.y[lane], lanes.z[lane]};
}

}  // namespace

void BatchedContacts::arrange(const State& state, std::span<Contact> contacts) {
  // By colour, and within it by the number of points, so that a batch's lanes need the same work.
  constexpr int sizes = 4;
  std::vector<int> buckets(contacts.size(), -1);
  std::array<int, (color_count + 1) * sizes> counts{};
  std::vector<std::uint64_t> used(state.objects.size());
  std::vector<char> moves(state.objects.size());
  for (std::size_t slot = 0; slot < moves.size(); ++slot) {
    moves[slot] = static_cast<char>(state.objects[slot].is_moving_body());
  }
  // What cannot give way comes last, and so has the last word.
  for (const bool with_immovable : {false, true}) {
    for (std::size_t i = 0; i < contacts.size(); ++i) {
      const Contact& contact = contacts[i];
      const bool both_move = contact.both_move;
      if (contact.in_group || both_move == with_immovable) continue;
      const std::uint64_t taken = used[contact.a] | used[contact.b];
      const int color =
          both_move ? std::countr_one(taken) : static_cast<int>(std::bit_width(taken));
      for (const int slot : {contact.a, contact.b}) {
        if (moves[slot] != 0 && color < color_count) used[slot] |= std::uint64_t{1} << color;
      }
      ++counts[buckets[i] = color * sizes + contact.manifold->count - 1];
    }
  }

  // Contacts that found no colour get a batch each.
  const auto stride = [](int bucket) { return bucket < color_count * sizes ? 1 : lane_count; };
  colors_.clear();
  int place = 0;
  for (int color = 0; color <= color_count; ++color) {
    const int first = place / lane_count;
    for (int bucket = color * sizes; bucket < (color + 1) * sizes; ++bucket) {
      place += std::exchange(counts[bucket], place) * stride(bucket);
    }
    const int end = (place + lane_count - 1) / lane_count;
    place = end * lane_count;
    if (end > first) colors_.push_back({first, end - first, color == color_count});
  }
  sources_.assign(place / lane_count, {});
  for (std::size_t i = 0; i < contacts.size(); ++i) {
    if (buckets[i] < 0) continue;
    int& next = counts[buckets[i]];
    sources_[next / lane_count][next % lane_count] = &contacts[i];
    next += stride(buckets[i]);
  }
}

void BatchedContacts::fill_lane(const State& state, const Contact& contact, float substep,
                                Batch& batch, int lane) const {
  const Object& a = state.objects[contact.a];
  const Object& b = state.objects[contact.b];
  const Manifold& manifold = *contact.manifold;
  const Vec3 normal = a.pose.basis * manifold.normal;
  batch.a[lane] = contact.a;
  batch.b[lane] = contact.b;
  batch.store_a[lane] = a.is_moving_body() ? contact.a : -1;
  batch.store_b[lane] = b.is_moving_body() ? contact.b : -1;
  set(batch.normal, lane, normal);
  set(batch.between, lane, b.pose.origin - a.pose.origin);
  set(batch.inverse_mass_a, lane, mobilities_[contact.a].linear);
  set(batch.inverse_mass_b, lane, mobilities_[contact.b].linear);
  set(batch.inverse_inertia_a, lane, mobilities_[contact.a].angular);
  set(batch.inverse_inertia_b, lane, mobilities_[contact.b].angular);

  std::array<Vec3, 4> arms;
  for (int i = 0; i < manifold.count; ++i) {
    const ContactPoint& source = manifold.storage[i];
    Batch::Point& point = batch.points[i];
    arms[i] = Manifold::arm(source, b.pose, normal);
    set(point.arm, lane, arms[i]);
    point.present[lane] = source.deferred ? 0 : 1;
    point.separation[lane] = source.separation;
    point.impulse[lane] = source.force * substep;
    point.steady_impulse[lane] = source.steady_force * substep;
  }

  const PairMaterial& material = contact.pair->material;
  const FrictionCenter center = FrictionCenter::of(manifold, arms);
  set(batch.center, lane, center.arm);
  batch.slop[lane] = static_cast<float>(overlap_tolerance(half_thickness(a, b)));
  batch.friction[lane] = material.friction;
  batch.twist_friction[lane] =
      material.friction * static_cast<float>(center.spread) + material.spinning_friction;
  batch.rolling_friction[lane] = material.rolling_friction;
  batch.rolls = batch.rolls || material.rolling_friction > 0;
  set(batch.slide_impulse, lane, manifold.friction_force * substep);
  set(batch.roll_impulse, lane, manifold.friction_torque * substep);
}

void BatchedContacts::prefetch_manifolds(int batch) const {
  if (batch >= size()) return;
  for (const Contact* contact : sources_[batch]) {
    if (contact != nullptr) prefetch(*contact->manifold);
  }
}

void BatchedContacts::load(State& state, std::span<Contact> contacts, const Substeps& substeps) {
  arrange(state, contacts);
  if (sources_.empty()) return;
  if (batches_.size() < sources_.size()) batches_.resize(sources_.size());
  mobilities_.resize(state.objects.size());
  state.workers.each(mobilities_.size(), 1024, [&](int slot) {
    const Object& object = state.objects[slot];
    mobilities_[slot] = {};
    if (!object.is_moving_body()) return;
    const Mat3 root = object.inverse_inertia_root(
        object.pose.basis, steadied_inverse_inertia(object, substeps.loads[slot], state.step));
    mobilities_[slot] = {object.inverse_mass, root * transpose(root)};
  });

  state.workers.each(sources_.size(), batches_per_chunk / 2, [&](int index) {
    prefetch_manifolds(index + 1);
    Batch& batch = batches_[index];
    int points = 0;
    for (const Contact* contact : sources_[index]) {
      if (contact != nullptr) points = std::max(points, contact->manifold->count);
    }
    std::memset(&batch, 0, offsetof(Batch, points) + points * sizeof(Batch::Point));
    batch.point_count = points;
    for (int lane = 0; lane < lane_count; ++lane) {
      if (const Contact* contact = sources_[index][lane]) {
        fill_lane(state, *contact, static_cast<float>(substeps.length), batch, lane);
      } else {
        batch.a[lane] = batch.a[0];
        batch.b[lane] = batch.b[0];
        batch.store_a[lane] = batch.store_b[lane] = -1;
      }
    }
    run_pass(Pass::prepare, &batch, 1, {}, state.portable);
  });
}

void BatchedContacts::run(Pass pass, State& state, Substeps& substeps) {
  const PassContext context{substeps.velocities.data(), substeps.displacements.data(),
                            static_cast<float>(1 / substeps.length),
                            static_cast<float>(std::min(0.5, yield_rate * substeps.length)),
                            static_cast<float>(separation_speed * state.step)};
  for (const Color& color : colors_) {
    const bool is_small = color.count < batches_per_chunk;
    const int chunk = color.is_serial || is_small ? color.count : batches_per_chunk / 8;
    const auto work = [&](int begin, int end) {
      run_pass(pass, &batches_[color.first + begin], end - begin, context, state.portable);
    };
    state.workers.chunks(color.count, chunk, work, Workers::Shares::even);
  }
}

void BatchedContacts::store(State& state, const Substeps& substeps) {
  const auto rate = static_cast<float>(1 / substeps.length);
  const auto settling = static_cast<float>(std::min(0.5, settling_rate * state.step));
  state.workers.each(sources_.size(), batches_per_chunk, [&](int index) {
    prefetch_manifolds(index + 1);
    const Batch& batch = batches_[index];
    for (int lane = 0; lane < lane_count && sources_[index][lane] != nullptr; ++lane) {
      Manifold& manifold = *sources_[index][lane]->manifold;
      for (int i = 0; i < manifold.count; ++i) {
        ContactPoint& point = manifold.storage[i];
        const Batch::Point& solved = batch.points[i];
        point.force = solved.impulse[lane] * rate;
        point.impulse += solved.total[lane];
        if (point.impulse > 0) sources_[index][lane]->is_loaded = true;
        point.steady_force =
            std::min({point.steady_force + (point.force - point.steady_force) * settling,
                      2 * point.force, solved.mass[lane] * greatest_steady_load});
      }
      manifold.friction_force = get(batch.slide_impulse, lane) * rate;
      manifold.friction_torque =
          (get(batch.roll_impulse, lane) + get(batch.normal, lane) * batch.twist_impulse[lane]) *
          rate;
    }
  });
}

}  // namespace impactlab::robust::detail
