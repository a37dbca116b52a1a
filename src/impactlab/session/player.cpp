#include "impactlab/session/player.hpp"

#include "impactlab/files/errors.hpp"

namespace impactlab::session {

Player::Player(const scene::Scene& scene, int threads, Script& script)
    : simulation(scene, threads), expectations(analysis::expectations_of(scene)) {
  apply_due(script);
  observe();
}

void Player::step(Script& script) {
  const double before = simulation.time();
  frame_.reset();
  simulation.step();
  earlier_time = before;
  apply_due(script);
  observe();
}

bool Player::apply_due(Script& script) {
  const std::size_t first = cursor;
  for (; cursor < script.size() && has_reached(script[cursor].time); ++cursor) {
    script[cursor].step = simulation.steps();
    frame_.reset();
    try {
      simulation.apply(script[cursor].command);
    } catch (const files::InputError&) {
      continue;  // A variant need not have every key of the scene that it varies.
    }
  }
  return cursor != first;
}

const FramePointer& Player::frame() {
  if (!frame_) frame_ = std::make_shared<const frame::Frame>(simulation.frame());
  return frame_;
}

void Player::observe() {
  if (earlier_time + simulation.step_length() / 2 > simulation.scene().duration) return;
  for (analysis::Expectation& expectation : expectations) expectation.observe(*frame());
}

}  // namespace impactlab::session
