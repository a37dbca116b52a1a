#include "impactlab/render/emitter.hpp"

#include <algorithm>
#include <cmath>

#include "impactlab/geometry/random.hpp"
#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

constexpr glm::vec3 road_dust{0.46F, 0.39F, 0.3F};
constexpr float longest_dust = 5;  // s

/// What a substance gives off.
struct Yield {
  glm::vec3 dust;
  float density;  ///< Of that dust.
  glm::vec3 chip;
  glm::vec3 chip_shape;
  float shine = 0;
};

Yield yield_of(const Burst& burst) {
  using enum frame::Material;
  const glm::vec3 own = to_linear(burst.color);
  switch (burst.material) {
    case concrete:
    case grid:
      return {glm::mix(own, road_dust, 0.5F) * 1.35F, 1, own, {1, 0.8F, 0.7F}};
    case brick:
      return {glm::mix(own, road_dust, 0.5F) * 1.3F, 1, own, {1, 0.8F, 0.7F}};
    case wood:
      return {{0.55F, 0.42F, 0.27F}, 0.55F, {0.62F, 0.43F, 0.22F}, {2.6F, 0.4F, 0.25F}};
    case glass:
      return {{0.75F, 0.82F, 0.85F}, 0.1F, {0.3F, 0.45F, 0.45F}, {1, 0.8F, 0.15F}, 1};
    case metal:
    case grenade:
      return {glm::vec3(0.4F), 0.15F, own, {0.5F, 0.4F, 0.1F}, 0.5F};
    case plastic:
    case rubber:
      break;
  }
  return {glm::vec3(0.5F), 0.2F, own, {1, 0.7F, 0.3F}};
}

class Emitter {
 public:
  Emitter(const Burst& burst, const Emission& emission)
      : burst_(burst),
        emission_(emission),
        size_(burst.size),
        up_(glm::length(burst.gravity) > 0 ? -glm::normalize(burst.gravity) : glm::vec3(0)),
        origin_(burst.position + 0.01F * burst.normal) {
    spray_.enclosure = Enclosure(*burst.walls, origin_,
                                 4 + 6 * size_ + glm::length(emission.wind) * life_of(burst) / 2);
  }

  Spray run() && {
    if (burst_.kind == Burst::Kind::blast) {
      fireball();
      sparks(130, 7 * size_, 30 * size_, 1.3F);
      if (emission_.effects) aftermath();
      return std::move(spray_);
    }
    const Yield yield = yield_of(burst_);
    dust(yield);
    const bool gentle = burst_.kind == Burst::Kind::impact;
    chips(yield, gentle ? std::max(0.0F, 30 * size_ - 4) : 14, gentle ? 3 : 5);
    if (burst_.sparks) sparks(std::min(14 + 60 * size_, 50.0F), 1.5F, 7, 0.55F);
    return std::move(spray_);
  }

 private:
  /// Starts a sequence of its own, so that a kind of particle is the same whatever else there is,
  /// and a lower quality shows the first few of those of a higher one.
  int begin(std::string_view stream, float full_count) {
    random_ = geometry::Random(burst_.seed, stream);
    return static_cast<int>(std::ceil(full_count * emission_.share));
  }

  float between(double low, double high) { return static_cast<float>(random_.uniform(low, high)); }
  glm::vec4 chance() { return {between(0, 1), between(0, 1), between(0, 1), between(0, 1)}; }

  /// A direction on the outer side of the burst's surface; `lean` draws it towards the normal.
  glm::vec3 outward(float lean) {
    const glm::vec3 way = random_.direction();
    const float rise = glm::dot(way, burst_.normal);
    return glm::normalize(way + burst_.normal * (std::abs(rise) - rise + lean));
  }

  /// Fewer puffs are each larger and denser, so that every quality shows about the same cloud.
  float sparseness() const { return std::pow(emission_.share, -0.2F); }

  Flight drift(const glm::vec3& travel, float drag, float lift, float life) {
    const glm::vec3 wander = glm::vec3(random_.direction()) * 0.07F * size_;
    const glm::vec3 wind = emission_.wind * between(0.6, 1);
    return {{origin_, travel * drag, wind + up_ * lift + wander, drag, life, 0, 0.12F * size_},
            spray_.enclosure};
  }

  Flight fall(const glm::vec3& velocity, float drag, float life, float clearance) const {
    return {
        {origin_, velocity, emission_.wind + burst_.gravity / drag, drag, life, 0.35F, clearance},
        spray_.enclosure};
  }

  /// A way of about this length for gas to go. What walls hold back leaves faster by the openings.
  glm::vec3 vent(float length) {
    for (int tries = 1;; ++tries) {
      const glm::vec3 way = length * glm::normalize(glm::vec3(random_.direction()) + 0.3F * up_);
      if (tries == 3 || !spray_.enclosure.cast(origin_, origin_ + way)) return way;
      length *= 1.3F;
    }
  }

  void fireball() {
    const float stay = emission_.effects ? 1 : 0.3F;
    for (int i = begin("fire", 42); i > 0; --i) {
      const float reach = between(0.25, 1.4);
      const glm::vec3 travel = vent(reach * size_);
      const float life = between(0.35, 1) * static_cast<float>(Burst::longest) * stay;
      const float drag = between(13, 30);
      const float lift = between(0.12, 0.6) * size_;
      spray_.smoke.push_back({.flight = drift(travel, drag, lift, life),
                              .life = life,
                              .radius = size_ * between(0.34, 0.56) * sparseness(),
                              .swelling = 0.03F,
                              .growth = 0.27F * size_,
                              .opacity = 1,
                              .thinning = 0.42F,
                              .lingering = 0.27F * sparseness(),
                              .cooling = between(0.1, 0.3) * (1.8F - reach),
                              .color = glm::vec3(0.3F, 0.28F, 0.26F) * between(0.6, 1.3),
                              .chance = chance()});
    }
  }

