#include "impactlab/debugger/convert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/exchange/import/legal.hpp"

namespace impactlab::debugger {
namespace {

bool is_moderate(float number) {
  return std::abs(number) < 1e12F;
}

float reciprocal(float number) {
  return number > 1e-12F && is_moderate(number) ? 1 / number : 0;
}

}  // namespace

bool is_sound(const capture::Vector& vector) {
  return is_moderate(vector[0]) && is_moderate(vector[1]) && is_moderate(vector[2]);
}

bool is_sound(const capture::Pose& pose) {
  const auto [x, y, z, w] = pose.orientation;
  return is_sound(pose.position) && is_sound(capture::Vector{x, y, z}) && is_moderate(w);
}

bool is_sound(const capture::Motion& motion) {
  return is_sound(motion.pose) && is_sound(motion.velocity) && is_sound(motion.angular_velocity);
}

bool is_sound(const capture::Contact& contact) {
  return is_sound(contact.point) && is_moderate(contact.distance) && is_moderate(contact.impulse);
}

frame::BodyType type_of(const Properties& properties) {
  if (properties.has(Properties::dynamic)) return frame::BodyType::dynamic;
  return properties.has(Properties::kinematic) ? frame::BodyType::kinematic
                                               : frame::BodyType::fixed;
}

float mass_of(const Properties& properties) {
  return reciprocal(properties.inverse_mass);
}

glm::vec3 inertia_of(const Properties& properties) {
  const auto [x, y, z] = properties.inverse_inertia;
  return {reciprocal(x), reciprocal(y), reciprocal(z)};
}

float kinetic_energy(const Properties& properties, const glm::quat& orientation,
                     const glm::vec3& velocity, const glm::vec3& spin) {
  const glm::vec3 local = glm::conjugate(orientation) * spin;
  return (mass_of(properties) * glm::dot(velocity, velocity) +
          glm::dot(local, inertia_of(properties) * local)) /
         2;
}

frame::Look look_of(const Properties& properties, float length) {
  constexpr float ground_length = 40;  // m
  using frame::Material;
  if (properties.has(Properties::trigger)) return {Material::glass, glm::vec3(0.55F, 0.9F, 0.6F)};
  if (properties.has(Properties::kinematic)) return {Material::metal};
  if (!properties.has(Properties::dynamic))
    return {length > ground_length ? Material::grid : Material::concrete};
  // Each hue lies far from the last few.
  const float hue = 2.4F * static_cast<float>(properties.id % 1000);
  const glm::vec3 color = 0.56F + 0.33F * glm::cos(hue + glm::vec3(0, 4.2F, 2.1F));
  return {Material::plastic, glm::round(color * 64.0F) / 64.0F};
}

glm::dquat upright_turn(const capture::World& world) {
  const auto [x, y, z] = world.gravity;
  if (!(-z > std::abs(x) && -z > std::abs(y))) return {1, 0, 0, 0};
  return {glm::dvec3(0, 0, 1), glm::dvec3(0, 1, 0)};
}

std::string name_of(const capture::Life& life) {
  const std::string legal = exchange::bullet_file::legal_name(life.name);
  if (legal.empty()) return fmt::format("body_{}", life.id);
  return life.namesake ? fmt::format("{}_{}", legal, life.id) : legal;
}

std::string name_of(const capture::Reader& reader, Id body) {
  const capture::Life* life = reader.life(body);
  return life != nullptr ? name_of(*life) : "the world";
}

std::string name_of(const capture::Joint& joint) {
  const std::string legal = exchange::bullet_file::legal_name(joint.name);
  return legal.empty() ? fmt::format("joint_{}", joint.constraint.id) : legal;
}

}  // namespace impactlab::debugger
