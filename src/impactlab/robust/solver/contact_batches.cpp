#include "impactlab/robust/solver/contact_batches.hpp"

#include <bit>
#include <cstddef>
#include <cstring>

#include "impactlab/robust/kernels/kernels.hpp"
#include "impactlab/robust/solver/contact_law.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int color_count = 64;
constexpr int batches_per_chunk = 48;
/// A contact's load falls back towards its slow average, and that average follows the load, at
/// these rates per second. It damps a pile's trembling, and lets nothing creep under a steady load.
constexpr double yield_rate = 20;
constexpr double settling_rate = 8;
/// A jammed contact would otherwise build up force for ever. In metres per second squared.
constexpr float greatest_steady_load = 1e4F;

void set(LanesMatrix& lanes, int lane, const glm::mat3& m) {
  lanes.xx[lane] = m[0][0];
  lanes.xy[lane] = m[0][1];
  lanes.xz[lane] = m[0][2];
  lanes.yy[lane] = m[1][1];
  lanes.yz[lane] = m[1][2];
  lanes.zz[lane] = m[2][2];
}

}  // namespace

void ContactBatches::arrange(const SolverBodies& bodies, std::span<Contact> contacts) {
  // By colour, and within it by the number of points, so that a batch's lanes need the same work.
  constexpr int sizes = 4;
  std::vector<int> buckets(contacts.size(), -1);
  std::array<int, (color_count + 1) * sizes> counts{};
  std::vector<std::uint64_t> used(bodies.size());
  // What cannot give way comes last, and so has the last word.
  for (const bool with_immovable : {false, true}) {
    for (std::size_t i = 0; i < contacts.size(); ++i) {
      const Contact& contact = contacts[i];
      const bool both_move = bodies.is_dynamic(contact.a) && bodies.is_dynamic(contact.b);
      if (contact.is_direct || both_move == with_immovable) continue;
      const std::uint64_t taken = used[contact.a] | used[contact.b];
      const int color =
          both_move ? std::countr_one(taken) : static_cast<int>(std::bit_width(taken));
      for (const int index : {contact.a, contact.b}) {
        if (bodies.is_dynamic(index) && color < color_count)
          used[index] |= std::uint64_t{1} << color;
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

void ContactBatches::fill_lane(const State& state, const SolverBodies& bodies,
                               const Contact& contact, float duration, ContactBatch& batch,
                               int lane) const {
  const Pair& pair = *contact.pair;
  const BodyState& a = bodies.start_state(state, contact.a, pair.a);
  const BodyState& b = bodies.start_state(state, contact.b, pair.b);
  const Manifold& manifold = *contact.manifold;
  const Vec3 normal = a.pose.basis * manifold.normal;
  batch.a[lane] = contact.a;
  batch.b[lane] = contact.b;
  batch.store_a[lane] = bodies.is_dynamic(contact.a) ? contact.a : -1;
  batch.store_b[lane] = bodies.is_dynamic(contact.b) ? contact.b : -1;
  batch.normal.set(lane, normal);
  batch.between.set(lane, b.pose.origin - a.pose.origin);
  batch.inverse_mass_a.set(lane, inverse_masses_[contact.a].linear);
  batch.inverse_mass_b.set(lane, inverse_masses_[contact.b].linear);
  set(batch.inverse_inertia_a, lane, inverse_masses_[contact.a].angular);
  set(batch.inverse_inertia_b, lane, inverse_masses_[contact.b].angular);

  std::array<Vec3, 4> arms;
  for (int i = 0; i < manifold.count; ++i) {
    const ContactPoint& source = manifold.storage[i];
    ContactBatch::Point& point = batch.points[i];
    arms[i] = Manifold::arm(source, b.pose, normal);
    point.arm.set(lane, arms[i]);
    point.present[lane] = source.deferred ? 0 : 1;
    point.separation[lane] = source.separation;
    point.impulse[lane] = source.force * duration;
    point.steady_force[lane] = source.steady_force;
  }

  const Material& material = pair.material;
  const double slop = state.slop(half_thickness(state.bodies[pair.a], state.bodies[pair.b]));
  const FrictionCenter center = FrictionCenter::of(manifold, arms, slop);
  batch.center.set(lane, center.arm);
  batch.drift.set(lane, carried_velocity(a, b));
  batch.gap[lane] = center.gap;
  batch.slop[lane] = static_cast<float>(slop);
  const Surface surface = manifold.has_surface ? manifold.surface : Surface{};
  batch.friction[lane] = material.friction * surface.along;
  batch.twist_friction[lane] = static_cast<float>(center.twist_friction(material, surface));
  if (manifold.has_surface) {
    if (!std::exchange(batch.has_surfaces, true)) batch.surfaces = {};
    const SoftContact spring = SoftContact::of(surface, bodies.substep);
    batch.surfaces.velocity.set(lane, surface.velocity);
    batch.surfaces.grain.set(lane, surface.grain);
    batch.surfaces.friction_across[lane] = material.friction * surface.across;
    batch.surfaces.spring_rate[lane] = static_cast<float>(spring.rate);
    batch.surfaces.compliance[lane] = static_cast<float>(spring.compliance);
  }
  batch.rolling_friction[lane] = material.rolling_friction;
  batch.rolls = batch.rolls || material.rolling_friction > 0;
  batch.slide_impulse.set(lane, manifold.friction_force * duration);
  batch.roll_impulse.set(lane, manifold.friction_torque * duration);
}

void ContactBatches::prefetch_manifolds(int batch) const {
  if (batch >= size()) return;
  for (const Contact* contact : sources_[batch]) {
    if (contact != nullptr) prefetch(*contact->manifold);
  }
}

void ContactBatches::load(State& state, const SolverBodies& bodies, std::span<Contact> contacts,
                          double duration) {
  arrange(bodies, contacts);
  if (sources_.empty()) return;
  if (batches_.size() < sources_.size()) batches_.resize(sources_.size());
  inverse_masses_.resize(bodies.size());
  state.workers.each(bodies.size(), 1024, [&](int index) {
    inverse_masses_[index] = {};
    if (!bodies.is_dynamic(index)) return;
    const Body& body = state.bodies[bodies.slots[index]];
    const Mat3 root = body.inverse_inertia_root(body.pose.basis, bodies.inverse_inertias[index]);
    inverse_masses_[index] = {body.inverse_mass, root * transpose(root)};
  });

  state.workers.each(sources_.size(), batches_per_chunk / 2, [&](int index) {
    prefetch_manifolds(index + 1);
    ContactBatch& batch = batches_[index];
    int points = 0;
    for (const Contact* contact : sources_[index]) {
      if (contact != nullptr) points = std::max(points, contact->manifold->count);
    }
    std::memset(static_cast<void*>(&batch), 0,
                offsetof(ContactBatch, points) + points * sizeof(ContactBatch::Point));
    batch.point_count = points;
    for (int lane = 0; lane < lane_count; ++lane) {
      if (const Contact* contact = sources_[index][lane]) {
        fill_lane(state, bodies, *contact, static_cast<float>(duration), batch, lane);
      } else {
        batch.a[lane] = batch.a[0];
        batch.b[lane] = batch.b[0];
        batch.store_a[lane] = batch.store_b[lane] = -1;
      }
    }
    choose_kernels(state.portable).contacts(Pass::prepare, &batch, 1, {});
  });
}

void ContactBatches::run(Pass pass, State& state, SolverBodies& bodies, const Kick& kick) {
  const double elapsed = kick.time - bodies.start;
  const PassContext context{.velocities = bodies.velocities.data(),
                            .displacements = bodies.displacements.data(),
                            .inverse_substep = static_cast<float>(1 / bodies.substep),
                            .duration = static_cast<float>(kick.duration),
                            .growth = static_cast<float>(kick.growth),
                            .lead = static_cast<float>(kick.is_last ? 0 : bodies.substep / 2),
                            .is_last = kick.is_last,
                            .yield = static_cast<float>(std::min(0.5, yield_rate * kick.duration)),
                            .greatest_separation = static_cast<float>(
                                state.settings.max_depenetration_speed * elapsed / 2)};
  for (const Color& color : colors_) {
    const bool is_small = color.count < batches_per_chunk;
    const int chunk = color.is_serial || is_small ? color.count : batches_per_chunk / 8;
    const auto work = [&](int begin, int end) {
      choose_kernels(state.portable)
          .contacts(pass, &batches_[color.first + begin], end - begin, context);
    };
    state.workers.chunks(color.count, chunk, work, Workers::Shares::even);
  }
}

void ContactBatches::store(State& state, const SolverBodies& bodies, const Kick& last) {
  const auto rate = static_cast<float>(1 / last.duration);
  const auto settling =
      static_cast<float>(std::min(0.5, settling_rate * (last.time - bodies.start)));
  state.workers.each(sources_.size(), batches_per_chunk, [&](int index) {
    prefetch_manifolds(index + 1);
    const ContactBatch& batch = batches_[index];
    for (int lane = 0; lane < lane_count && sources_[index][lane] != nullptr; ++lane) {
      Manifold& manifold = *sources_[index][lane]->manifold;
      for (int i = 0; i < manifold.count; ++i) {
        ContactPoint& point = manifold.storage[i];
        const ContactBatch::Point& solved = batch.points[i];
        point.force = solved.impulse[lane] * rate;
        point.impulse += solved.total[lane];
        if (solved.total[lane] > 0) sources_[index][lane]->is_loaded = true;
        point.steady_force =
            std::min({point.steady_force + (point.force - point.steady_force) * settling,
                      2 * point.force, solved.mass[lane] * greatest_steady_load});
      }
      manifold.friction_force = batch.slide_impulse.get<glm::vec3>(lane) * rate;
      manifold.friction_torque = (batch.roll_impulse.get<glm::vec3>(lane) +
                                  batch.normal.get<glm::vec3>(lane) * batch.twist_impulse[lane]) *
                                 rate;
    }
  });
}

}  // namespace impactlab::robust::detail
