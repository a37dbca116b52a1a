#include "impactlab/debugger/moment.hpp"

#include <algorithm>
#include <utility>

namespace impactlab::debugger {

Kinetics kinetics_of(const capture::Motion& motion) {
  return {to_pose(motion.pose), to_glm(motion.velocity), to_glm(motion.angular_velocity)};
}

bool is_teleport(const Kinetics& before, const Kinetics& now, const capture::Step& step,
                 float thickness) {
  const glm::vec3 way = now.pose.position - before.pose.position;
  // Contacts push a body out of an overlap without giving it any speed.
  const float slack = thickness / 2 + 0.02F;
  if (glm::length(way) <= slack) return false;
  // Bullet may have dropped some of the steps that were due.
  constexpr std::uint32_t most_steps = 64;
  for (std::uint32_t steps = std::clamp(step.steps, 1U, most_steps); steps > 0; --steps) {
    const float span = static_cast<float>(steps) * step.step_length;
    const glm::vec3 first = before.velocity * span;
    const glm::vec3 change = now.velocity * span - first;
    const float share = glm::dot(way - first, change) / std::max(glm::dot(change, change), 1e-12F);
    const glm::vec3 nearest = first + std::clamp(share, 0.0F, 1.0F) * change;
    if (glm::distance(way, nearest) <= slack + 0.1F * glm::length(way)) return false;
  }
  return true;
}

bool Moment::advance() {
  if (next_ >= reader_.size()) return false;
  state_ = &reader_.state(next_);
  step_ = reader_.step(next_);
  earlier_time_ = reader_.step(next_ > 0 ? next_ - 1 : 0).time;
  has_changes_ = reader_.revision(next_) == next_;
  if (has_changes_) {
    match_bodies();
    match_joints();
  }
  stirring_.clear();
  for (std::size_t i = 0; i < watches_.size(); ++i) {
    Watch& watch = watches_[i];
    watch.body = &state_->bodies[i];
    if (watch.body->moving || watch.has_moved || watch.is_new || has_changes_) follow(watch);
    if (watch.has_moved || watch.is_new) stirring_.push_back(&watch);
  }
  ++next_;
  return true;
}

void Moment::match_bodies() {
  std::erase_if(watches_, [&](const Watch& watch) { return state_->find(watch.id) == nullptr; });
  watches_.resize(state_->bodies.size());
  for (std::size_t i = 0; i < watches_.size(); ++i) {
    const Id shape = state_->bodies[i].properties.shape;
    Watch& watch = watches_[i];
    watch.is_reshaped = std::exchange(watch.shape, shape) != shape || !watch.figure;
    if (watch.is_reshaped) watch.figure = figures_.of(*state_, shape);
  }
}

void Moment::match_joints() {
  std::erase_if(steering_,
                [&](const auto& entry) { return !state_->joints.contains(entry.first); });
  for (const auto& [id, joint] : state_->joints) {
    const std::array frames{joint.constraint.frame_a, joint.constraint.frame_b};
    Steering& known = steering_.try_emplace(id, Steering{frames}).first->second;
    if (!capture::detail::same_bits(std::exchange(known.frames, frames), frames))
      known.time = time();
  }
}

bool Moment::is_handle(const capture::Constraint& joint) const {
  constexpr double steering_time = 0.5;  // s
  return (joint.flags & capture::Constraint::clamped) != 0 ||
         steering_.at(joint.id).time > time() - steering_time;
}

void Moment::follow(Watch& watch) {
  const bool was_sound = std::exchange(watch.is_sound, is_sound(watch.body->motion));
  watch.is_new = std::exchange(watch.id, watch.body->id()) == no_id;
  watch.before = watch.now;
  if (watch.is_sound) watch.now = kinetics_of(watch.body->motion);
  const bool has_flown = next_ > 0 && watch.properties().has(Properties::arrived_flying);
  if (watch.is_new) {
    watch.before = watch.now;
    if (has_flown) watch.before.pose.position -= watch.now.velocity * step_.step_length;
    watch.placed_at = watch.free_since = has_flown ? earlier_time_ : time();
  }
  const float last_travel = std::exchange(
      watch.travel, glm::distance(watch.before.pose.position, watch.now.pose.position));
  watch.has_moved = watch.before.pose != watch.now.pose || was_sound != watch.is_sound ||
                    watch.before.velocity != watch.now.velocity;
  watch.teleported = false;
  watch.free_before = watch.free_since;
  if (!watch.has_moved || watch.is_new) return;

  watch.teleported = watch.is_dynamic()
                         ? is_teleport(watch.before, watch.now, step_, watch.figure->thickness)
                         : is_jump(watch.travel, last_travel);
  if (watch.teleported || !was_sound) watch.placed_at = time();
  const auto span = static_cast<float>(time() - earlier_time_);
  const glm::vec3 push =
      watch.now.velocity - watch.before.velocity - to_glm(watch.properties().gravity) * span;
  if (watch.teleported || glm::length(push) > 0.05F * (1 + glm::length(watch.before.velocity)))
    watch.free_since = time();
}

const Watch* Moment::find(Id id) const {
  const capture::Body* body = state_->find(id);
  return body != nullptr ? &watches_[body - state_->bodies.data()] : nullptr;
}

}  // namespace impactlab::debugger
