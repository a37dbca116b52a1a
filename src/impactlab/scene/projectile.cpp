#include "impactlab/scene/projectile.hpp"

#include <fmt/core.h>

#include <array>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/shot.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

using namespace std::string_view_literals;
using ballistics::DragModel;

constexpr std::array model_names{"none"sv, "linear"sv, "quadratic"sv, "g1"sv, "g7"sv};
constexpr std::array arc_names{"low"sv, "high"sv};
constexpr std::array solver_names{"matched"sv, "vacuum"sv};
constexpr std::array lead_names{"path"sv, "velocity"sv};
constexpr std::array unreachable_names{"refuse"sv, "fire"sv};
constexpr std::array on_hit_names{"stop"sv, "ricochet"sv, "pierce"sv};

constexpr Range any_velocity{-1e5, 1e5};

std::span<const std::string_view> integrator_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> list(ballistics::methods().size());
    std::ranges::transform(ballistics::methods(), list.begin(), &ballistics::Method::name);
    return list;
  }();
  return names;
}

void describe_firing(Projectile& projectile, Fields& fields) {
  fields.add(projectile.at_start,
             {.key = "at_start",
              .help = "Whether it is in flight at time 0. Otherwise it waits to be fired."});
  fields.add(projectile.interval,
             {.key = "interval",
              .unit = "s",
              .help = "The time from one shot to the next; 0 fires only on demand.",
              .range = {0, 1e6},
              .slider = {0, 5},
              .live = true});
  fields.add(projectile.count, {.key = "count",
                                .help = "How many leave with each shot.",
                                .range = {1, 100'000},
                                .slider = {1, 10'000},
                                .logarithmic = true,
                                .live = true});
  fields.add(projectile.spread,
             {.key = "spread",
              .unit = "°",
              .help = "Each leaves at a random angle of up to this from its aim.",
              .range = {0, 180},
              .slider = {0, 20},
              .live = true});
}

void describe_hits(Projectile& projectile, Fields& fields) {
  const bool ricochets = projectile.on_hit == Projectile::OnHit::ricochet;
  fields.add(projectile.on_hit, {.key = "on_hit",
                                 .help = "What it does when it meets a body.",
                                 .live = true,
                                 .choices = on_hit_names});
  fields.add(projectile.restitution,
             {.key = "restitution",
              .help = "Of a ricochet: rebound speed over approach speed, whatever the body's own.",
              .range = {0, 1},
              .live = true,
              .used = ricochets});
  fields.add(projectile.friction,
             {.key = "friction",
              .help = "Of a ricochet: the most impulse along the surface, over that across it.",
              .range = {0, 100},
              .slider = {0, 1},
              .live = true,
              .used = ricochets});
  fields.add(projectile.ricochet_angle,
             {.key = "ricochet_angle",
              .unit = "°",
              .help = "It stops if it meets the surface more steeply than this.",
              .range = {0, 90},
              .live = true,
              .used = ricochets});
  fields.add(
      projectile.resistance,
      {.key = "resistance",
       .unit = "N",
       .help = "The force that slows it while it pierces. It stops where its energy is spent.",
       .range = {0, 1e12},
       .slider = {10, 1e6},
       .logarithmic = true,
       .live = true,
       .used = projectile.on_hit == Projectile::OnHit::pierce});
  fields.add(projectile.triggers,
             {.key = "triggers",
              .help = "Whether its hits set off explosives and shatter breakables. Its impulse "
                      "over its cross-section must reach their `trigger` or `toughness`.",
              .live = true});
  describe(projectile.filter, true, fields);
}

std::optional<Problem> check_aim(const Projectile& projectile, const Scene& scene) {
  const Aim& aim = *projectile.aim;
  if (projectile.velocity) {
    return Problem{
        "velocity",
        R"(give either velocity or aim; velocity = "auto" or aim = false takes one back)"};
  }
  if (!aim.speed) return Problem{"aim", "it needs a speed"};
  if (!aim.body.empty()) return find_missing_body(scene, "aim.body", aim.body);
  if (!aim.target) return Problem{"aim", "it needs a target or a body"};
  if (aim.unreachable == Aim::Unreachable::fire) return std::nullopt;

  const ballistics::Gun gun = gun_of(projectile, scene, 0);
  const ballistics::Solution shot = solve(aim, gun, point_target(aim, 0));
  if (shot.reachable) return std::nullopt;
  return Problem{"aim.target", out_of_reach(aim, shot) + R"(; unreachable = "fire" shoots anyway)"};
}

}  // namespace
}  // namespace impactlab::scene

