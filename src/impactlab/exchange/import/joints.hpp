#pragma once

#include "impactlab/exchange/import/shapes.hpp"
#include "impactlab/scene/joint.hpp"

namespace impactlab::exchange::bullet_file {

/// A body as the file has it, for the joints that refer to it.
struct Anchorage {
  std::string name;  ///< Empty for the world.
  Transform transform;
  bool is_dynamic = false;
};

/// A direction or a point, without the noise of single precision.
glm::dvec3 denoised(const glm::dvec3& vector);

/// The btTypedConstraintData that every joint's struct starts with.
Record joint_base(const Record& constraint);

/// `version` is that of the file.
bool is_enabled(const Record& base, int version);

/// The joint between Bullet's bodies A and B, without a name. A scene measures limits from the
/// starting pose, so they are moved by how far the joint was from its zero when it was saved.
std::optional<scene::Joint> read_joint(const Record& constraint, const Anchorage& a,
                                       const Anchorage& b, int version, const Note& note);

}  // namespace impactlab::exchange::bullet_file
