#include "impactlab/render/flight.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::render {
namespace {

constexpr std::size_t most_legs = 5;
constexpr float first_chord = 0.02F;     // s
constexpr float slowest_bounce = 0.35F;  // m/s

}  // namespace

Flight::Flight(const Launch& launch, const Enclosure& enclosure)
    : drag_(launch.drag), legs_{{0, launch.position, launch.velocity, launch.terminal}} {
  // The curve is followed in chords, which grow as it straightens.
  float chord = first_chord;
  for (float age = 0; age < launch.life;) {
    const Leg& leg = legs_.back();
    if (leg.velocity == glm::vec3(0) && leg.terminal == glm::vec3(0)) return;
    const glm::vec3 from = along(leg, age);
    const auto hit = enclosure.cast(from, along(leg, age + chord));
    if (!hit) {
      age += chord;
      chord *= 1.4F;
      continue;
    }
    // Where the curve itself comes within the clearance of that face.
    const glm::vec3 point = glm::mix(from, along(leg, age + chord), hit->fraction);
    float way = 0;
    for (int halving = 0; halving < 10; ++halving) {
      chord /= 2;
      if (glm::dot(along(leg, age + way + chord) - point, hit->normal) > launch.clearance)
        way += chord;
    }
    // In a corner, the curve may meet another face first.
    if (way > 0 && enclosure.cast(from, along(leg, age + way))) {
      chord = way;
      continue;
    }
    age += way;
    legs_.push_back(deflected(launch, age, along(leg, age), hit->normal));
    chord = first_chord;
  }
}

Flight::Leg Flight::deflected(const Launch& launch, float age, const glm::vec3& point,
                              const glm::vec3& normal) const {
  const Leg rest{age, point, glm::vec3(0), glm::vec3(0)};
  if (legs_.size() == most_legs) return rest;
  const Leg& leg = legs_.back();
  const glm::vec3 velocity =
      glm::mix(leg.terminal, leg.velocity, std::exp(-drag_ * (age - leg.start)));
  const float closing = std::max(0.0F, -glm::dot(velocity, normal));
  const glm::vec3 sliding = velocity + closing * normal;
  if (launch.bounce > 0) {
    if (closing * launch.bounce < slowest_bounce && normal.y > 0.5F) return rest;
    return {age, point, 0.55F * sliding + closing * launch.bounce * normal, leg.terminal};
  }
  // A flow that meets a wall spreads along it.
  const float spreading =
      std::min(2.5F, 0.8F * glm::length(velocity) / (glm::length(sliding) + 1e-6F));
  return {age, point, sliding * spreading + 0.15F * closing * normal,
          leg.terminal - std::min(0.0F, glm::dot(leg.terminal, normal)) * normal};
}

glm::vec3 Flight::along(const Leg& leg, float age) const {
  const float time = age - leg.start;
  return leg.position + leg.terminal * time +
         (leg.velocity - leg.terminal) * (-std::expm1(-drag_ * time) / drag_);
}

glm::vec3 Flight::at(float age) const {
  const auto leg = std::find_if(legs_.rbegin(), legs_.rend() - 1,
                                [&](const Leg& other) { return other.start <= age; });
  return along(*leg, age);
}

float Flight::moving_until(float age) const {
  return legs_.back().terminal == glm::vec3(0) ? std::min(age, legs_.back().start) : age;
}

}  // namespace impactlab::render
