#include "impactlab/scene/scene.hpp"

#include <cmath>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/scenery.hpp"

namespace impactlab::scene {
namespace {

using namespace std::string_view_literals;

constexpr std::array policy_names{"accumulator"sv, "round_up"sv, "frame_time"sv,
                                  "bullet_default"sv};
constexpr std::array verb_names{"impulse"sv,  "remove"sv, "shatter"sv, "set"sv,
                                "detonate"sv, "throw"sv,  "fire"sv};
constexpr std::array take_names{"last"sv, "max"sv, "min"sv, "mean"sv};

constexpr Range any_time{0, 1e6};

}  // namespace

void describe(World& world, Fields& fields) {
  fields.add(
      world.fixes.profile,
      {.key = "profile",
       .help =
           "A preset of the switches in `fixes`: Bullet as it comes, the usual tips, or the cures.",
       .choices = profile_names});
  fields.add(world.step_hz, {.key = "step_hz",
                             .unit = "Hz",
                             .help = "Steps per simulated second.",
                             .range = {1, 1e5},
                             .slider = {30, 5000},
                             .logarithmic = true,
                             .live = true});
  fields.add(world.gravity, {.key = "gravity",
                             .unit = "m/s²",
                             .help = "The acceleration of free fall.",
                             .range = {-1e4, 1e4},
                             .slider = {-25, 25},
                             .live = true});
  fields.add(world.sleeping,
             {.key = "sleeping",
              .help = "Bodies at rest stop being simulated until something wakes them.",
              .live = true});
  describe(world.air, fields);
  fields.table(
      world.fixes, "fixes",
      "Single switches, over the profile's. [Pitfalls](pitfalls.md) shows what each one does.");
}

void describe(Stepping& stepping, Fields& fields) {
  fields.add(
      stepping.policy,
      {.key = "policy",
       .help = "`accumulator` carries the remainder over. `round_up` runs fast, `frame_time` is "
               "not repeatable, and `bullet_default` runs slow below 60 frames/s.",
       .live = true,
       .choices = policy_names});
  fields.add(stepping.speed, {.key = "speed",
                              .unit = "x",
                              .help = "Simulated seconds per second. The steps stay the same.",
                              .range = {0.01, 4},
                              .logarithmic = true,
                              .live = true});
  fields.add(
      stepping.max_frame_time,
      {.key = "max_frame_time",
       .unit = "s",
       .help = "Of a longer frame the rest is dropped, so that a slow machine stays responsive.",
       .range = {0.001, 10},
       .slider = {0.01, 1},
       .logarithmic = true,
       .live = true});
  fields.add(stepping.frame_rate,
             {.key = "frame_rate",
              .unit = "Hz",
              .help = "Limits the viewer's frame rate. By default there is no limit.",
              .range = {1, 1000},
              .slider = {5, 240},
              .logarithmic = true,
              .live = true,
              .fallback = 30,
              .unset = "no limit"});
  fields.add(stepping.jitter, {.key = "jitter",
                               .help = "Varies each limited frame's length by up to this share.",
                               .range = {0, 0.95},
                               .live = true,
                               .used = stepping.frame_rate.has_value()});
}

void describe(Action& action, Fields& fields) {
  using Verb = Action::Verb;
  const auto is = [&](Verb verb) { return action.verb == verb; };
  fields.add(action.at, {.key = "at",
                         .unit = "s",
                         .help = "It applies once round(at × step_hz) steps are done.",
                         .range = any_time,
                         .slider = {0, 10}});
  fields.add(action.verb, {.key = "do",
                           .help = "What happens. `throw` adds a copy of the body.",
                           .choices = verb_names});
  fields.add(
      action.body,
      {.key = "body",
       .help =
           "The body that it happens to. The name of a repeated body stands for all its copies.",
       .used = !is(Verb::set) && !is(Verb::fire),
       .names_body = true});
  fields.add(action.projectile,
             {.key = "projectile",
              .help = "For `fire`: the projectile, which leaves as its own table says.",
              .used = is(Verb::fire),
              .names_projectile = true});
  fields.add(action.impulse, {.key = "impulse",
                              .unit = "N s",
                              .help = "For `impulse`.",
                              .slider = {-50, 50},
                              .used = is(Verb::impulse)});
  fields.add(action.point,
             {.key = "point",
              .unit = "m",
              .help = "Where in the world the impulse acts; by default the centre of mass.",
              .slider = {-10, 10},
              .used = is(Verb::impulse)});
  fields.add(action.position, {.key = "position",
                               .unit = "m",
                               .help = "Where a throw starts; by default the body's own position.",
                               .range = {-1e6, 1e6},
                               .slider = {-10, 10},
                               .used = is(Verb::launch)});
  fields.add(action.velocity, {.key = "velocity",
                               .unit = "m/s",
                               .help = "Of a throw; by default the body's own.",
                               .range = {-1e5, 1e5},
                               .slider = {-30, 30},
                               .used = is(Verb::launch)});
  fields.add(action.key, {.key = "key", .help = "For `set`: a live key.", .used = is(Verb::set)});
  fields.add(action.value,
             {.key = "value", .help = "For `set`: its new value.", .used = is(Verb::set)});
  fields.add(
      action.count,
      {.key = "count", .help = "How many times it happens.", .range = {1, 1e5}, .slider = {1, 50}});
  fields.add(action.interval, {.key = "interval",
                               .unit = "s",
                               .help = "The time between those.",
                               .range = any_time,
                               .slider = {0, 5},
                               .used = action.count > 1});
}

void describe(Ray& ray, Fields& fields) {
  fields.add(ray.from, {.key = "from",
                        .unit = "m",
                        .help = "Where it starts.",
                        .range = {-1e6, 1e6},
                        .slider = {-10, 10},
                        .live = true});
  fields.add(ray.to, {.key = "to",
                      .unit = "m",
                      .help = "Where it ends.",
                      .range = {-1e6, 1e6},
                      .slider = {-10, 10},
                      .live = true});
  describe(ray.filter, true, fields);
}

void describe(Expectation& expected, Fields& fields) {
  fields.add(expected.measure, {.key = "measure", .help = "A path such as `bodies.ball.height`."});
  fields.add(expected.take,
             {.key = "take", .help = "Which of its values counts.", .choices = take_names});
  fields.add(
      expected.after,
      {.key = "after", .unit = "s", .help = "Earlier steps are ignored.", .range = any_time});
  fields.add(expected.before,
             {.key = "before",
              .unit = "s",
              .help = "Later steps are ignored; by default those after the scene's duration.",
              .range = any_time});
  fields.add(expected.minus, {.key = "minus", .help = "The result is (measured − minus) / over."});
  fields.add(expected.over, {.key = "over", .help = "The divisor of that."});
  fields.add(expected.unit,
             {.key = "unit", .help = "The result's unit; by default that of the measure."});
  fields.add(expected.value, {.key = "value", .help = "The right result."});
  fields.add(expected.tolerance,
             {.key = "tolerance", .help = "How far off it may be.", .range = {0, 1e9}});
}

void describe(Panel& panel, Fields& fields) {
  fields.add(panel.parameters,
             {.key = "parameters", .help = "A label for each key to show first."});
  fields.add(
      panel.plots,
      {.key = "plots", .help = "A title for each measure, or list of measures, to plot first."});
  fields.add(panel.throwables,
             {.key = "throwables", .help = "The bodies that the throw tool offers."});
  fields.add(
      panel.overlays,
      {.key = "overlays",
       .help = "The overlays that start switched on; `[]` for none. By default, the usual ones."});
  fields.add(
      panel.compare,
      {.key = "compare", .help = "Opens the viewer on a comparison, written as for `--compare`."});
}

void describe(Scene& scene, Fields& fields) {
  fields.add(scene.title, {.key = "title", .help = "Shown in the scene list."});
  fields.add(scene.description, {.key = "description", .help = "What to watch."});
  fields.add(scene.duration, {.key = "duration",
                              .unit = "s",
                              .help = "The length of a run or a video. The viewer goes on.",
                              .range = any_time,
                              .slider = {0.1, 60},
                              .logarithmic = true});
  fields.add(scene.seed, {.key = "seed",
                          .help = "Seeds everything random: splinters, their spin, jitter, gusts.",
                          .range = {0, 4294967295},
                          .slider = {0, 100}});
  fields.table(scene.world, "world", "What holds for every body.");
  fields.table(scene.stepping, "stepping",
               "How the viewer and `run --frame-rate` turn frames into steps.");
  fields.named(scene.bodies, "body", "A rigid body.");
  fields.named(scene.joints, "joint",
               "A joint between two bodies, which do not collide while it holds.");
  fields.named(scene.projectiles, "projectile", "A point that the lab integrates itself.");
  fields.named(scene.actions, "action", "Something that happens at a set time.");
  fields.named(scene.rays, "ray", "A ray that is cast through the world and drawn.");
  fields.named(scene.regions, "region",
               "A part of space that [measures](measures.md) ask about. Nothing collides with it.");
  fields.named(scene.expectations, "expect",
               "A value that the run should show. Its name is its label.");
  describe_scenery(scene.scenery, fields);
  describe(scene.direction, fields);
  fields.table(scene.panel, "panel", "What the viewer shows first.");
}

std::int64_t Scene::steps() const {
  return std::llround(duration * world.step_hz);
}

stepping::Settings Scene::stepper_settings() const {
  return {stepping.policy, world.step_hz, stepping.speed, stepping.max_frame_time};
}

const Body* Scene::find_body(std::string_view body_name) const {
  auto found = std::ranges::find(bodies, body_name.substr(0, body_name.find('/')), &Body::name);
  if (found != bodies.end() && found->split) {
    const std::size_t end = body_name.find('/', found->name.size() + 1);
    found = std::ranges::find(found, bodies.end(), body_name.substr(0, end), &Body::name);
  }
  return found != bodies.end() ? &*found : nullptr;
}

}  // namespace impactlab::scene
