#include "impactlab/debugger/branch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "impactlab/debugger/branch_parts.hpp"
#include "impactlab/debugger/figure.hpp"
#include "impactlab/debugger/joints.hpp"
#include "impactlab/debugger/reading.hpp"
#include "impactlab/exchange/import/assembly.hpp"
#include "impactlab/exchange/import/legal.hpp"
#include "impactlab/scene/validation.hpp"
#include "impactlab/sim/simulation.hpp"

namespace impactlab::debugger {
namespace {

namespace imported = exchange::bullet_file;
using imported::tidy;
using scene::BodyType;

std::size_t nearest_step(const capture::Reader& reader, double time) {
  const capture::Step last = reader.step(reader.size() - 1);
  if (time > last.time + last.step_length)
    throw std::runtime_error(fmt::format("the capture ends at {:g} s", last.time));
  const std::size_t later = reader.index_at(time);
  const bool takes_earlier =
      later > 0 && time - reader.step(later - 1).time < reader.step(later).time - time;
  return takes_earlier ? later - 1 : later;
}

/// The world at a step, with what the game fired just after it put back by one of Bullet's steps.
capture::State state_with_shots(capture::Reader& reader, std::size_t index) {
  capture::State state = reader.state(index);
  if (index + 1 == reader.size()) return state;
  const float length = reader.step(index + 1).step_length;
  const capture::State& next = reader.state(index + 1);
  for (const capture::Body& body : next.bodies) {
    if (!body.properties.has(Properties::arrived_flying) ||
        reader.life(body.id())->first != index + 1)
      continue;
    capture::Motion& motion = state.bodies.emplace_back(body).motion;
    for (int axis = 0; axis < 3; ++axis) {
      motion.pose.position[axis] -= motion.velocity[axis] * length;
      motion.velocity[axis] -= body.properties.gravity[axis] * length;
    }
  }
  state.shapes.insert(next.shapes.begin(), next.shapes.end());
  return state;
}

bool overlap(const Box& a, const Box& b) {
  return glm::all(glm::lessThanEqual(a.low, b.high)) && glm::all(glm::lessThanEqual(b.low, a.high));
}

class Brancher {
 public:
  Brancher(capture::Reader& reader, const BranchOptions& options)
      : reader_(reader),
        options_(options),
        upright_{.rotation = upright_turn(reader.state(0).world)},
        index_(nearest_step(reader, options.at)),
        step_(reader.step(index_)),
        state_(state_with_shots(reader, index_)) {}

  exchange::Imported run(const std::filesystem::path& path) {
    scene_.title =
        fmt::format("{} at {:.3f} s", imported::printable(path.stem().string()), step_.time);
    choose_bodies();
    if (std::ssize(chosen_) > scene::max_bodies) {
      throw std::runtime_error(fmt::format(
          "it has more than the limit of {} bodies; --near takes fewer", scene::max_bodies));
    }
    convert_world();
    follow_paths();
    for (const Id id : chosen_) add_body(*state_.find(id));
    for (const auto& [id, joint] : state_.joints) add_joint(joint);
    if (const auto focus = names_.find(focus_); focus != names_.end()) {
      const std::string& name = focus->second;
      scene_.panel.plots = {{"Speed of " + name, {"bodies." + name + ".speed"}},
                            {"Overlap of " + name, {"bodies." + name + ".overlap"}},
                            {"Energy", {"metrics.energy"}}};
    }
    remark_on_ignoring();
    remark_on_inertia();
    return imported::finish_import(
        std::move(scene_), remarks_,
        fmt::format("{} at {:.6g} s. The stock profile is plain Bullet.",
                    imported::printable(path.filename().string()), step_.time));
  }

 private:
  void choose_bodies() {
    if (!options_.near.empty()) return choose_nearby();
    for (const capture::Body& body : state_.bodies) chosen_.insert(body.id());
  }

