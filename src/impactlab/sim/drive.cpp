#include "impactlab/sim/drive.hpp"

#include <cmath>

namespace impactlab::sim {
namespace {

/// The time constant with which a body follows the hand or the slider, in seconds. Their commands
/// come once a frame, and a jump in one short step would hurl whatever it touches.
constexpr double glide_time = 0.06;

}  // namespace

Drive::Drive(const scene::Body& source, const Pose& start)
    : source_(&source),
      start_(start),
      pivot_(source.pivot ? *source.pivot + (start.position - source.placement.position)
                          : start.position) {
  if (has_path() && source.motion->manual) arrive();
}

Drive::Pose Drive::pose_at(double playhead) const {
  const scene::Offset offset =
      source_->motion ? source_->motion->offset_at(playhead) : scene::Offset{};
  const glm::dquat turn = turn_ * scene::from_degrees(offset.turn);
  return {pivot_ + turn * (start_.position - pivot_) + travel_ + offset.move,
          turn * start_.orientation};
}

void Drive::advance(double length) {
  if (!grip_) {
    travel_ += source_->velocity * length;
    if (const double rate = glm::length(source_->angular_velocity); rate > 0) {
      turn_ =
          glm::normalize(glm::angleAxis(rate * length, source_->angular_velocity / rate) * turn_);
    }
  }
  if (grip_ || (has_path() && source_->motion->manual)) {
    approach(-std::expm1(-length / glide_time));
  } else if (has_path()) {
    elapsed_ += length * source_->motion->rate;
    playhead_ = source_->motion->playhead(elapsed_);
  }
}

void Drive::approach(double share) {
  if (has_path()) {
    const std::optional<double>& manual = source_->motion->manual;
    const double wanted = grip_    ? wanted_playhead_.value_or(playhead_)
                          : manual ? *manual * source_->motion->length()
                                   : playhead_;
    if (wanted == playhead_) return;
    // It arrives, rather than creeping for ever and keeping its neighbours awake.
    playhead_ = std::abs(wanted - playhead_) < 1e-5 ? wanted : glm::mix(playhead_, wanted, share);
    elapsed_ = playhead_;
    return;
  }
  if (!grip_) return;
  const Pose now = pose();
  const glm::dvec3 point = now.position + now.orientation * *grip_;
  if (glm::length(source_->angular_velocity) == 0) {
    travel_ += (target_ - point) * share;
    return;
  }
  const glm::dvec3 axis = glm::normalize(source_->angular_velocity);
  const auto across = [&](const glm::dvec3& place) {
    return glm::cross(axis, place - pivot_ - travel_);
  };
  const double angle = std::atan2(glm::dot(axis, glm::cross(across(point), across(target_))),
                                  glm::dot(across(point), across(target_)));
  turn_ = glm::normalize(glm::angleAxis(angle * share, axis) * turn_);
}

void Drive::grab(const glm::dvec3& grip) {
  const Pose now = pose();
  grip_ = grip;
  target_ = now.position + now.orientation * grip;
  wanted_playhead_.reset();
}

void Drive::drag(const glm::dvec3& target) {
  target_ = target;
  if (grip_ && has_path()) wanted_playhead_ = playhead_nearest(target);
}

double Drive::playhead_nearest(const glm::dvec3& target) const {
  constexpr int samples = 400;
  // A path that goes there and back passes each place twice: prefer the pass that it is on. In m/s.
  constexpr double reluctance = 0.01;
  const auto cost = [&](double playhead) {
    const Pose pose = pose_at(playhead);
    return glm::distance(pose.position + pose.orientation * *grip_, target) +
           reluctance * std::abs(playhead - playhead_);
  };
  double best = playhead_;
  for (int sample = 0; sample <= samples; ++sample) {
    const double playhead = source_->motion->length() * sample / samples;
    if (cost(playhead) < cost(best)) best = playhead;
  }
  return best;
}

}  // namespace impactlab::sim
