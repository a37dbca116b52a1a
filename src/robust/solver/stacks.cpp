#include "impactlab/robust/solver/stacks.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int most_tower_bodies = 256;

/// One body on another.
struct Bearing {
  double height;
  int lower;
  int upper;
};

std::vector<Bearing> find_bearings(const State& state, std::span<const Contact> contacts,
                                   const Islands& islands) {
  constexpr double level_cosine = 0.95;
  std::vector<Bearing> bearings;
  for (const Contact& contact : contacts) {
    // A broad pile steadies itself.
    if (!contact.both_move || islands.size_around(contact.a) > most_tower_bodies) continue;
    if (contact.manifold->count < 3 || !contact.pair->touching) continue;
    const Object& a = state.objects[contact.a];
    const Object& b = state.objects[contact.b];
    const Vec3 up = -direction_or(a.acceleration, Vec3(0));
    const double rise = dot(a.pose.basis * contact.manifold->normal, up);
    if (rise > level_cosine) bearings.push_back({dot(a.pose.origin, up), contact.a, contact.b});
    if (rise < -level_cosine) bearings.push_back({dot(b.pose.origin, up), contact.b, contact.a});
  }
  return bearings;
}

}  // namespace

Stacks find_stacks(const State& state, std::span<const Contact> contacts, const Islands& islands) {
  constexpr int least_tower_levels = 4;
  std::vector<Bearing> bearings = find_bearings(state, contacts, islands);
  if (bearings.empty()) return {};

  const int count = static_cast<int>(state.objects.size());
  const std::vector<int>& sizes = islands.sizes;
  std::ranges::stable_sort(bearings, {}, &Bearing::height);
  std::vector<int> levels(count, 1);
  std::vector<int> heights(count, 0);
  for (const auto& [height, lower, upper] : bearings) {
    levels[upper] = std::max(levels[upper], levels[lower] + 1);
    int& tallest = heights[islands.of[upper]];
    tallest = std::max(tallest, levels[upper]);
  }

  Stacks stacks;
  std::vector<char> is_tower(count);
  int taken = 0;
  for (int root = 0; root < count; ++root) {
    const int height = heights[root];
    if (state.fixes.heavy_on_light && height >= least_tower_levels &&
        3 * sizes[root] <= height * height && taken + sizes[root] <= most_tower_bodies) {
      is_tower[root] = 1;
      taken += sizes[root];
    } else {
      stacks.most_levels = std::max(stacks.most_levels, height);
    }
  }
  for (int slot = 0; slot < count && taken > 0; ++slot) {
    if (is_tower[islands.of[slot]] != 0) stacks.towers.push_back(slot);
  }
  return stacks;
}

}  // namespace impactlab::robust::detail
