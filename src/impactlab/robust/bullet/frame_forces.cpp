#include "impactlab/robust/bullet/frame_forces.hpp"

namespace impactlab::robust::detail {

void FrameForces::begin_frame(double length) {
  frame_length_ = std::max(length, 0.0);
  has_gravity_ = has_stepped_ = false;
}

/// Until the next step, `short_frames` holds impulses.
void FrameForces::remember_short_frame() {
  const btScalar length = to_bullet(frame_length_);
  short_time += frame_length_;
  for (int slot = 0; slot < links_.size(); ++slot) {
    Link& link = links_[slot];
    if (link.body == nullptr || (link.is_resting && link.inverse_mass == 0)) continue;
    const GameTwist force = force_on(*link.body);
    if (force.is_zero()) continue;
    link.body->clearForces();
    if (link.body->isStaticOrKinematicObject()) continue;
    link.short_frames.linear += force.linear * length;
    link.short_frames.angular += force.angular * length;
    link.is_resting = false;
  }
}

void FrameForces::blend_short_frames() {
  const btScalar earlier = to_bullet(short_time);
  const btScalar all = to_bullet(std::exchange(short_time, 0) + frame_length_);
  for (int slot = 0; slot < links_.size(); ++slot) {
    Link& link = links_[slot];
    if (link.body == nullptr || (link.is_resting && link.inverse_mass == 0)) continue;
    const GameTwist force = force_on(*link.body);
    link.short_frames = {(link.short_frames.linear - force.linear * earlier) / all,
                         (link.short_frames.angular - force.angular * earlier) / all};
  }
}

void FrameForces::apply_gravity() {
  if (short_time > 0 && !has_stepped_) blend_short_frames();
  has_gravity_ = true;
  for (const int slot : state_.active) {
    Link& link = links_[slot];
    link.has_weight = link.body != nullptr && link.body->isActive();
    if (link.has_weight) link.body->applyGravity();
  }
}

void FrameForces::begin_step() {
  if (std::exchange(has_stepped_, true) || has_gravity_) return;
  if (short_time > 0) blend_short_frames();
  for (const int slot : state_.active) links_[slot].has_weight = true;
}

void FrameForces::clear() {
  if (!has_stepped_) return remember_short_frame();
  for (const int slot : state_.active) {
    Link& link = links_[slot];
    if (link.body != nullptr) link.body->clearForces();
    link.short_frames = {};
  }
}

}  // namespace impactlab::robust::detail
