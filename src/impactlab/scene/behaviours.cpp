#include "impactlab/scene/behaviours.hpp"

#include <array>

#include "impactlab/fracture/blast.hpp"
#include "impactlab/scene/bonding.hpp"
#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

constexpr std::array<std::string_view, 3> partner_names{"all", "dynamic", "static"};

}  // namespace

double Explosive::reach() const {
  return radius.value_or(charge ? fracture::blast_reach(*charge) : 4);
}

void describe(Explosive& explosive, Fields& fields) {
  fields.add(explosive.fuse,
             {.key = "fuse",
              .unit = "s",
              .help = "From its appearance to the blast. By default it waits to be set off.",
              .range = {0, 1e6},
              .slider = {0, 6},
              .live = true,
              .fallback = 2,
              .unset = "waits"});
  fields.add(explosive.charge, {.key = "charge",
                                .unit = "kg",
                                .help = "Of TNT, in place of `impulse`: the blast is then in real "
                                        "units, and anything between shields.",
                                .range = {1e-6, 1e6},
                                .slider = {0.02, 20},
                                .logarithmic = true,
                                .live = true,
                                .fallback = 0.2,
                                .unset = "by impulse",
                                .replaces = "impulse"});
  fields.add(
      explosive.radius,
      {.key = "radius",
       .unit = "m",
       .help =
           "The blast ends at this distance: by default 4 m, or as far as its `charge` carries.",
       .range = {0.01, 1e4},
       .slider = {0.5, 15},
       .live = true,
       .fallback = explosive.reach()});
  fields.add(
      explosive.impulse,
      {.key = "impulse",
       .unit = "N s/m²",
       .help =
           "What the blast gives each square metre that faces it, close up. It has halved at 1 m.",
       .range = {0, 1e9},
       .slider = {20, 10000},
       .logarithmic = true,
       .live = true,
       .used = !explosive.charge,
       .fallback = explosive.close_impulse(),
       .replaces = "charge"});
  fields.add(explosive.max_speed, {.key = "max_speed",
                                   .unit = "m/s",
                                   .help = "The speed of the gas: no body gains more, however "
                                           "light. By default 40, or 340 with a `charge`.",
                                   .range = {0.01, 1e4},
                                   .slider = {2, 400},
                                   .logarithmic = true,
                                   .live = true,
                                   .fallback = explosive.speed_limit()});
  fields.add(explosive.spin, {.key = "spin",
                              .unit = "rad/s",
                              .help = "The most random spin that the blast gives a splinter.",
                              .range = {0, 1e3},
                              .slider = {0, 80},
                              .live = true,
                              .used = !explosive.charge});
  fields.add(explosive.trigger, {.key = "trigger",
                                 .unit = "N s/m²",
                                 .help = "Another blast sets it off with this impulse.",
                                 .range = {0, 1e9},
                                 .slider = {1, 2000},
                                 .logarithmic = true,
                                 .live = true});
}

void describe(Breakable& breakable, Fields& fields) {
  const bool plain = !breakable.substance;
  const bool grained = plain || breakable.substance == Substance::wood;
  describe_bonding(breakable, fields);
  fields.add(
      breakable.pieces,
      {.key = "pieces",
       .help = "The number of splinters; with a `substance`, of the pieces that it starts with.",
       .range = {2, 20000},
       .slider = {10, 2000},
       .logarithmic = true,
       .live = plain});
  fields.add(
      breakable.grain,
      {.key = "grain",
       .help = "The direction of the grain in the shape's frame; by default its longest side.",
       .slider = {-1, 1},
       .used = grained});
  fields.add(breakable.elongation,
             {.key = "elongation",
              .help = "A splinter's length along the grain over its width; 1 for stone.",
              .range = {1, 50},
              .slider = {1, 15},
              .live = plain,
              .used = grained});
  fields.add(breakable.focus,
             {.key = "focus",
              .help = "How much smaller the splinters are near the blast; 0 for not at all.",
              .range = {0, 1},
              .live = true,
              .used = plain});
  fields.add(breakable.toughness, {.key = "toughness",
                                   .unit = "N s/m²",
                                   .help = "A blast shatters it with this impulse.",
                                   .range = {0, 1e9},
                                   .slider = {1, 2000},
                                   .logarithmic = true,
                                   .live = true,
                                   .used = plain});
  fields.add(
      breakable.margin,
      {.key = "margin",
       .unit = "m",
       .help = "The splinters' collision margin. Bullet's own 40 mm is thicker than a splinter.",
       .range = {0, 1},
       .slider = {0, 0.04},
       .live = true,
       .used = plain});
  fields.add(breakable.friction, {.key = "friction",
                                  .help = "The splinters' friction; by default the body's.",
                                  .range = {0, 100},
                                  .slider = {0, 1.5},
                                  .live = true,
                                  .fallback = 0.7,
                                  .unset = "as the body"});
}

void describe(Sticky& sticky, Fields& fields) {
  fields.add(sticky.break_force,
             {.key = "break_force",
              .unit = "N",
              .help = "The tension or shear at which a link lets go. By default it never does.",
              .range = {0, 1e12},
              .slider = {1, 5000},
              .logarithmic = true,
              .live = true,
              .fallback = 100,
              .unset = "no limit"});
  fields.add(sticky.break_torque,
             {.key = "break_torque",
              .unit = "N m",
              .help = "The torque at which it lets go. By default there is no such limit.",
              .range = {0, 1e12},
              .slider = {0.1, 500},
              .logarithmic = true,
              .live = true,
              .fallback = 10,
              .unset = "no limit"});
  fields.add(sticky.to, {.key = "to",
                         .help = "What it sticks to. Kinematic bodies count as static.",
                         .live = true,
                         .choices = partner_names});
  fields.add(sticky.strength,
             {.key = "strength",
              .unit = "m/s",
              .help = "With `sticky_by_mass`, the breaking impulse per kilogram of the pair.",
              .range = {0, 1e9},
              .slider = {0.05, 50},
              .logarithmic = true,
              .live = true});
}

}  // namespace impactlab::scene
