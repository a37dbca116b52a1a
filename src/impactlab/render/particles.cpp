#include "impactlab/render/particles.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "impactlab/render/flash.hpp"

namespace impactlab::render {
namespace {

constexpr std::size_t most_sprays = 250;  // besides those of blasts
constexpr std::size_t most_blasts = 24;
constexpr float spark_streak = 0.012F;  // s
constexpr float faintest_puff = 0.006F;

/// Rises from 0 towards 1, most of the way within `time`.
float approach(float age, float time) {
  return 1 - std::exp(-age / time);
}

/// A puff, and what it counts for when there are too many.
struct Candidate {
  Puff puff;
  float weight;
  const Enclosure* enclosure;
};

Puff puff_of(const Smoke& smoke, float age) {
  const float left = 1 - age / smoke.life;
  const float density = glm::mix(smoke.opacity, smoke.lingering, approach(age, smoke.thinning));
  const bool burns = smoke.cooling > 0;
  const float heat =
      burns ? 1.15F * std::exp(-age / smoke.cooling) + 1.2F * std::exp(-age / 0.012F) : 0;
  // Fresh soot is black, and pales as it mixes with dust and air.
  const float paleness = burns ? 0.1F + 0.9F * approach(age * age, 0.35F) : 1;
  const glm::vec4& chance = smoke.chance;
  return {
      .position = smoke.flight.at(age),
      .radius = smoke.radius * (0.2F + 0.8F * approach(age, smoke.swelling)) +
                smoke.growth * std::sqrt(age),
      .opacity = std::min(density, 1.0F) * left * std::sqrt(left),
      .heat = heat,
      .color = {smoke.color * paleness, 0},
      .pattern = {chance.x, chance.y + 0.03F * std::sqrt(age),
                  6.3F * chance.z + (chance.w - 0.5F) * std::sqrt(age), 0.12F + 0.05F * chance.w}};
}

Chip chip_of(const Grit& grit, float age) {
  const float turned = glm::length(grit.spin) * (1 + grit.flight.moving_until(age));
  const glm::quat turn = glm::angleAxis(turned, glm::normalize(grit.spin));
  const float scale = std::min(1.0F, 4 * (1 - age / grit.life));
  return {grit.flight.at(age),
          grit.shine,
          {turn.x, turn.y, turn.z, turn.w},
          {grit.extent * scale, 0},
          {grit.color, 0}};
}

void draw_spark(const Spark& spark, float age, Sketch& sketch) {
  const float left = 1 - age / spark.life;
  const glm::vec3 color =
      glm::mix(glm::vec3(1, 0.36F, 0.06F), glm::vec3(1, 0.9F, 0.6F), left * left);
  sketch.line(spark.flight.at(std::max(0.0F, age - spark_streak)), spark.flight.at(age),
              {{color, std::min(1.0F, 3 * left)}, spark.width, false, true});
}

/// Keeps those that count for most. The last of them fade, so that none vanishes at a stroke.
std::vector<Puff> choose(std::vector<Candidate>& candidates, int most, const Camera& camera) {
  if (std::ssize(candidates) > most) {
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::weight);
    const float cut = candidates[most].weight;
    candidates.resize(most);
    for (Candidate& kept : candidates)
      kept.puff.opacity *= std::clamp(2 * (kept.weight / cut - 1), 0.0F, 1.0F);
  }
  std::vector<Puff> puffs;
  puffs.reserve(candidates.size());
  for (auto& [puff, weight, enclosure] : candidates) {
    puff.wall = enclosure->screen(puff.position, 1.5F * puff.radius, camera.eye);
    puffs.push_back(puff);
  }
  const glm::vec3 forward = camera.forward();
  std::ranges::stable_sort(puffs, {},
                           [&](const Puff& puff) { return -glm::dot(puff.position, forward); });
  return puffs;
}

/// The newest first, and blasts before the rest: they have the first call on each budget.
std::vector<std::shared_ptr<const Burst>> in_the_air(double time, const Aftermath& aftermath,
                                                     bool effects) {
  std::vector<std::shared_ptr<const Burst>> blasts;
  std::vector<std::shared_ptr<const Burst>> others;
  for (const auto& next : std::views::reverse(aftermath.bursts())) {
    const Burst& burst = *next;
    if (time < burst.time || time >= burst.time + life_of(burst)) continue;
    if (burst.kind == Burst::Kind::blast) {
      if (blasts.size() < most_blasts) blasts.push_back(next);
    } else if (effects && others.size() < most_sprays) {
      others.push_back(next);
    }
  }
  blasts.insert(blasts.end(), others.begin(), others.end());
  return blasts;
}

}  // namespace

Particles Sprays::at(double time, const Aftermath& aftermath, const Emission& emission,
                     const EffectBudget& budget, const Camera& camera) {
  if (std::exchange(emission_, emission) != emission) sprays_.clear();
  auto earlier = std::exchange(sprays_, {});
  Particles particles;
  std::vector<Candidate> candidates;
  for (const auto& burst : in_the_air(time, aftermath, emission.effects)) {
    auto known = earlier.extract(burst);
    const Spray& spray = known ? sprays_.insert(std::move(known)).position->second
                               : sprays_.emplace(burst, emit(*burst, emission)).first->second;
    const auto age = static_cast<float>(time - burst->time);
    for (const Smoke& smoke : spray.smoke) {
      if (age >= smoke.life) continue;
      const Puff puff = puff_of(smoke, age);
      if (puff.opacity > faintest_puff)
        candidates.push_back({puff, puff.opacity * smoke.radius, &spray.enclosure});
    }
    for (const Grit& grit : spray.grit) {
      if (age < grit.life && std::ssize(particles.chips) < budget.chips)
        particles.chips.push_back(chip_of(grit, age));
    }
    for (const Spark& spark : spray.sparks) {
      if (age < spark.life && std::ssize(particles.sparks.strokes()) < budget.sparks)
        draw_spark(spark, age, particles.sparks);
    }
    const float glare = burst->kind == Burst::Kind::blast ? 0.1F * flash_strength(age) : 0;
    if (glare > 0.02F) {
      const float radius = 2 * burst->size;
      particles.glares.push_back(
          {.position = burst->position + glm::vec3(0, 0.2F * burst->size, 0),
           .radius = radius,
           .glare = glare,
           .color = {1, 0.55F, 0.2F, 0},
           .wall = spray.enclosure.screen(burst->position, radius, camera.eye)});
    }
  }
  particles.puffs = choose(candidates, budget.puffs, camera);
  return particles;
}

}  // namespace impactlab::render