  /// What is near the focus; all that is joined to those; and the scenery that they may reach.
  void choose_nearby() {
    constexpr float look_ahead = 0.5F;  // s
    const auto focus = std::ranges::find(state_.bodies, options_.near, [&](const auto& body) {
      return name_of(reader_, body.id());
    });
    if (focus == state_.bodies.end() || !is_sound(focus->motion)) {
      throw std::runtime_error(
          fmt::format("there is no body '{}' at {:g} s", options_.near, step_.time));
    }
    focus_ = focus->id();
    const auto swept = [&](const capture::Body& body, float time, float room) {
      const Box box = figures_.of(state_, body.properties.shape)->bounds(to_pose(body.motion.pose));
      const glm::vec3 way = to_glm(body.motion.velocity) * time;
      const glm::vec3 fall = to_glm(body.properties.gravity) * time * time / 2.0F;
      return Box{box.low + glm::min(way, 0.0F) + glm::min(fall, 0.0F) - room,
                 box.high + glm::max(way, 0.0F) + glm::max(fall, 0.0F) + room};
    };
    const auto radius = static_cast<float>(options_.radius);
    const auto choose_within = [&](const Box& box, bool dynamic) {
      for (const capture::Body& body : state_.bodies) {
        const bool is_endless =
            state_.shape(body.properties.shape).head.kind == capture::ShapeKind::plane;
        if (body.properties.has(Properties::dynamic) == dynamic && is_sound(body.motion) &&
            (is_endless || overlap(swept(body, 0, 0), box)))
          chosen_.insert(body.id());
      }
    };
    Box range = swept(*focus, look_ahead, radius);
    choose_within(range, true);
    chosen_.insert(focus_);
    for (std::size_t count = 0; std::exchange(count, chosen_.size()) != chosen_.size();) {
      for (const auto& [id, joint] : state_.joints) {
        for (const auto& [one, other] : {std::pair(joint.constraint.a, joint.constraint.b),
                                         std::pair(joint.constraint.b, joint.constraint.a)}) {
          if (chosen_.contains(one) && is_dynamic(one) && state_.find(other) != nullptr)
            chosen_.insert(other);
        }
      }
    }
    for (const Id id : chosen_) {
      if (!is_dynamic(id) || !is_sound(state_.find(id)->motion)) continue;
      const Box box = swept(*state_.find(id), static_cast<float>(options_.duration), radius);
      range = {glm::min(range.low, box.low), glm::max(range.high, box.high)};
    }
    choose_within(range, false);
    if (chosen_.size() == state_.bodies.size()) return;
    remarks_.add("the world", fmt::format("{} bodies that are not near '{}' were left out",
                                          state_.bodies.size() - chosen_.size(), options_.near));
  }

  bool is_dynamic(Id id) const {
    const capture::Body* body = state_.find(id);
    return body != nullptr && body->properties.has(Properties::dynamic);
  }

  glm::dvec3 direction(const capture::Vector& vector) const {
    const glm::dvec3 given = to_glm(vector);
    return tidy(is_turned() ? glm::dvec3(given.x, given.z, -given.y) : given);
  }
  glm::dvec3 factor(const capture::Vector& vector) const {
    const glm::dvec3 given = to_glm(vector);
    return tidy(is_turned() ? glm::dvec3(given.x, given.z, given.y) : given);
  }
  bool is_turned() const { return upright_.rotation.w != 1; }

  void convert_world() {
    const Note note = [this](const std::string& words) { remarks_.add("the world", words); };
    const capture::World& world = state_.world;
    const double rate = 1.0 / reader_.step(std::min(index_ + 1, reader_.size() - 1)).step_length;
    scene_.duration = options_.duration;
    scene_.world.fixes.profile = scene::Profile::stock;
    scene_.world.gravity = direction(world.gravity);
    scene_.world.step_hz = tidy(rate);
    scene_.panel.compare = "world.profile=stock,robust";
    scene_.panel.overlays = scene::Texts{"trails"};
    imported::keep_in_range(scene::Fields::of(scene_), note);
    note(
        "the game's own forces, impulses and callbacks are not in a capture, so from here on only "
        "gravity, contacts and joints act");
    if (is_turned()) note("it had Z up, and was turned to have Y up");
    if (world.actions > 0) {
      note(
          fmt::format("its actions ({}), such as vehicles and character controllers, were left out",
                      world.actions));
    }
    if (world.iterations != 10)
      note(fmt::format("its solver made {} iterations, and stock makes 10", world.iterations));
    if ((world.flags & capture::World::split_impulse) == 0)
      note("it had split impulse off, and stock has it on");

    const double end = step_.time + options_.duration;
    for (const capture::Life& life : reader_.lives()) {
      if (life.first > index_ && state_.find(life.id) == nullptr &&
          reader_.step(life.first).time <= end)
        remarks_.on("body", name_of(life))("left out: the game added it after this moment");
    }
  }