namespace impactlab::ballistics {

/// In the namespace of its argument, where scene::Fields looks for it.
static void describe(Drag& drag, scene::Fields& fields) {
  const bool quadratic = drag.model == DragModel::quadratic;
  fields.add(drag.model, {.key = "model",
                          .help = "How drag grows with airspeed. G1 and G7 are the standard tables "
                                  "for flat-based and boat-tailed bullets.",
                          .live = true,
                          .choices = scene::model_names});
  fields.add(drag.k, {.key = "k",
                      .unit = "1/s",
                      .help = "Linear drag: deceleration over airspeed.",
                      .range = {0, 1e6},
                      .slider = {0.01, 100},
                      .logarithmic = true,
                      .live = true,
                      .used = drag.model == DragModel::linear});
  fields.add(drag.cd, {.key = "cd",
                       .help = "Quadratic drag: the drag coefficient, 0.47 for a sphere.",
                       .range = {0, 1e3},
                       .slider = {0, 3},
                       .live = true,
                       .used = quadratic});
  fields.add(drag.diameter, {.key = "diameter",
                             .unit = "m",
                             .help = "Quadratic drag: the width that meets the air.",
                             .range = {1e-6, 1e3},
                             .slider = {0.002, 0.5},
                             .logarithmic = true,
                             .live = true,
                             .used = quadratic});
  fields.add(drag.bc, {.key = "bc",
                       .unit = "lb/in²",
                       .help = "G1 and G7: the ballistic coefficient, as makers print it.",
                       .range = {1e-4, 1e3},
                       .slider = {0.02, 1},
                       .logarithmic = true,
                       .live = true,
                       .used = drag.model >= DragModel::g1});
}

}  // namespace impactlab::ballistics