  void aftermath() {
    // Fingers of smoke, behind whatever flew out fastest.
    for (int i = begin("fingers", 8); i > 0; --i) {
      const glm::vec3 way = outward(0.25F) * between(1.7, 2.8) * size_;
      for (const float part : {0.55F, 0.72F, 0.87F, 1.0F}) {
        const float life = between(1.2, 2.4);
        spray_.smoke.push_back({.flight = drift(way * part, 15, 0.1F * size_, life),
                                .life = life,
                                .radius = size_ * (0.42F - 0.28F * part),
                                .swelling = 0.04F,
                                .growth = 0.2F * size_,
                                .opacity = 0.8F,
                                .thinning = 0.25F,
                                .lingering = 0.1F,
                                .cooling = 0.045F,
                                .color = glm::vec3(0.3F, 0.27F, 0.23F),
                                .chance = chance()});
      }
    }
    // Near the ground, a skirt of dust runs out along it.
    if (!spray_.enclosure.cast(origin_, origin_ - up_ * 1.6F * size_)) return;
    for (int i = begin("skirt", 20); i > 0; --i) {
      const glm::vec3 way = random_.direction();
      const glm::vec3 level = glm::normalize(way - up_ * glm::dot(way, up_)) - 0.35F * up_;
      const float life = between(2.5, 7);
      const float reach = between(1.2, 3.2) * size_;
      spray_.smoke.push_back({.flight = drift(level * reach, between(4, 9), 0.04F * size_, life),
                              .life = life,
                              .radius = size_ * between(0.3, 0.5) * sparseness(),
                              .swelling = 0.12F,
                              .growth = 0.2F * size_,
                              .opacity = 0.55F,
                              .thinning = 0.5F,
                              .lingering = 0.2F * sparseness(),
                              .color = road_dust * between(0.9, 1.25),
                              .chance = chance()});
    }
    chips({road_dust, 1, glm::vec3(0.1F, 0.09F, 0.08F), {1, 0.8F, 0.7F}}, 110, 13 * size_);
  }

  void dust(const Yield& yield) {
    const bool cracked = burst_.kind == Burst::Kind::crack;
    const bool shot = burst_.kind == Burst::Kind::shot;
    for (int i = begin("dust", cracked ? 2 : std::min(3 + 6 * size_, 7.0F)); i > 0; --i) {
      // A shot's dust spurts out; that of a landing is squeezed out sideways.
      glm::vec3 way = outward(shot ? 1.5F : 0);
      if (!shot) way -= 0.75F * burst_.normal * glm::dot(way, burst_.normal);
      const float drag = between(4, 9);
      const glm::vec3 travel = way * between(0.6, shot ? 3 : 1.9) * size_ +
                               burst_.velocity * (between(0.1, cracked ? 0.9 : 0.4) / drag);
      const float life = between(0.5, 1) * life_of(burst_);
      spray_.smoke.push_back({.flight = drift(travel, drag, 0.1F * size_, life),
                              .life = life,
                              .radius = size_ * between(0.6, 1) * sparseness(),
                              .swelling = shot ? 0.04F : 0.09F,
                              .growth = 0.55F * size_,
                              .opacity = 0.55F * yield.density * sparseness(),
                              .thinning = 0.2F + 0.6F * size_,
                              .lingering = 0.16F * yield.density * sparseness(),
                              .color = yield.dust * between(0.85, 1.15),
                              .chance = chance()});
    }
  }

  void chips(const Yield& yield, float count, float speed) {
    const bool cracked = burst_.kind == Burst::Kind::crack;
    for (int i = begin("chips", count); i > 0; --i) {
      const float coarse = between(0, 1);
      const float radius = 0.003F + 0.014F * coarse * coarse * std::min(0.5F + 2 * size_, 1.3F);
      const glm::vec3 way = cracked ? glm::vec3(random_.direction()) : outward(0.35F);
      const float own = cracked ? 0.8F + 0.3F * glm::length(burst_.velocity) : speed;
      const float carried = cracked ? between(0.4, 1.3) : 0.3F;
      const glm::vec3 velocity = way * own * between(0.25, 1) + burst_.velocity * carried;
      const float life = between(0.7, 1) * life_of(burst_);
      spray_.grit.push_back({.flight = fall(velocity, 1.6F - coarse, life, 0.5F * radius + 0.002F),
                             .life = life,
                             .extent = yield.chip_shape * radius,
                             .spin = glm::vec3(random_.direction()) * 25.0F,
                             .color = yield.chip * between(0.6, 1.3),
                             .shine = yield.shine});
    }
  }

  void sparks(float count, float slowest, float fastest, float longest) {
    for (int i = begin("sparks", count); i > 0; --i) {
      const glm::vec3 way = outward(-0.15F);
      const glm::vec3 velocity = way * between(slowest, fastest) + 0.5F * burst_.velocity;
      const float life = longest * between(0.2, 1);
      spray_.sparks.push_back({fall(velocity, 3.2F, life, 0.004F), life, between(0.8, 1.9)});
    }
  }

  const Burst& burst_;
  const Emission& emission_;
  float size_;
  glm::vec3 up_;
  glm::vec3 origin_;
  geometry::Random random_{0};
  Spray spray_;
};

}  // namespace

Spray emit(const Burst& burst, const Emission& emission) {
  return Emitter(burst, emission).run();
}

float life_of(const Burst& burst) {
  if (burst.kind == Burst::Kind::blast) return static_cast<float>(Burst::longest);
  return std::min(1.2F + 9 * burst.size, longest_dust);
}

}  // namespace impactlab::render
