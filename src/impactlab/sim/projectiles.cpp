#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/shot.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/leading.hpp"
#include "impactlab/sim/lodging.hpp"
#include "impactlab/sim/rivals.hpp"
#include "impactlab/sim/round.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

using frame::ProjectileState;
using glm::dvec3;

constexpr double never = std::numeric_limits<double>::infinity();
// A scene's first shots stay to the end of the run. These bound the later ones.
constexpr double lingering = 3;  // s after it has stopped
constexpr std::size_t most_rounds = 200'000;

constexpr double plain_speed = 250;  // m/s
constexpr double plain_knock = 5;    // m/s

/// A direction spread evenly over the cap within `angle` of the velocity's own.
dvec3 scattered(const dvec3& velocity, double angle, geometry::Random& random) {
  const double speed = glm::length(velocity);
  if (angle == 0 || speed == 0) return velocity;
  const dvec3 side = glm::normalize(glm::cross(velocity, random.direction()));
  const double cosine = random.uniform(std::cos(angle), 1);
  return cosine * velocity + speed * std::sqrt(1 - cosine * cosine) * side;
}

class Projectiles : public Behaviour {
 public:
  explicit Projectiles(World& world)
      : world_(world), random_(world.scene.seed, "projectiles"), last_shots_(plain_kind(), 0) {
    plain_.name = "bullet";
    plain_.velocity = dvec3(plain_speed, 0, 0);
    plan_courses();
    for (std::uint32_t kind = 0; kind < plain_kind(); ++kind) {
      if (rules(kind).at_start) fire(kind, true);
    }
  }

  void execute(const Command& command) override {
    if (const auto* order = std::get_if<Fire>(&command)) {
      if (const auto kind = find_kind(order->projectile)) fire(*kind, false);
    } else if (const auto* shot = std::get_if<Shoot>(&command)) {
      const auto kind = shot->projectile.empty() ? plain_kind() : find_kind(shot->projectile);
      const double length = glm::length(shot->direction);
      if (!kind || !(length > 0) || !std::isfinite(length + glm::length(shot->origin))) return;
      launch(*kind, {shot->origin, shot->direction * (launch_speed(rules(*kind)) / length)}, {},
             false);
    } else if (const auto* bullet = std::get_if<ShootBullet>(&command)) {
      const double size =
          bullet->mass + glm::length(bullet->origin) + glm::length(bullet->velocity);
      if (!(bullet->mass > 0) || !std::isfinite(size)) return;
      launch(plain_kind(), {bullet->origin, bullet->velocity}, {}, false);
      rounds_.back().mass = bullet->mass;
    } else if (std::holds_alternative<SetParameter>(command)) {
      follow_changes();
    }
  }

  void before_step(double /*length*/) override {
    for (std::uint32_t kind = 0; kind < plain_kind(); ++kind) {
      const double interval = rules(kind).interval;
      double& last = last_shots_[kind];
      if (interval == 0 || !world_.clock.has_reached(last + interval)) continue;
      // Keep to the beat, unless it was only just switched on or is faster than the steps.
      last = std::max(last + interval, world_.clock.time() - world_.clock.step_length() / 2);
      fire(kind, false);
    }
  }

  void after_step(double length) override {
    const double now = world_.clock.time();
    if (now >= next_expiry_) forget_expired(now);
    if (flying_ == 0) return;
    bodies_.gather(world_, flying_);
    const std::size_t first_event = world_.events.size();
    for (Round& round : rounds_) {
      if (round.state != ProjectileState::flying) continue;
      const Stop stop = fly(round, courses_[round.kind], bodies_, length, world_.events);
      if (stop.host != nullptr) lodgings_.lodge(round.id, *stop.host, stop.point);
      check_bounds(round);
      if (round.state == ProjectileState::flying) continue;
      --flying_;
      if (round.expiry != never) expire_at(round, now + lingering);
    }
    std::ranges::stable_sort(std::span(world_.events).subspan(first_event), {},
                             &frame::Event::time);
  }