  /// Of the bodies that the game moves.
  void follow_paths() {
    std::vector<Id> moved;
    std::ranges::copy_if(chosen_, std::back_inserter(moved),
                         [&](Id id) { return !is_dynamic(id); });
    const std::size_t last = reader_.index_at(step_.time + options_.duration);
    for (std::size_t index = index_ + 1; index <= last; ++index) {
      const capture::State& later = reader_.state(index);
      for (const capture::Motion& motion : later.motions) {
        if (!is_sound(motion) || !std::ranges::binary_search(moved, motion.id)) continue;
        const capture::Motion& first = state_.find(motion.id)->motion;
        if (!paths_.contains(motion.id) && capture::detail::same_bits(motion.pose, first.pose))
          continue;
        std::vector<TimedPose>& path = paths_[motion.id];
        if (path.empty()) path.push_back({0, upright_ * to_transform(first.pose)});
        const double before = reader_.step(index - 1).time - step_.time;
        if (path.back().time < before) path.push_back({before, path.back().pose});
        path.push_back(
            {reader_.step(index).time - step_.time, upright_ * to_transform(motion.pose)});
      }
    }
  }

  void convert_dynamic(const capture::Body& source, scene::Body& body, const Note& note) const {
    const Properties& properties = source.properties;
    body.mass = tidy(1.0 / properties.inverse_mass);
    body.velocity = direction(source.motion.velocity);
    body.angular_velocity = direction(source.motion.angular_velocity);
    body.linear_damping = tidy(properties.linear_damping);
    body.angular_damping = tidy(properties.angular_damping);
    body.sleep_speed = properties.has(Properties::never_sleeps) ? 0 : tidy(properties.sleep_speed);
    body.sleep_spin = tidy(properties.sleep_spin);
    body.linear_factor = factor(properties.linear_factor);
    body.angular_factor = factor(properties.angular_factor);
    if (properties.inverse_inertia == capture::Vector{}) body.angular_factor = glm::dvec3(0);
    if (properties.ccd_threshold > 0) {
      body.ccd_threshold = tidy(properties.ccd_threshold);
      body.ccd_radius = tidy(properties.ccd_radius);
    }
    body.trail = source.id() == focus_;
    if (glm::distance(to_glm(properties.gravity), to_glm(state_.world.gravity)) > 1e-4F)
      note("its own gravity was left out");
    if (properties.has(Properties::asleep)) note("it was asleep, and starts awake");
  }

  void convert_moved(const capture::Body& source, scene::Body& body, const Note& note) const {
    const auto path = paths_.find(source.id());
    const glm::dvec3 velocity = direction(source.motion.velocity);
    if (path != paths_.end()) {
      body.type = BodyType::kinematic;
      body.motion = {.keyframes = keyframes_of(path->second)};
      note("it repeats its recorded path, whatever is in its way");
    } else if (index_ + 1 == reader_.size() && body.type == BodyType::kinematic) {
      body.velocity = velocity;
      body.angular_velocity = direction(source.motion.angular_velocity);
    } else if (velocity != glm::dvec3(0) && index_ + 1 < reader_.size()) {
      // A conveyor goes on claiming a velocity, and stays where it is.
      const capture::Body* next = reader_.state(index_ + 1).find(source.id());
      if (next != nullptr && is_sound(next->motion))
        body.surface_velocity = direction(next->motion.velocity);
    }
  }

  void add_body(const capture::Body& source) {
    const Properties& properties = source.properties;
    scene::Body body{.name = body_names_.claim(name_of(reader_, source.id()), "body"),
                     .type = type_of(properties)};
    const Note note = remarks_.on("body", body.name);
    if (properties.has(Properties::trigger))
      return note("left out: it is a trigger, which nothing collides with");
    if (!is_sound(source.motion)) return note("left out: its state is not finite");
    if (properties.has(Properties::disabled) && body.type == BodyType::dynamic) {
      body.type = BodyType::fixed;
      note("its simulation was disabled, so it became static");
    }
    if (body.type == BodyType::dynamic) {
      convert_dynamic(source, body, note);
    } else {
      convert_moved(source, body, note);
    }
    body.friction = tidy(properties.friction);
    body.restitution = tidy(properties.restitution);
    body.rolling_friction = tidy(properties.rolling_friction);
    body.spinning_friction = tidy(properties.spinning_friction);
    body.filter =
        scene::Filter::of({properties.group, properties.mask}, body.type == BodyType::dynamic);
    const frame::Look look = look_of(properties, figures_.of(state_, properties.shape)->length);
    body.material = look.material;
    body.color = look.color;
    if (properties.has(Properties::material_callback)) note("its contact callback was left out");
    if (properties.has(Properties::anisotropic)) note("its anisotropic friction was left out");
    if (properties.has(Properties::soft)) note("its contact stiffness was left out");
    if (properties.has(Properties::link)) note("it is a link of a multibody, and is not simulated");

    const Transform transform = upright_ * to_transform(source.motion.pose);
    std::vector<Piece> pieces = pieces_of(state_, properties.shape, reach(), note);
    // A body that the game moves turns about its own origin, wherever its one piece lies.
    if (body.type == BodyType::kinematic && pieces.size() == 1 &&
        pieces.front().transform.position != glm::dvec3(0))
      body.pivot = tidy(transform.position);
    if (!imported::complete_body(body, std::move(pieces), transform, note)) return;
    names_[source.id()] = body.name;
    scene_.bodies.push_back(std::move(body));
  }

