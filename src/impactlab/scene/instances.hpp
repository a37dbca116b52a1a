#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

/// One body that a scene starts with.
struct Instance {
  std::string name;
  glm::dvec3 position{0};
  glm::dquat orientation{1, 0, 0, 0};
  glm::dvec3 velocity{0};
  glm::dvec3 angular_velocity{0};
};

/// One joint that a scene starts with: `source`, under the names and in the place of one copy.
struct JointInstance : Joint {
  const Joint* source = nullptr;
};

/// Finds many of a scene's bodies, as `Scene::find_body` does one.
class BodyIndex {
 public:
  explicit BodyIndex(const Scene& scene);

  const Body* find(std::string_view name) const;
  /// The body of exactly this name, if it repeats: the name then stands for each copy.
  const Body* find_repeated(std::string_view name) const;

 private:
  std::unordered_map<std::string_view, const Body*> bodies_;
};

/// The body whose `repeat` places this one's copies: the one that it repeats `with`, or itself.
const Body& leader_of(const Scene& scene, const Body& body);

/// How many copies of a body there are if it is placed; 1 if it does not repeat.
std::int64_t copy_count(const Scene& scene, const Body& body);

/// The body itself, its copies `NAME/0`, `NAME/1`... if it repeats, or none if it is not placed.
std::vector<Instance> instances(const Scene& scene, const Body& body);

/// The scene's joints in order. One that names a repeated body gives `NAME/0`, `NAME/1`...
std::vector<JointInstance> joint_instances(const Scene& scene);

}  // namespace impactlab::scene
