#include "impactlab/robust/core/engine.hpp"

#include "impactlab/robust/collision/broad_phase.hpp"
#include "impactlab/robust/collision/narrow_phase.hpp"
#include "impactlab/robust/continuous/continuous.hpp"
#include "impactlab/robust/continuous/early_bounces.hpp"
#include "impactlab/robust/core/sleep.hpp"
#include "impactlab/robust/core/validate.hpp"

namespace impactlab::robust::detail {

void Engine::find_pairs() {
  state_.impacts.clear();
  sleepy_.clear();
  std::erase_if(state_.active, [&](int slot) {
    Body& body = state_.bodies[slot];
    body.is_listed = body.awake || body.changed;
    return !body.is_listed;
  });
  update_pairs(state_);
  ROBUST_ASSERT(are_pairs_valid(state_));
}

void Engine::find_contacts() {
  update_contacts(state_);
  ROBUST_ASSERT(are_bodies_valid(state_));
}

void Engine::solve() {
  // A step of no length moves nothing.
  const std::span<const int> slots(state_.active.data(),
                                   state_.step > 0 ? state_.active.size() : 0);
  islands_.build(state_, slots);
  ROBUST_ASSERT(are_islands_valid(state_, islands_.all()));
  bounce_early(state_, islands_.all());
  solver_.run(state_, islands_.all(), 0, 0);
  for (const int slot : slots) {
    Body& body = state_.bodies[slot];
    if (body.kind == Kind::kinematic && body.awake) {
      body.place(body.path.position_at(state_.step), body.path.tumble.at(state_.step));
    }
  }
}

void Engine::resolve_impacts() {
  if (state_.step > 0) detail::resolve_impacts(state_, solver_, islands_.all(), tracks_);
}

void Engine::judge_rest(double slow_time) {
  sleepy_ = find_sleepy(state_, islands_.all(), slow_time);
}

void Engine::let_sleep() {
  for (const int index : std::exchange(sleepy_, {})) put_to_sleep(state_, islands_.all()[index]);
}

void Engine::finish_step() {
  for (const int slot : state_.active) state_.bodies[slot].changed = false;
  ROBUST_ASSERT(are_bodies_valid(state_));
}

}  // namespace impactlab::robust::detail
