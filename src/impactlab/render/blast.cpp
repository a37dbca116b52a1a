#include "impactlab/render/blast.hpp"

#include <algorithm>
#include <cmath>

#include "impactlab/geometry/random.hpp"

namespace impactlab::render {
namespace {

constexpr int sparks_per_blast = 110;
constexpr float longest_spark = 1.1F;  // s
constexpr int blasts_at_full_detail = 3;

/// The radius of the fireball, which is far smaller than that of the push.
float fireball_radius(const frame::Blast& blast) {
  return 0.4F * std::sqrt(std::max(blast.radius, 1e-3F)) * std::min(1.0F, std::sqrt(blast.radius));
}

float age_of(const frame::Blast& blast, const frame::Frame& frame) {
  return static_cast<float>(frame.time - blast.time);
}

/// Rises from 0 towards 1, most of the way within `time`.
float approach(float age, float time) {
  return 1 - std::exp(-age / time);
}

float between(geometry::Random& random, double low, double high) {
  return static_cast<float>(random.uniform(low, high));
}

void add_smoke(const frame::Blast& blast, float age, int count, std::vector<Puff>& puffs) {
  const float size = fireball_radius(blast);
  // Fewer puffs are each larger and denser, so that every preset shows about the same cloud.
  const float sparseness = std::pow(40.0F / static_cast<float>(count), 0.2F);
  geometry::Random random(blast.seed, "smoke");
  for (int i = 0; i < count; ++i) {
    glm::vec3 way = random.direction();
    way.y = std::abs(way.y + 0.25F) * 0.95F - 0.1F;
    const float reach = between(random, 0.2, 1);
    const float life = between(random, 0.45, 0.9) * static_cast<float>(frame::Blast::visible_for);
    const float cooling = between(random, 0.08, 0.26) * (1.6F - reach);
    const float lift = between(random, 0.25, 0.8);
    const float girth = between(random, 0.8, 1.25) * sparseness;
    const glm::vec4 pattern{between(random, 0, 1), between(random, 0, 1) + 0.03F * age,
                            between(random, 0, 6.3) + between(random, -0.5, 0.5) * std::sqrt(age),
                            0};
    if (age >= life) continue;

    const float burst = approach(age, 0.035F);
    const float travel = reach * (0.8F * burst + 0.6F * approach(age, 0.6F));
    const float rise = lift * age * (0.4F + 0.6F * approach(age, 0.4F));
    const float left = 1 - age / life;
    // The smoke soon thins: what the blast did matters more than the blast.
    const float density = (0.2F * sparseness + 0.8F * std::exp(-age / 0.45F)) * left * left;
    puffs.push_back({.position = blast.position + size * (way * travel + glm::vec3(0, rise, 0)),
                     .radius = size * girth * (0.08F + 0.36F * burst + 0.24F * std::sqrt(age)),
                     .opacity = std::min(density, 1.0F),
                     .heat = 1.15F * std::exp(-age / cooling) + 1.2F * std::exp(-age / 0.012F),
                     .shade = 0.025F + 0.36F * approach(age * age, 0.6F),
                     .glare = 0,
                     .pattern = pattern});
  }
}

float brightness(float age) {
  return age < 0 ? 0 : 6 * std::exp(-age / 0.012F) + 2.2F * std::exp(-age / 0.14F);
}

}  // namespace

std::vector<Puff> puffs_of(const frame::Frame& frame, int per_blast, const Camera& camera) {
  const int blasts = std::max(static_cast<int>(frame.blasts.size()), blasts_at_full_detail);
  const int count = std::max(6, per_blast * blasts_at_full_detail / blasts);
  std::vector<Puff> puffs;
  for (const frame::Blast& blast : frame.blasts) {
    if (age_of(blast, frame) >= 0) add_smoke(blast, age_of(blast, frame), count, puffs);
  }
  const glm::vec3 forward = camera.forward();
  std::ranges::stable_sort(puffs, {},
                           [&](const Puff& puff) { return -glm::dot(puff.position, forward); });

  for (const frame::Blast& blast : frame.blasts) {
    const float glare = 0.13F * brightness(age_of(blast, frame));
    if (glare < 0.02F) continue;
    const float size = fireball_radius(blast);
    puffs.push_back({.position = blast.position + (camera.eye - blast.position) * 0.15F,
                     .radius = 1.7F * size,
                     .glare = glare});
  }
  return puffs;
}

Flash flash_of(const frame::Frame& frame) {
  Flash flash;
  float total = 0;
  for (const frame::Blast& blast : frame.blasts) {
    const float strength = brightness(age_of(blast, frame));
    if (strength < 1e-3F) continue;
    total += strength;
    const float size = fireball_radius(blast);
    flash.position =
        glm::mix(flash.position, blast.position + glm::vec3(0, 0.4F * size, 0), strength / total);
    flash.size = glm::mix(flash.size, 1.1F * size, strength / total);
  }
  flash.color = glm::vec3(1.6F, 0.75F, 0.26F) * total;
  return flash;
}

void sketch_sparks(const frame::Frame& frame, Sketch& sketch) {
  constexpr float drag = 3.5F;      // 1/s
  constexpr float streak = 0.014F;  // s
  for (const frame::Blast& blast : frame.blasts) {
    const float age = age_of(blast, frame);
    if (age <= 0 || age > longest_spark) continue;
    geometry::Random random(blast.seed, "sparks");
    for (int i = 0; i < sparks_per_blast; ++i) {
      glm::vec3 way = random.direction();
      way.y = std::abs(way.y + 0.3F) - 0.15F;
      const glm::vec3 velocity = way * between(random, 6, 26) * fireball_radius(blast);
      const float left = 1 - age / (longest_spark * between(random, 0.2, 1));
      const float width = between(random, 1, 2.2);
      if (left <= 0) continue;
      const auto place = [&](float time) {
        const float coasted = approach(time, 1 / drag) / drag;
        return blast.position + velocity * coasted + frame.gravity * (time - coasted) / drag;
      };
      const glm::vec3 color =
          glm::mix(glm::vec3(1, 0.42F, 0.08F), glm::vec3(1, 0.96F, 0.7F), left * left);
      sketch.line(place(std::max(0.0F, age - streak)), place(age),
                  {{color, std::min(1.0F, 3 * left)}, width, false, true});
    }
  }
}

}  // namespace impactlab::render
