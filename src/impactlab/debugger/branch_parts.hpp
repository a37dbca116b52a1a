#pragma once

#include "impactlab/debugger/pieces.hpp"
#include "impactlab/frame/joint.hpp"
#include "impactlab/scene/joint.hpp"
#include "impactlab/scene/motion.hpp"

namespace impactlab::debugger {

/// A placed constraint as a scene's joint, without its names. A scene measures limits from the
/// starting pose, so they are moved by how far the joint is from its zero. `joint.a` is afterwards
/// the scene's `a`.
scene::Joint scene_joint(frame::Joint& joint, const capture::Constraint& source, double step_hz,
                         const Note& note);

struct TimedPose {
  double time = 0;
  Transform pose;
};

/// The fewest keyframes that follow a path from its first pose, turning about its origin.
std::vector<scene::Keyframe> keyframes_of(const std::vector<TimedPose>& path);

}  // namespace impactlab::debugger
