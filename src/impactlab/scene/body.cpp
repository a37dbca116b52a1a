#include "impactlab/scene/body.hpp"

#include <fmt/core.h>

#include "impactlab/scene/bonding.hpp"
#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

using namespace std::string_view_literals;

constexpr std::array type_names{"dynamic"sv, "static"sv, "kinematic"sv};
constexpr std::array material_names{"plastic"sv, "wood"sv,    "concrete"sv, "brick"sv, "metal"sv,
                                    "rubber"sv,  "grenade"sv, "glass"sv,    "grid"sv};

void describe_mass(Body& body, Fields& fields) {
  const bool dynamic = body.type == BodyType::dynamic;
  fields.add(body.mass, {.key = "mass",
                         .unit = "kg",
                         .help = "By default it follows from `density`.",
                         .range = {0, 1e12},
                         .slider = {0.01, 1000},
                         .logarithmic = true,
                         .live = !body.is_bonded(),
                         .used = dynamic || body.breakable,
                         .fallback = 1,
                         .replaces = "density"});
  fields.add(
      body.density,
      {.key = "density",
       .unit = "kg/m³",
       .help = "In place of `mass`; by default 1000, or that of its substance.",
       .range = {1e-3, 1e9},
       .slider = {10, 20000},
       .logarithmic = true,
       .live = !body.is_bonded(),
       .used = dynamic || body.breakable,
       .fallback = body.is_bonded() ? substance_of(*body.breakable).density : default_density,
       .replaces = "mass"});
  fields.add(
      body.center_shift,
      {.key = "center_shift",
       .unit = "m",
       .help =
           "Moves the centre of mass within the shape, as a lead weight would. The inertia stays.",
       .range = {-1e3, 1e3},
       .slider = {-0.05, 0.05},
       .live = true,
       .used = dynamic && !body.is_bonded()});
}

void describe_velocity(Body& body, Fields& fields) {
  const bool moves = body.type != BodyType::fixed;
  fields.add(body.velocity, {.key = "velocity",
                             .unit = "m/s",
                             .help = "Of the centre of mass. A kinematic body keeps it.",
                             .range = {-1e5, 1e5},
                             .slider = {-30, 30},
                             .live = true,
                             .used = moves});
  fields.add(body.speed, {.key = "speed",
                          .unit = "m/s",
                          .help = "Rescales `velocity`, at the start and for each later throw.",
                          .range = {0, 1e5},
                          .slider = {1, 300},
                          .logarithmic = true,
                          .live = true,
                          .used = body.type == BodyType::dynamic,
                          .fallback = glm::length(body.velocity)});
  fields.add(body.angular_velocity, {.key = "angular_velocity",
                                     .unit = "rad/s",
                                     .help = "About the world's axes. A kinematic body keeps it.",
                                     .range = {-1e5, 1e5},
                                     .slider = {-20, 20},
                                     .live = true,
                                     .used = moves});
  fields.add(body.pivot,
             {.key = "pivot",
              .unit = "m",
              .help = "The world point that a kinematic body turns about; by default its position.",
              .range = {-1e6, 1e6},
              .slider = {-10, 10},
              .used = body.type == BodyType::kinematic});
}

void describe_contact(Body& body, Fields& fields) {
  fields.add(body.friction,
             {.key = "friction",
              .help = "Resists sliding. A pair's friction is the product of its bodies'.",
              .range = {0, 100},
              .slider = {0, 1.5},
              .live = true});
  fields.add(body.restitution, {.key = "restitution",
                                .help = "Rebound speed over approach speed. A pair's is the "
                                        "product, so one body with 0 stops the bounce.",
                                .range = {0, 1},
                                .live = true});
  fields.add(
      body.rolling_friction,
      {.key = "rolling_friction",
       .unit = "m",
       .help = "Resists rolling: torque per unit of normal force, times the other body's friction.",
       .range = {0, 100},
       .slider = {0, 0.05},
       .live = true});
  fields.add(body.spinning_friction, {.key = "spinning_friction",
                                      .unit = "m",
                                      .help = "Resists spinning on the spot, in the same way.",
                                      .range = {0, 100},
                                      .slider = {0, 0.05},
                                      .live = true});
  fields.add(body.margin,
             {.key = "margin",
              .unit = "m",
              .help = "Bullet's collision margin, by default its own: outward on hulls, inward on "
                      "boxes and cylinders. With `exact_surfaces` it moves no surface.",
              .range = {0, 10},
              .slider = {0, 0.1},
              .live = true,
              .used = !body.is_bonded(),
              .fallback = 0.04});
}