  double reach() {
    if (reach_) return *reach_;
    reach_ = 0;
    for (const capture::Body& body : state_.bodies) {
      if (is_sound(body.motion))
        reach_ = std::max<double>(*reach_, glm::length(to_glm(body.motion.pose.position)));
    }
    return *reach_;
  }

  void add_joint(const capture::Joint& source) {
    const capture::Constraint& constraint = source.constraint;
    if (!chosen_.contains(constraint.a) && !chosen_.contains(constraint.b)) return;
    const std::string name = joint_names_.claim(name_of(source), "joint");
    const Note note = remarks_.on("joint", name);
    const auto is_there = [&](Id id) { return id == no_id || names_.contains(id); };
    if (!is_there(constraint.a) || !is_there(constraint.b))
      return note("left out with one of its bodies");
    if (!is_dynamic(constraint.a) && !is_dynamic(constraint.b))
      return note("left out: neither of its bodies is dynamic");
    std::optional<frame::Joint> placed = placed_joint(state_, constraint);
    if (!placed) {
      return note(fmt::format("left out: a scene has no joint of Bullet's type {}",
                              constraint.bullet_type));
    }
    if (placed->broken) return note("left out: it is broken or disabled");
    const glm::quat turn = upright_.rotation;
    for (frame::Pose* frame : {&placed->frame_a, &placed->frame_b})
      *frame = {turn * frame->position, turn * frame->orientation};

    scene::Joint joint = scene_joint(*placed, constraint, scene_.world.step_hz, note);
    joint.name = name;
    joint.a = names_.at(placed->a);
    if (placed->b != no_id) {
      joint.b = names_.at(placed->b);
      if (std::ranges::count(state_.find(placed->a)->ignored, placed->b) == 0)
        note("its two bodies no longer collide with each other");
    }
    imported::keep_in_range(scene::Fields::of(joint), note);
    if (const auto problem = scene::find_problem(joint)) return note("left out: " + problem->cause);
    joined_.insert(std::minmax(placed->a, placed->b));
    scene_.joints.push_back(std::move(joint));
  }

  void remark_on_ignoring() {
    for (const auto& [id, name] : names_) {
      for (const Id other : state_.find(id)->ignored) {
        if (names_.contains(other) && !joined_.contains(std::minmax(id, other)))
          remarks_.on("body", name)("it now collides with the bodies that it was told to ignore");
      }
    }
  }

  /// A scene has no key for it, and takes it from the shape.
  void remark_on_inertia() {
    if (scene_.bodies.empty() || scene::find_problem(scene_)) return;
    const frame::Frame first = sim::Simulation(scene_, 1).frame();
    std::map<std::string_view, const frame::BodyInfo*> built;
    for (const frame::Body& body : first.bodies) built[body.info->name] = body.info.get();
    for (const auto& [id, name] : names_) {
      glm::vec3 had = inertia_of(state_.find(id)->properties);
      std::sort(&had.x, &had.x + 3);
      if (had.z > 0 && built.contains(name) &&
          glm::distance(had, built[name]->inertia) > 0.1F * glm::length(had))
        remarks_.on("body", name)("its inertia is now the one that Bullet gives its shape");
    }
  }

  capture::Reader& reader_;
  const BranchOptions& options_;
  Transform upright_;
  std::size_t index_;
  capture::Step step_;
  capture::State state_;

  std::set<Id> chosen_;
  Id focus_ = no_id;
  std::map<Id, std::vector<TimedPose>> paths_;
  std::optional<double> reach_;
  Figures figures_;

  scene::Scene scene_;
  imported::Remarks remarks_;
  imported::Names body_names_;
  imported::Names joint_names_;
  std::map<Id, std::string> names_;  ///< Of the bodies that the scene has.
  std::set<std::pair<Id, Id>> joined_;
};

}  // namespace

exchange::Imported branch(const std::filesystem::path& path, const BranchOptions& options) {
  capture::Reader reader = open_reader(path);
  try {
    return Brancher(reader, options).run(path);
  } catch (const std::runtime_error& error) {
    throw files::InputError({path.string()}, error.what());
  }
}

}  // namespace impactlab::debugger
