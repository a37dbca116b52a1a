#include "demos/trial.hpp"

#include <btBulletDynamicsCommon.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>
#include <vector>

namespace impactlab::demos {
namespace {

constexpr int frame_rate = 60;

std::vector<btRigidBody*> dynamic_bodies(const btDiscreteDynamicsWorld& world) {
  std::vector<btRigidBody*> bodies;
  for (int i = 0; i < world.getNumCollisionObjects(); ++i) {
    btRigidBody* body = btRigidBody::upcast(world.getCollisionObjectArray()[i]);
    if (body != nullptr && body->getInvMass() > 0) bodies.push_back(body);
  }
  return bodies;
}

/// The height of the lowest point of everything that is not dynamic.
btScalar bottom_of(const btDiscreteDynamicsWorld& world, const btVector3& up) {
  btScalar bottom = BT_LARGE_FLOAT;
  for (int i = 0; i < world.getNumCollisionObjects(); ++i) {
    const btCollisionObject& object = *world.getCollisionObjectArray()[i];
    if (!object.isStaticOrKinematicObject()) continue;
    btVector3 low;
    btVector3 high;
    object.getCollisionShape()->getAabb(object.getWorldTransform(), low, high);
    bottom = std::min(bottom, low.dot(up));
  }
  return bottom == BT_LARGE_FLOAT ? -bottom : bottom;
}

/// Zero for joints whose anchors may part.
double gap_of(const btTypedConstraint& joint) {
  const auto between = [&](const btVector3& on_a, const btVector3& on_b) {
    return (joint.getRigidBodyA().getWorldTransform() * on_a)
        .distance(joint.getRigidBodyB().getWorldTransform() * on_b);
  };
  if (const auto* ball = dynamic_cast<const btPoint2PointConstraint*>(&joint)) {
    return between(ball->getPivotInA(), ball->getPivotInB());
  }
  if (const auto* hinge = dynamic_cast<const btHingeConstraint*>(&joint)) {
    return between(hinge->getAFrame().getOrigin(), hinge->getBFrame().getOrigin());
  }
  if (const auto* cone = dynamic_cast<const btConeTwistConstraint*>(&joint)) {
    return between(cone->getAFrame().getOrigin(), cone->getBFrame().getOrigin());
  }
  if (const auto* weld = dynamic_cast<const btFixedConstraint*>(&joint)) {
    return between(weld->getFrameOffsetA().getOrigin(), weld->getFrameOffsetB().getOrigin());
  }
  return 0;
}

double milliseconds(int threads) {
  timespec time{};
  clock_gettime(threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

void push_lowest(const btDiscreteDynamicsWorld& world, float speed) {
  const std::vector<btRigidBody*> bodies = dynamic_bodies(world);
  for (btRigidBody* body : bodies) body->activate();
  const auto height = [](const btRigidBody* body) { return body->getCenterOfMassPosition().y(); };
  std::ranges::min(bodies, {}, height)->setLinearVelocity({speed, 0, 0});
}

Outcome watch(const Running& running, const Example& example, int threads) {
  const btDiscreteDynamicsWorld& world = running.world;
  const btVector3 up =
      world.getGravity().fuzzyZero() ? btVector3(0, 1, 0) : -world.getGravity().normalized();
  const btScalar bottom = bottom_of(world, up);
  Outcome outcome;
  std::map<const btRigidBody*, btVector3> starts;
  // Pieces that come later count from the middle of all, and not from wherever they broke off.
  btVector3 middle(0, 0, 0);
  for (const btRigidBody* body : dynamic_bodies(world))
    middle += starts[body] = body->getCenterOfMassPosition();
  middle /= static_cast<btScalar>(std::max<std::size_t>(starts.size(), 1));

  int samples = 0;
  for (int frame = 0; frame < example.frames; ++frame) {
    if (frame == frame_rate && example.push != 0) push_lowest(world, example.push);
    outcome.step_ms -= milliseconds(threads) / example.frames;
    running.step(1.0F / frame_rate);
    outcome.step_ms += milliseconds(threads) / example.frames;

    const bool is_late = frame >= example.frames / 2;
    outcome.bodies = outcome.escaped = outcome.joints = 0;
    for (const btRigidBody* body : dynamic_bodies(world)) {
      const btVector3& place = body->getCenterOfMassPosition();
      const btVector3& start = starts.try_emplace(body, middle).first->second;
      const double speed = body->getLinearVelocity().length();
      outcome.is_finite &=
          std::isfinite(speed + body->getAngularVelocity().length() + place.length());
      ++outcome.bodies;
      if (place.dot(up) < bottom && body->getLinearVelocity().dot(up) < -1 &&
          body->getNumConstraintRefs() == 0) {
        ++outcome.escaped;
        continue;
      }
      outcome.top_speed = std::max(outcome.top_speed, speed);
      if (!is_late) continue;
      ++samples;
      outcome.speed += speed * speed;
      outcome.height += place.dot(up);
      outcome.travel += place.distance(start);
    }
    for (int i = 0; i < world.getNumConstraints() && is_late; ++i) {
      const btTypedConstraint& joint = *world.getConstraint(i);
      if (!joint.isEnabled()) continue;
      ++outcome.joints;
      outcome.widest_joint = std::max(outcome.widest_joint, gap_of(joint));
    }
  }
  samples = std::max(samples, 1);
  outcome.speed = std::sqrt(outcome.speed / samples);
  outcome.height /= samples;
  outcome.travel /= samples;
  return outcome;
}

}  // namespace

std::optional<Outcome> try_example(const Example& example, Profile profile, int threads) {
  int ends[2];
  if (pipe(ends) != 0) return std::nullopt;
  std::fflush(stdout);
  Outcome outcome;
  const pid_t child = fork();
  if (child == 0) {
    // Examples chatter.
    if (std::freopen("/dev/null", "w", stdout) == nullptr) _exit(1);
    try {
      const Running running = start(example.name, profile, threads);
      outcome = watch(running, example, threads);
      running.finish();
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}: {}\n", example.name, error.what());
      _exit(1);
    }
    _exit(write(ends[1], &outcome, sizeof outcome) < 0 ? 1 : 0);
  }
  close(ends[1]);
  const bool is_whole = read(ends[0], &outcome, sizeof outcome) == sizeof outcome;
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return is_whole ? std::optional(outcome) : std::nullopt;
}

}  // namespace impactlab::demos