void describe_freedom(Body& body, Fields& fields) {
  const bool dynamic = body.type == BodyType::dynamic;
  fields.add(body.surface_velocity,
             {.key = "surface_velocity",
              .unit = "m/s",
              .help = "Makes a conveyor of a static or kinematic body: its surface moves so, in "
                      "the world's axes, while the body stays.",
              .range = {-1e3, 1e3},
              .slider = {-5, 5},
              .live = true,
              .used = !dynamic});
  describe(body.filter, dynamic, fields);
  fields.add(body.linear_factor,
             {.key = "linear_factor",
              .help = "Multiplies forces and impulses along the world's axes: [1, 1, 0] keeps it "
                      "in a plane. A velocity that it is given stays.",
              .range = {0, 100},
              .slider = {0, 1},
              .live = true,
              .used = dynamic || body.breakable,
              .uniform = true});
  fields.add(body.angular_factor,
             {.key = "angular_factor",
              .help = "Multiplies torques about the world's axes: [0, 1, 0] keeps it upright.",
              .range = {0, 100},
              .slider = {0, 1},
              .live = true,
              .used = dynamic || body.breakable,
              .uniform = true});
}

void describe_tuning(Body& body, Fields& fields) {
  const bool dynamic = body.type == BodyType::dynamic;
  fields.add(body.linear_damping, {.key = "linear_damping",
                                   .unit = "1/s",
                                   .help = "The share of its velocity that it loses each second.",
                                   .range = {0, 1},
                                   .live = true,
                                   .used = dynamic});
  fields.add(body.angular_damping, {.key = "angular_damping",
                                    .unit = "1/s",
                                    .help = "The share of its spin that it loses each second.",
                                    .range = {0, 1},
                                    .live = true,
                                    .used = dynamic});
  fields.add(body.ccd_threshold, {.key = "ccd_threshold",
                                  .unit = "m",
                                  .help = "Bullet's CCD starts at this travel per step; 0 turns it "
                                          "off. By default the profile decides.",
                                  .range = {0, 1e6},
                                  .slider = {0, 0.5},
                                  .live = true,
                                  .used = dynamic});
  fields.add(body.ccd_radius,
             {.key = "ccd_radius",
              .unit = "m",
              .help = "The sphere that Bullet's CCD sweeps. By default the profile decides.",
              .range = {0, 1e6},
              .slider = {0, 0.2},
              .live = true,
              .used = dynamic});
  fields.add(body.sleep_speed, {.key = "sleep_speed",
                                .unit = "m/s",
                                .help = "It may fall asleep only below this speed.",
                                .range = {0, 1e5},
                                .slider = {0, 3},
                                .live = true,
                                .used = dynamic});
  fields.add(body.sleep_spin, {.key = "sleep_spin",
                               .unit = "rad/s",
                               .help = "It may fall asleep only below this spin.",
                               .range = {0, 1e5},
                               .slider = {0, 5},
                               .live = true,
                               .used = dynamic});
}

}  // namespace

glm::dvec3 Body::launch_velocity() const {
  const double length = glm::length(velocity);
  return speed && length > 0 ? velocity * (*speed / length) : velocity;
}

void describe(BodyDrag& drag, Fields& fields) {
  fields.add(drag.cd, {.key = "cd",
                       .help = "The drag coefficient: 0.47 for a sphere, 1.05 for a cube.",
                       .range = {0, 1e3},
                       .slider = {0, 3},
                       .live = true});
  fields.add(drag.area,
             {.key = "area",
              .unit = "m²",
              .help = "The area that meets the air. By default a quarter of its surface, "
                      "which is a convex body's mean over all directions.",
              .range = {0, 1e9},
              .slider = {0.001, 50},
              .logarithmic = true,
              .live = true,
              .fallback = 1,
              .unset = "its own"});
}