  void settle() override { lodgings_.settle(); }

  void report(frame::Frame& frame) const override {
    frame.projectiles.reserve(rounds_.size());
    for (const Round& round : rounds_) {
      const ballistics::State& state = round.flight.state;
      frame.projectiles.push_back(
          {round.id, round.info, state.position, state.velocity, round.state});
    }
    lodgings_.report(frame.projectiles);
  }

  void add_state(StateBytes& state) const override {
    for (const Round& round : rounds_) {
      state.add(round.id);
      state.add(round.state);
      state.add(round.flight.state);
    }
  }

 private:
  /// The shoot tool's bullet comes after the scene's own kinds.
  std::uint32_t plain_kind() const {
    return static_cast<std::uint32_t>(world_.scene.projectiles.size());
  }
  const scene::Projectile& rules(std::uint32_t kind) const {
    return kind < plain_kind() ? world_.scene.projectiles[kind] : plain_;
  }

  std::optional<std::uint32_t> find_kind(std::string_view name) const {
    for (std::uint32_t kind = 0; kind < plain_kind(); ++kind) {
      if (rules(kind).name == name) return kind;
    }
    return std::nullopt;
  }

  void plan_courses() {
    for (std::uint32_t kind = 0; kind <= plain_kind(); ++kind) {
      const scene::Projectile& table = rules(kind);
      courses_.push_back({&table, forces_on(table, world_.scene), &table.method(),
                          kind == plain_kind() ? plain_knock : 0});
    }
  }

  /// What the methods remember of the forces holds only while those stay the same.
  void follow_changes() {
    const std::vector<Course> before = std::exchange(courses_, {});
    plan_courses();
    for (Round& round : rounds_) {
      const Course& course = courses_[round.kind];
      if (before[round.kind].forces != course.forces) round.flight.memory = {};
      const bool switched = before[round.kind].method != course.method;
      if (switched && round.rival == nullptr && round.state == ProjectileState::flying) {
        // Its label must not pass for that of the copy which has flown by this method all along.
        frame::ProjectileInfo info = *dress(*round.info, *course.rules, !round.info->label.empty());
        if (!info.label.empty()) info.label = "switched to " + info.label;
        round.info = std::make_shared<const frame::ProjectileInfo>(std::move(info));
      }
    }
  }

  void fire(std::uint32_t kind, bool is_first) {
    const scene::Projectile& table = rules(kind);
    ballistics::State state{table.position, table.velocity.value_or(dvec3(0))};
    std::optional<glm::vec3> mark;
    if (table.aim) {
      const Entity* body = world_.find(table.aim->body);
      if (body == nullptr && !table.aim->body.empty()) {
        return world_.warn(fmt::format("'{}' is not there, so '{}' cannot aim at it",
                                       table.aim->body, table.name));
      }
      ballistics::Gun gun = gun_of(table, world_.scene, world_.clock.time());
      gun.step = world_.clock.step_length();
      if (body != nullptr) {
        state.velocity = lead(world_, *body, *table.aim, gun).velocity;
      } else {
        const ballistics::Target point = point_target(*table.aim, gun.time);
        state.velocity = solve(*table.aim, gun, point).velocity;
        if (point.velocity == dvec3(0)) mark = point.position;
      }
    }
    launch(kind, state, mark, is_first);
  }

  static std::shared_ptr<const frame::ProjectileInfo> dress(frame::ProjectileInfo info,
                                                            const scene::Projectile& table,
                                                            bool labelled) {
    const Rival& own = rivals()[static_cast<std::size_t>(table.integrator)];
    info.label = labelled ? own.method->label : "";
    info.color = table.color && !labelled ? glm::vec3(*table.color) : own.color;
    info.radius = static_cast<float>(table.radius);
    return std::make_shared<const frame::ProjectileInfo>(std::move(info));
  }

