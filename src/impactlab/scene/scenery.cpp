#include "impactlab/scene/scenery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/scene/validation.hpp"

// `Fields` finds a `describe` in the namespace of the struct.
namespace impactlab::frame {
namespace {

constexpr auto look_presets = std::to_array<std::string_view>(
    {"afternoon", "noon", "sunset", "overcast", "dusk", "night", "plain"});
constexpr auto look_places =
    std::to_array<std::string_view>({"none", "country", "yard", "square", "range", "airfield"});
constexpr std::string_view from_preset = "the preset's";

void describe_daylight(Scenery& look, scene::Fields& fields) {
  fields.add(look.sun_azimuth, {.key = "sun_azimuth",
                                .unit = "°",
                                .help = "Where the sun stands: 0 towards +Z, 90 towards +X.",
                                .range = {-360, 360},
                                .slider = {-180, 180},
                                .live = true,
                                .fallback = -48,
                                .unset = from_preset});
  fields.add(look.sun_elevation, {.key = "sun_elevation",
                                  .unit = "°",
                                  .help = "Its height above the horizon.",
                                  .range = {1, 90},
                                  .live = true,
                                  .fallback = 27,
                                  .unset = from_preset});
  fields.add(look.sun_color,
             {.key = "sun_color", .help = "Red, green and blue.", .range = {0, 1}, .live = true});
  fields.add(look.sun_strength, {.key = "sun_strength",
                                 .help = "Its light on a surface that faces it; 2 on a clear day.",
                                 .range = {0, 100},
                                 .slider = {0, 5},
                                 .live = true,
                                 .fallback = 2,
                                 .unset = from_preset});
  fields.add(look.sky_color, {.key = "sky_color",
                              .help = "Overhead. The haze and the light in the shade follow it.",
                              .range = {0, 1},
                              .live = true});
  fields.add(look.clouds, {.key = "clouds",
                           .help = "From 0 for a clear sky to 1 for a covered one.",
                           .range = {0, 1},
                           .live = true,
                           .fallback = 0.45,
                           .unset = from_preset});
  fields.add(look.fog, {.key = "fog",
                        .help = "The haze's thickness: 1 on a clear day, 20 in a mist, 0 for none.",
                        .range = {0, 100},
                        .slider = {0, 20},
                        .live = true,
                        .fallback = 1,
                        .unset = from_preset});
  fields.add(look.exposure, {.key = "exposure",
                             .unit = "stops",
                             .help = "Each stop doubles the light.",
                             .range = {-10, 10},
                             .slider = {-3, 3},
                             .live = true});
}

}  // namespace

void describe(Scenery& look, scene::Fields& fields) {
  fields.add(look.preset, {.key = "preset",
                           .help = "The light. `plain` is for study and for slow machines: no "
                                   "place, dust, marks or camera effects.",
                           .live = true,
                           .choices = look_presets});
  fields.add(look.place, {.key = "place",
                          .help = "Scenery around the origin, which nothing collides with. By "
                                  "default, one that the scene's floor and bodies leave room for.",
                          .live = true,
                          .choices = look_places});
  describe_daylight(look, fields);
  fields.add(look.effects, {.key = "effects",
                            .help = "Dust, chips, sparks, lingering smoke, scorch marks and holes.",
                            .live = true,
                            .fallback = look.preset == Scenery::Preset::plain ? 0.0 : 1.0});
  fields.add(look.depth_of_field,
             {.key = "depth_of_field",
              .help = "How much the camera blurs what lies far from its target; 0 for not at all. "
                      "It needs the quality `high` or `ultra`.",
              .range = {0, 4},
              .live = true,
              .fallback = 1,
              .unset = from_preset});
  fields.add(look.shake, {.key = "shake",
                          .help = "How much blasts shake the camera; 0 for not at all.",
                          .range = {0, 10},
                          .slider = {0, 3},
                          .live = true,
                          .fallback = 1,
                          .unset = from_preset});
}

void describe(Lamp& lamp, scene::Fields& fields) {
  fields.add(lamp.position, {.key = "position",
                             .unit = "m",
                             .help = "Where it is.",
                             .range = scene::any_place,
                             .slider = {-10, 10},
                             .live = true});
  fields.add(lamp.color,
             {.key = "color", .help = "Red, green and blue.", .range = {0, 1}, .live = true});
  fields.add(lamp.strength, {.key = "strength",
                             .help = "Its light on a surface 1 m away, as for `look.sun_strength`.",
                             .range = {0, 1e6},
                             .slider = {0, 50},
                             .live = true});
  fields.add(lamp.direction, {.key = "direction",
                              .help = "Makes it a spotlight. By default it shines all round.",
                              .slider = {-1, 1},
                              .live = true});
  fields.add(lamp.cone, {.key = "cone",
                         .unit = "°",
                         .help = "The width of a spotlight's beam.",
                         .range = {1, 180},
                         .live = true,
                         .used = lamp.direction.has_value()});
  fields.add(lamp.body, {.key = "body",
                         .help = "A body that carries it, in whose frame it is then placed.",
                         .live = true,
                         .names_body = true});
}

}  // namespace impactlab::frame

namespace impactlab::scene {

void describe_scenery(frame::Scenery& scenery, Fields& fields) {
  fields.table(scenery, "look", "Light, place and effects. They never change the physics.");
  fields.named(scenery.lamps, "light", "A local light. It casts no shadows.");
}

bool is_scenery(std::string_view key) {
  const std::string_view table = key.substr(0, key.find('.'));
  return table == "look" || table == "light";
}

frame::Scenery scenery_at(const Scene& scene, double time) {
  std::vector<const Action*> due;
  for (const Action& action : scene.actions) {
    if (action.verb == Action::Verb::set && action.at <= time && is_scenery(action.key))
      due.push_back(&action);
  }
  std::ranges::stable_sort(due, {}, &Action::at);
  Scene styled{.scenery = scene.scenery};
  for (const Action* action : due) assign(styled, {action->key, action->value.toml});
  return std::move(styled.scenery);
}

std::optional<Problem> find_problem(const frame::Scenery& scenery, const Scene& scene) {
  if (scenery.lamps.size() > frame::Lamp::most) {
    return Problem{"light." + scenery.lamps[frame::Lamp::most].name,
                   fmt::format("a scene may have {} lights", frame::Lamp::most)};
  }
  for (const frame::Lamp& lamp : scenery.lamps) {
    const std::string key = "light." + lamp.name;
    if (lamp.direction == glm::dvec3(0)) return Problem{key + ".direction", "must not be zero"};
    if (lamp.body.empty()) continue;
    if (auto problem = find_missing_body(scene, key + ".body", lamp.body)) return problem;
  }
  return std::nullopt;
}

}  // namespace impactlab::scene