void describe(Body& body, Fields& fields) {
  fields.values.reserve(56);
  fields.add(
      body.type,
      {.key = "type",
       .help = "A static body never moves; a kinematic one moves as told and nothing stops it.",
       .choices = type_names});
  fields.add(body.placed,
             {.key = "placed",
              .help = "If false the scene starts without it, and it can only be thrown."});
  describe(body.shape, fields);
  fields.add(body.split,
             {.key = "split",
              .help = "Each node of the mesh's file becomes a body, `NAME/NODE`, with this one's "
                      "keys but for those of `[body.NAME.nodes.NODE]`.",
              .used = body.shape.kind == ShapeKind::mesh && body.shape.source.node.empty()});
  const std::size_t first_of_placement = fields.values.size();
  describe(body.placement, fields);
  // Unlike a compound's parts, a whole body can be put elsewhere while the scene runs.
  for (Field& field : std::span(fields.values).subspan(first_of_placement))
    field.parameter.live = !body.is_bonded() && !body.split;

  describe_mass(body, fields);
  describe_velocity(body, fields);
  describe_contact(body, fields);
  describe_freedom(body, fields);
  describe_tuning(body, fields);

  fields.add(body.material,
             {.key = "material",
              .help = "How it looks; by default its substance, wood if breakable, a grenade if "
                      "explosive, concrete if static, otherwise plastic.",
              .live = true,
              .choices = material_names});
  fields.add(body.color, {.key = "color",
                          .help = "Red, green and blue; by default the material's.",
                          .range = {0, 1},
                          .live = true});
  fields.add(body.trail, {.key = "trail",
                          .help = "Draws the path that it has taken.",
                          .live = true,
                          .used = body.type != BodyType::fixed});

  fields.table(body.repeat, "repeat",
               "Places copies, named `NAME/0`, `NAME/1` and so on, upwards from `position` and "
               "centred on it.");
  fields.table(body.motion, "motion", "Moves a kinematic body along keyframes.").used =
      body.type == BodyType::kinematic;
  fields
      .table(body.drag, "drag",
             "The air slows it, and the wind carries it: ½ ρ cd area v², at its centre of mass.")
      .used = body.type == BodyType::dynamic || body.breakable;
  fields.table(body.explosive, "explosive", "It explodes, and is gone.");
  fields.table(
      body.breakable, "breakable",
      "It breaks: by stress if it has a `substance`, or else whole, into convex splinters.");
  fields.table(body.sticky, "sticky", "It links to what it touches.");
}

std::optional<Problem> find_problem(const Body& body) {
  const bool needs_mass = body.type == BodyType::dynamic || body.breakable;
  if (auto problem = find_problem(body.placement)) return problem;
  if (body.repeat && (body.split || body.lineage.inherited))
    return Problem{"repeat", "a split body and its nodes cannot repeat"};
  if (body.split) return std::nullopt;  // Its nodes are checked.
  if (auto problem = find_problem(body.shape, needs_mass)) return problem;
  if (needs_mass && body.mass && *body.mass < min_mass) {
    return Problem{
        "mass",
        fmt::format("it must be at least {} kg; for a body that never moves, use type = \"static\"",
                    min_mass)};
  }
  if (body.breakable && body.breakable->grain && glm::length(*body.breakable->grain) < 1e-9) {
    return Problem{"breakable.grain", "a direction cannot be zero"};
  }
  if (body.repeat) {
    if (auto problem = find_problem(*body.repeat, body.type == BodyType::dynamic)) return problem;
  }
  const bool travels =
      body.motion || body.velocity != glm::dvec3(0) || body.angular_velocity != glm::dvec3(0);
  if (body.is_conveyor() && body.type == BodyType::kinematic && travels) {
    return Problem{"surface_velocity",
                   "a conveyor stays where it is, so it cannot have a velocity, an "
                   "angular_velocity or a motion"};
  }
  if (!body.motion) return std::nullopt;
  if (body.type != BodyType::kinematic)
    return Problem{"motion", "only a body with type = \"kinematic\" has a motion"};
  const std::vector<Keyframe>& keyframes = body.motion->keyframes;
  for (std::size_t index = 1; index < keyframes.size(); ++index) {
    if (keyframes[index].at > keyframes[index - 1].at) continue;
    return Problem{fmt::format("motion.keyframes.{}.at", index),
                   "each keyframe must come after the one before"};
  }
  return std::nullopt;
}

}  // namespace impactlab::scene