namespace impactlab::scene {

Integrator default_integrator() {
  return static_cast<Integrator>(&ballistics::method("heun") - ballistics::methods().data());
}

static void describe(Aim& aim, Fields& fields) {
  const bool at_point = aim.body.empty();
  fields.add(aim.target, {.key = "target",
                          .unit = "m",
                          .help = "The point to pass through.",
                          .range = any_place,
                          .slider = {-50, 50},
                          .live = true,
                          .used = at_point});
  fields.add(aim.target_velocity, {.key = "target_velocity",
                                   .unit = "m/s",
                                   .help = "That point moves at this velocity from time 0.",
                                   .range = any_velocity,
                                   .slider = {-10, 10},
                                   .live = true,
                                   .used = at_point});
  fields.add(aim.body, {.key = "body",
                        .help = "A body to hit, in place of `target`.",
                        .live = true,
                        .names_body = true});
  fields.add(aim.lead, {.key = "lead",
                        .help = "`path` foresees how that body will fall, bounce, swing or be "
                                "driven. `velocity` takes it to keep its present velocity.",
                        .live = true,
                        .used = !at_point,
                        .choices = lead_names});
  fields.add(aim.speed, {.key = "speed",
                         .unit = "m/s",
                         .help = "The launch speed.",
                         .range = {1e-3, 1e5},
                         .slider = {5, 1000},
                         .logarithmic = true,
                         .live = true,
                         .fallback = default_launch_speed});
  fields.add(aim.arc, {.key = "arc",
                       .help = "The quick, flat shot or the lob.",
                       .live = true,
                       .choices = arc_names});
  fields.add(aim.solver,
             {.key = "solver",
              .help = "`matched` flies trial shots with the projectile's own integrator, step, "
                      "drag and wind. `vacuum` is the textbook formula.",
              .live = true,
              .choices = solver_names});
  fields.add(aim.unreachable, {.key = "unreachable",
                               .help = "Whether a `target` that is out of reach at time 0 is an "
                                       "error, or gets the shot of greatest range, as a body does.",
                               .live = true,
                               .used = at_point,
                               .choices = unreachable_names});
}

void describe(Projectile& projectile, Fields& fields) {
  fields.add(projectile.position,
             {.key = "position",
              .unit = "m",
              .help = "Where it starts. It does not hit a solid that it starts in.",
              .range = any_place,
              .slider = {-10, 10},
              .live = true});
  fields.add(projectile.velocity,
             {.key = "velocity",
              .unit = "m/s",
              .help = "At launch, in place of `aim`. With neither, it is dropped.",
              .range = any_velocity,
              .slider = {-100, 100},
              .live = true,
              .used = !projectile.aim || projectile.velocity});
  fields.add(projectile.mass, {.key = "mass",
                               .unit = "kg",
                               .help = "It counts in hits and in quadratic drag.",
                               .range = {1e-9, 1e9},
                               .slider = {0.001, 50},
                               .logarithmic = true,
                               .live = true});
  fields.add(projectile.integrator,
             {.key = "integrator",
              .help = "The method that flies it. A change applies in mid-flight.",
              .live = true,
              .choices = integrator_names()});
  fields.add(projectile.compare, {.key = "compare",
                                  .help = "Each shot also flies with every other method, exactly, "
                                          "and as a Bullet rigid body. These copies push nothing.",
                                  .live = true});
  describe_firing(projectile, fields);
  describe_hits(projectile, fields);
  fields.add(projectile.radius,
             {.key = "radius",
              .unit = "m",
              .help = "As drawn, and for `triggers`. It flies and hits as a point.",
              .range = {1e-4, 10},
              .slider = {0.004, 0.3},
              .logarithmic = true,
              .live = true});
  fields.add(projectile.color, {.key = "color",
                                .help = "Red, green and blue; by default its integrator's.",
                                .range = {0, 1},
                                .live = true});
  fields.table(projectile.aim, "aim", "Works out the launch velocity for each shot.").used =
      projectile.aim || !projectile.velocity;
  fields.table(projectile.drag, "drag",
               "How the air slows it. Drag acts on its velocity relative to the wind.");
}

void describe(Air& air, Fields& fields) {
  fields.add(air.wind,
             {.key = "wind",
              .unit = "m/s",
              .help = "The air's velocity. Only projectiles and bodies with drag feel the air.",
              .range = any_velocity,
              .slider = {-20, 20},
              .live = true});
  fields.add(air.gusts, {.key = "gusts",
                         .unit = "m/s",
                         .help = "The most that gusts add to the wind along X and Z, and a quarter "
                                 "of it along Y. They follow from the seed.",
                         .range = {0, 1e4},
                         .slider = {0, 15},
                         .live = true});
  fields.add(air.gust_period, {.key = "gust_period",
                               .unit = "s",
                               .help = "The time from one gust to the next.",
                               .range = {0.01, 1e6},
                               .slider = {0.2, 10},
                               .logarithmic = true,
                               .live = true,
                               .used = air.gusts > 0});
  fields.add(air.density, {.key = "air_density",
                           .unit = "kg/m³",
                           .help = "Quadratic, G1 and G7 drag grow in proportion to it.",
                           .range = {0, 1e5},
                           .slider = {0, 3},
                           .live = true});
  fields.add(air.speed_of_sound, {.key = "speed_of_sound",
                                  .unit = "m/s",
                                  .help = "It gives the Mach number for G1 and G7 drag.",
                                  .range = {1, 1e5},
                                  .slider = {280, 380},
                                  .live = true});
  fields.add(air.projectile_floor, {.key = "projectile_floor",
                                    .unit = "m",
                                    .help = "A projectile below this height is dropped.",
                                    .slider = {-100, 0},
                                    .live = true});
}

std::optional<Problem> find_problem(const Projectile& projectile, const Scene& scene) {
  return projectile.aim ? check_aim(projectile, scene) : std::nullopt;
}

}  // namespace impactlab::scene
