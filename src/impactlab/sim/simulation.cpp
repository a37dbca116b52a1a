#include "impactlab/sim/simulation.hpp"

#include <fmt/core.h>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/sim/behaviour.hpp"
#include "impactlab/sim/diagnostics.hpp"
#include "impactlab/sim/histories.hpp"
#include "impactlab/sim/ignored_command.hpp"
#include "impactlab/sim/impact_finder.hpp"
#include "impactlab/sim/regions.hpp"
#include "impactlab/sim/state_hash.hpp"
#include "impactlab/sim/stopwatch.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {
namespace {

constexpr double longest_step = 100;

/// Changes the scene in place, since entities point into it, and only once the change is known
/// good.
void change_scene(scene::Scene& scene, const SetParameter& change) {
  const scene::Override override{change.key, change.value};
  scene::with(scene, {override});
  if (!scene::is_live(scene, change.key)) {
    throw files::InputError(fmt::format("{} cannot change while the scene runs", change.key));
  }
  scene::assign(scene, override);
}

}  // namespace

Simulation::Simulation(scene::Scene scene, int threads)
    : world_(std::make_unique<World>(std::move(scene), threads)),
      diagnostics_(std::make_unique<Diagnostics>(*world_)),
      impact_finder_(std::make_unique<ImpactFinder>()),
      histories_(std::make_unique<Histories>(*world_)),
      regions_(std::make_unique<Regions>(*world_)),
      hash_(std::make_unique<StateHash>()),
      schedule_(world_->scene.actions) {
  for (const auto make :
       {make_breaking, make_body_commands, make_kinematics, make_air_drag, make_hand,
        make_demolition, make_joints, make_stickiness, make_projectiles, make_rays}) {
    behaviours_.push_back(make(*world_));
  }
  // Before the actions too, which may destroy a body at once.
  histories_->note_motion();
  settle();
  run_actions();
  world_->activity.notice_woken();
  histories_->note_motion();
  regions_->follow_bodies(0);
  follow_projectiles(0);
}

Simulation::~Simulation() = default;

void Simulation::apply(const Command& command) {
  execute(command);
  world_->activity.notice_woken();
  commands_.push_back({steps(), time(), command});
}

void Simulation::execute(const Command& command) {
  if (const auto* change = std::get_if<SetParameter>(&command))
    change_scene(world_->scene, *change);
  if (const auto* length = std::get_if<SetStepLength>(&command)) {
    if (!(length->seconds >= 0 && length->seconds <= longest_step)) {
      throw files::InputError(fmt::format("a step cannot be {} s long", length->seconds));
    }
    world_->clock.force_length(length->seconds);
    return;
  }
  if (const std::string cause = why_ignored(*world_, command); !cause.empty()) world_->warn(cause);
  for (const auto& behaviour : behaviours_) behaviour->execute(command);
  settle();
}

void Simulation::settle() {
  for (const auto& behaviour : behaviours_) behaviour->settle();
}

void Simulation::run_actions() {
  while (const auto commands = schedule_.take_due(*world_)) {
    for (const Command& command : *commands) execute(command);
  }
}

void Simulation::follow_projectiles(double length) {
  if (regions_->empty()) return;
  frame::Frame scratch;
  for (const auto& behaviour : behaviours_) behaviour->report(scratch);
  regions_->follow(scratch.projectiles, length);
}

void Simulation::step() {
  const double length = step_length();
  first_recent_event_ = world_->events.size();
  world_->activity.begin_step();

  float behaviours_ms = 0;
  float engine_ms = 0;
  {
    const Stopwatch watch(behaviours_ms);
    for (const auto& behaviour : behaviours_) behaviour->before_step(length);
  }
  follow_projectiles(0);
  impact_finder_->before_step(*world_);
  {
    const Stopwatch watch(engine_ms);
    timing_ = world_->engine.step(length);
  }
  world_->clock.tick();
  // Not timed: a game would not do it.
  world_->activity.notice_woken();
  diagnostics_->observe(length);
  impact_finder_->after_step(*world_, length);
  histories_->note_impacts(impacts());
  regions_->follow_bodies(length);
  {
    const Stopwatch watch(behaviours_ms);
    for (const auto& behaviour : behaviours_) behaviour->after_step(length);
    settle();
    run_actions();
  }
  world_->activity.notice_woken();
  histories_->note_motion();
  follow_projectiles(length);
  timing_.behaviours = behaviours_ms;
  timing_.total = engine_ms + behaviours_ms;
  total_ms_ += timing_.total;
  worst_step_ms_ = std::max<double>(worst_step_ms_, timing_.total);
}

void Simulation::step(double length) {
  // The scene's own length is left unforced, so that it follows a later change of `step_hz`.
  const double forced = length == 1 / scene().world.step_hz ? 0 : length;
  if (forced != world_->clock.forced_length()) apply(SetStepLength{forced});
  step();
}

void Simulation::skip_contacts_until(double time) {
  diagnostics_->unseen_until = time;
}

double Simulation::step_length() const {
  return world_->clock.step_length();
}

std::int64_t Simulation::steps() const {
  return world_->clock.steps();
}

double Simulation::time() const {
  return world_->clock.time();
}

const scene::Scene& Simulation::scene() const {
  return world_->scene;
}

const std::vector<frame::Event>& Simulation::events() const {
  return world_->events;
}

const std::vector<frame::Impact>& Simulation::impacts() const {
  return impact_finder_->impacts();
}

const std::string& Simulation::first_hit_of(frame::BodyId id) const {
  return histories_->first_hit_of(id);
}

const std::vector<std::string>& Simulation::warnings() const {
  return world_->warnings;
}

frame::Frame Simulation::frame() const {
  frame::Frame frame{
      .step = steps(), .time = time(), .gravity = scene().world.gravity, .timing = timing_};
  frame.events.assign(events().begin() + static_cast<std::ptrdiff_t>(first_recent_event_),
                      events().end());
  frame.impacts = impacts();
  diagnostics_->report(frame);
  histories_->report(frame);
  regions_->report(frame);
  frame.metrics.over_budget = world_->engine.over_budget();
  for (const auto& behaviour : behaviours_) behaviour->report(frame);
  return frame;
}

std::uint64_t Simulation::hash() const {
  StateBytes state;
  for (const auto& behaviour : behaviours_) behaviour->add_state(state);
  return hash_->of(*world_, state.bytes());
}

double Simulation::mean_step_ms() const {
  return steps() > 0 ? total_ms_ / static_cast<double>(steps()) : 0;
}

}  // namespace impactlab::sim