  void launch(std::uint32_t kind, const ballistics::State& aimed,
              const std::optional<glm::vec3>& mark, bool is_first) {
    const scene::Projectile& table = rules(kind);
    const double now = world_.clock.time();
    for (int index = 0; index < table.count; ++index) {
      const bool leads = index == 0;
      const std::string name =
          leads && is_first ? table.name : table.name + "/" + std::to_string(copies_[table.name]++);
      const dvec3 velocity = scattered(aimed.velocity, glm::radians(table.spread), random_);
      Round round{.flight = {{aimed.position, velocity}, now}, .expiry = never, .kind = kind};
      if (!is_first) expire_at(round, now + ballistics::longest_flight);
      round.info = dress({.name = name, .target = leads ? mark : std::nullopt}, table,
                         leads && table.compare);
      add(round);
      if (leads && table.compare) add_rivals(round, table);
    }
    if (rounds_.size() > most_rounds) forget_oldest(rounds_.size() - most_rounds);
  }

  void add_rivals(const Round& leader, const scene::Projectile& table) {
    for (const auto& [method, color] : rivals()) {
      if (method == &table.method()) continue;
      Round copy = leader;
      copy.rival = method;
      copy.info = std::make_shared<const frame::ProjectileInfo>(
          frame::ProjectileInfo{leader.info->name + "/" + std::string(method->name),
                                std::string(method->label), color, leader.info->radius});
      add(copy);
    }
  }

  void add(const Round& round) {
    rounds_.push_back(round);
    rounds_.back().id = next_id_++;
    ++flying_;
  }

  void check_bounds(Round& round) const {
    constexpr double farthest = 1e30;  // m; frames hold some of their numbers in single precision
    ballistics::State& state = round.flight.state;
    if (!(glm::dot(state.position, state.position) + glm::dot(state.velocity, state.velocity) <
          farthest * farthest)) {
      if (round.rival == nullptr) {
        throw std::runtime_error("projectile '" + round.info->name +
                                 "' is no longer finite: its drag is too strong for its integrator "
                                 "at this step rate; try backward_euler");
      }
      state = {};
      round.state = ProjectileState::dropped;
    }
    if (round.state == ProjectileState::flying &&
        state.position.y < world_.scene.world.air.projectile_floor) {
      round.state = ProjectileState::dropped;
    }
  }

  void expire_at(Round& round, double time) {
    round.expiry = time;
    next_expiry_ = std::min(next_expiry_, time);
  }

  template <class Predicate>
  void forget(Predicate is_gone) {
    std::erase_if(rounds_, is_gone);
    lodgings_.keep(
        [&](std::uint32_t id) { return std::ranges::binary_search(rounds_, id, {}, &Round::id); });
    flying_ = 0;
    next_expiry_ = never;
    for (const Round& round : rounds_) {
      flying_ += round.state == ProjectileState::flying ? 1 : 0;
      next_expiry_ = std::min(next_expiry_, round.expiry);
    }
  }

  void forget_expired(double now) {
    forget([now](const Round& round) { return round.expiry <= now; });
  }

  void forget_oldest(std::size_t count) {
    std::uint32_t last = 0;
    for (auto round = rounds_.begin(); round != rounds_.end() && count > 0; ++round) {
      if (round->expiry == never) continue;
      last = round->id;
      --count;
    }
    forget([last](const Round& round) { return round.expiry != never && round.id <= last; });
  }

  World& world_;
  geometry::Random random_;
  scene::Projectile plain_;
  std::vector<double> last_shots_;  ///< When each kind's interval last came round.
  std::unordered_map<std::string, int> copies_;
  std::vector<Course> courses_;  ///< For each kind.
  std::vector<Round> rounds_;    ///< In order of id.
  std::size_t flying_ = 0;
  double next_expiry_ = never;
  std::uint32_t next_id_ = 0;
  SweptBodies bodies_;
  Lodgings lodgings_{world_};
};

}  // namespace

std::unique_ptr<Behaviour> make_projectiles(World& world) {
  return std::make_unique<Projectiles>(world);
}

}  // namespace impactlab::sim
