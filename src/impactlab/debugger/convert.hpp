#pragma once

#include <string>

#include "impactlab/capture/reader.hpp"
#include "impactlab/exchange/import/bullet_file.hpp"
#include "impactlab/frame/body.hpp"

namespace impactlab::debugger {

using capture::Id;
using capture::no_id;
using capture::Properties;
using exchange::bullet_file::Transform;

inline glm::vec3 to_glm(const capture::Vector& vector) {
  return {vector[0], vector[1], vector[2]};
}

inline frame::Pose to_pose(const capture::Pose& pose) {
  const auto [x, y, z, w] = pose.orientation;
  return {to_glm(pose.position), glm::normalize(glm::quat(w, x, y, z))};
}

inline Transform to_transform(const capture::Pose& pose) {
  const auto [x, y, z, w] = pose.orientation;
  return {to_glm(pose.position), glm::normalize(glm::dquat(w, x, y, z))};
}

/// Whether its numbers are finite, and small enough to calculate with.
bool is_sound(const capture::Vector& vector);
bool is_sound(const capture::Pose& pose);
bool is_sound(const capture::Motion& motion);
bool is_sound(const capture::Contact& contact);

frame::BodyType type_of(const Properties& properties);
/// These are 0 unless it is dynamic.
float mass_of(const Properties& properties);
glm::vec3 inertia_of(const Properties& properties);
float kinetic_energy(const Properties& properties, const glm::quat& orientation,
                     const glm::vec3& velocity, const glm::vec3& spin);

/// A capture has no looks, so they show what a body is. `length` is its greatest side.
frame::Look look_of(const Properties& properties, float length);
/// The turn that puts Y up, for a world whose gravity lies along -Z; otherwise none.
glm::dquat upright_turn(const capture::World& world);

/// The game's name as a scene may have it. A body without one, or with another's, gets its number.
std::string name_of(const capture::Life& life);
std::string name_of(const capture::Reader& reader, Id body);
std::string name_of(const capture::Joint& joint);

}  // namespace impactlab::debugger
