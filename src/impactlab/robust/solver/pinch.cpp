#include "impactlab/robust/solver/pinch.hpp"

namespace impactlab::robust::detail {

void Pinch::note(const State& state, int obstacle, const BodyState& now, const Vec3& point,
                 const Vec3& normal, double depth) {
  const Body& body = state.bodies[obstacle];
  const double slop = state.settings.slop;
  const bool drives = body.kind == Kind::kinematic && state.fixes.kinematic_contact &&
                      (body.awake || depth > 2 * slop);
  pushes_.push_back({obstacle, normal, drives});
  if (!drives) return;
  speed_ = std::max(speed_, length(now.velocity.at(point - now.pose.origin)));
  // Far inside a kinematic body, a body is pinched wherever the wall now is.
  is_deep_ = is_deep_ || depth > 6 * slop;
}

bool Pinch::is_pinching() const {
  constexpr double opposing_cosine = -0.2;
  return is_deep_ || std::ranges::any_of(pushes_, [&](const Push& push) {
           return push.drives && std::ranges::any_of(pushes_, [&](const Push& other) {
                    return other.obstacle != push.obstacle &&
                           dot(other.normal, push.normal) < opposing_cosine;
                  });
         });
}

double Pinch::greatest_impulse(const State& state, double mass, double duration) const {
  constexpr double gravities = 10;
  return mass * (speed_ + gravities * std::max(state.gravity, 1.0) * duration);
}

void Pinch::limit_escape(Twist& velocity, const Body& body, double before) const {
  const bool is_wedged = before < speed_ + 3 * escape_speed;
  limit_speed(velocity, body, is_wedged ? speed_ + escape_speed : before);
}

void limit_speed(Twist& velocity, const Body& body, double speed) {
  if (!body.joints.empty()) return;
  const double fastest =
      std::max(length(velocity.linear), length(velocity.angular) * body.collider->half_thickness);
  if (fastest > speed) velocity = velocity * (speed / fastest);
}

}  // namespace impactlab::robust::detail
