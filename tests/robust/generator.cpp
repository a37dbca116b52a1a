#include "robust/generator.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "robust/content.hpp"

namespace impactlab::test {
namespace {

/// Half the room's width, at a scale of 1. It is twice as high.
constexpr btScalar half_room = 8;
constexpr btScalar hill_depth = 0.3F;

template <class Value, std::size_t count>
Value one_of(geometry::Random& random, const std::array<Value, count>& values) {
  return values[random.next() % count];
}

class Builder {
 public:
  Builder(GeneratedScene& scene, Rig& rig)
      : scene_(scene), rig_(rig), random_(scene.seed + 1000003), scale_(scene.scale) {}

  void build() {
    constexpr std::array kinds{
        &Builder::rope,  &Builder::swing, &Builder::bridge, &Builder::net,  &Builder::ragdolls,
        &Builder::crash, &Builder::rings, &Builder::carts,  &Builder::pile, &Builder::chairs};
    room();
    (this->*kinds[scene_.seed % kinds.size()])();
    scene_.description +=
        fmt::format(", scale {:.2f}, {} Hz, seed {}", scale_, scene_.rate, scene_.seed);
  }

 private:
  btScalar between(double low, double high) { return uniform(random_, low, high); }
  btScalar ratio(double greatest) {
    return static_cast<btScalar>(std::pow(greatest, random_.uniform(0, 1)));
  }
  int count(int low, int high) { return low + static_cast<int>(random_.next() % (high - low + 1)); }
  btVector3 at(btScalar x, btScalar y, btScalar z) const { return btVector3(x, y, z) * scale_; }
  /// Speeds go with the root of the size, as a fall's do.
  btScalar speed(double low, double high) { return between(low, high) * std::sqrt(scale_); }

  void room() {
    const btScalar half = half_room * scale_;
    const btScalar thin = 0.02F * scale_;
    if (random_.next() % 2 == 0) {
      rig_.fixed(hills(rig_, 18, scale_, hill_depth * scale_), {0, 0, 0});
    } else {
      rig_.fixed(rig_.box(3 * half, thin, 3 * half), {0, -thin / 2, 0});
    }
    rig_.fixed(rig_.box(3 * half, thin, 3 * half), {0, 2 * half, 0});
    for (const btScalar side : {-half, half}) {
      rig_.fixed(rig_.box(thin, 3 * half, 3 * half), {side, half, 0});
      rig_.fixed(rig_.box(3 * half, 3 * half, thin), {0, half, side});
    }
  }

  Rope any_rope() {
    Rope rope{.links = count(3, 20)};
    rope.link_length = between(0.1, 0.3) * scale_;
    const btScalar length = rope.link_length * static_cast<btScalar>(rope.links + 1);
    // Some drag their load over the floor.
    rope.anchor = {0, length * between(0.8, 1.6) + 2 * rope.link_length, 0};
    const btScalar slope = between(-1.2, 0.5);
    const btScalar heading = between(-1, 1);
    rope.direction = {std::cos(heading), slope, std::sin(heading)};
    rope.anchor.setY(std::max(rope.anchor.y(),
                              -rope.direction.normalized().y() * length + 2 * rope.link_length));
    rope.link_mass = 20 * std::pow(rope.link_length, 3.0F);
    rope.load = rope.link_mass * ratio(1000);
    rope.link = static_cast<Link>(count(0, 3));
    scene_.description = fmt::format("{} links of kind {}, load {:.0f} times", rope.links,
                                     static_cast<int>(rope.link), rope.load / rope.link_mass);
    return rope;
  }

  void rope() {
    build_rope(rig_, any_rope());
    scene_.description.insert(0, "rope: ");
  }

  void swing() {
    Rope rope = any_rope();
    rope.strands = 2;
    build_rope(rig_, rope);
    scene_.description.insert(0, "swing: ");
  }

  void rings() {
    Rope chain{.anchor = at(0, 3, 0), .links = count(2, 10), .link_length = 0.095F * scale_};
    chain.direction = {between(0, 1), -1, between(-0.3, 0.3)};
    chain.link_mass = 0.5F * scale_ * scale_ * scale_;
    chain.load = chain.link_mass * ratio(1000);
    build_rings(rig_, chain).setLinearVelocity(btVector3(1, 0, between(-1, 1)) * speed(0, 1.5));
    scene_.chain = rig_.bodies;
    scene_.description =
        fmt::format("{} rings, load {:.0f} times", chain.links, chain.load / chain.link_mass);
  }

  void bridge() {
    Bridge bridge{.start = at(-3, 5, 0), .planks = count(4, 16), .pitch = 0.4F * scale_};
    bridge.plank_mass = scale_ * scale_ * scale_;
    bridge.sag = random_.next() % 3 == 0 ? 0 : between(0.1, 0.7);
    bridge.link = random_.next() % 2 == 0 ? Link::ball_joint : Link::hinge;
    const btVector3 middle = position(build_bridge(rig_, bridge));
    const btScalar load = ratio(1000);
    drop_on(middle, load * bridge.plank_mass, 0.6F);
    scene_.description =
        fmt::format("bridge of {} planks of kind {}, sag {:.2f}, load {:.0f} times", bridge.planks,
                    static_cast<int>(bridge.link), bridge.sag, load);
  }

  void net() {
    const int cells = count(2, 4);
    const btVector3 middle = position(build_net(rig_, at(0, 4, 0), cells, 0.4F * scale_));
    const btScalar load = ratio(1000);
    drop_on(middle, load * mass_of(*rig_.bodies.back()), 0.7F);
    scene_.description = fmt::format("net of {} cells, load {:.0f} times", cells, load);
  }

  void drop_on(const btVector3& place, btScalar mass, btScalar size) {
    const btScalar width = size * scale_;
    const btVector3 offset = at(between(-0.2, 0.2), between(0.8, 1.6), between(-0.2, 0.2));
    rig_.add(random_.next() % 2 == 0 ? rig_.box(width, width, width) : rig_.sphere(width / 2),
             {.position = place + offset, .mass = mass, .friction = 0.7F});
  }

  void ragdolls() {
    const int dolls = count(1, 5);
    for (int i = 0; i < dolls; ++i) {
      const btQuaternion lying =
          btQuaternion({0, 1, 0}, between(0, 6)) * btQuaternion({1, 0, 0}, -SIMD_HALF_PI);
      build_ragdoll(rig_, btTransform(lying, at(0, 0.3F + 0.45F * static_cast<btScalar>(i), 0)),
                    {0, 0, 0}, scale_);
    }
    scene_.comes_to_rest = true;
    scene_.description = fmt::format("heap of {} ragdolls", dolls);
  }

  void crash() {
    const btScalar forward = std::min<btScalar>(speed(5, 40), 40.0F);
    rig_.fixed(rig_.box(0.2F * scale_, 6 * scale_, 0.2F * scale_), at(2, 2, between(-0.5, 0.5)));
    build_ragdoll(rig_, btTransform(random_rotation(random_), at(-1, 2, 0)), {forward, 0, 0},
                  scale_);
    const btScalar restitution = random_.next() % 2 == 0 ? 0 : between(0, 0.5);
    for (robust::Body* body : rig_.bodies) body->setRestitution(restitution);
    scene_.is_crash = true;
    scene_.description =
        fmt::format("ragdoll at {:.0f} m/s, restitution {:.2f}", forward, restitution);
  }

  void carts() {
    const btScalar load = ratio(100);
    const btScalar forward = speed(1, 15);
    build_cart(rig_, at(-4, between(0.01, 1), 0), scale_, load, forward);
    build_cart(rig_, at(2, 0.01F, between(-1, 1)), scale_, ratio(100), 0);
    scene_.is_crash = true;
    scene_.description = fmt::format("carts at {:.0f} m/s, chassis {:.0f} times", forward, load);
  }

  /// Drops bodies in loose layers. `make` gives a shape that fits in a ball of the size it is
  /// given.
  template <class Make>
  void heap(int bodies, btScalar size, btScalar mass_ratio, const Make& make) {
    const btScalar restitution = random_.next() % 2 == 0 ? 0 : between(0, 0.6);
    for (int i = 0; i < bodies; ++i) {
      const glm::ivec3 cell(i % 2, i / 4, i / 2 % 2);
      const btVector3 place = (vector(cell) + btVector3(-0.5F, 0.6F, -0.5F)) * size;
      robust::Body& body = rig_.add(make(i), {.position = place,
                                              .mass = 20 * size * size * size * ratio(mass_ratio),
                                              .velocity = vector(random_.in_ball()) * speed(0, 2),
                                              .rotation = random_rotation(random_),
                                              .friction = between(0.5, 0.9),
                                              .restitution = restitution});
      // Or what is round would roll for ever.
      body.setRollingFriction(0.02F * size);
      body.setSpinningFriction(0.02F * size);
    }
    scene_.comes_to_rest = true;
  }

  void pile() {
    const int bodies = count(4, 40);
    const btScalar mass_ratio = ratio(1000);
    heap(bodies, 0.8F * scale_, mass_ratio, [&](int i) {
      return rig_.any_shape(i + scene_.seed / 10, between(0.1, 0.35) * scale_, random_);
    });
    scene_.description = fmt::format("pile of {}, masses within {:.0f} times", bodies, mass_ratio);
  }

  void chairs() {
    const int bodies = count(2, 16);
    btCollisionShape* shape = chair(rig_, scale_);
    heap(bodies, 1.2F * scale_, 4, [&](int) { return shape; });
    scene_.description = fmt::format("{} chairs", bodies);
  }

  GeneratedScene& scene_;
  Rig& rig_;
  geometry::Random random_;
  btScalar scale_;
};

}  // namespace

GeneratedScene::GeneratedScene(int scene_seed) : seed(scene_seed) {
  geometry::Random random(seed);
  rate = one_of(random, std::array{30.0F, 30.0F, 60.0F, 60.0F, 60.0F, 120.0F, 240.0F, 1000.0F});
  scale = one_of(random, std::array{0.1F, 0.3F, 1.0F, 1.0F, 1.0F, 2.0F});
}

void GeneratedScene::build(Rig& rig) {
  Builder(*this, rig).build();
}

bool GeneratedScene::is_in_room(const btVector3& point) const {
  const btVector3 own = point / scale;
  return std::abs(own.x()) < half_room && std::abs(own.z()) < half_room && own.y() > -hill_depth &&
         own.y() < 2 * half_room;
}

}  // namespace impactlab::test
