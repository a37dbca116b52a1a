#include "impactlab/debugger/checks/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace impactlab::debugger {

void Ledger::add(const Moment& moment, Finding finding) {
  constexpr double near_in_time = 1;  // s
  constexpr float near_in_space = 3;  // m
  constexpr std::size_t most_bodies = 200;
  constexpr std::size_t most_compared = 64;
  std::erase(finding.ids, no_id);
  Finding* into = nullptr;
  for (Finding& other : findings.all | std::views::reverse | std::views::take(most_compared)) {
    if (other.kind != finding.kind || std::abs(other.time - finding.time) > near_in_time) continue;
    // Each body that gets through is a loss of its own.
    const bool is_near = finding.kind != Fault::tunnelling &&
                         glm::distance(other.point, finding.point) < near_in_space;
    if (is_near || other.ids.front() == finding.ids.front()) into = &other;
  }
  const std::vector<Id> ids = std::exchange(finding.ids, {});
  if (into == nullptr) {
    if (++counts_.at(static_cast<std::size_t>(finding.kind)) > most_findings) {
      ++findings.unlisted;
      return;
    }
    into = &findings.all.emplace_back(std::move(finding));
  }
  for (const Id id : ids) {
    if (into->ids.size() == most_bodies || std::ranges::count(into->ids, id) > 0) continue;
    into->ids.push_back(id);
    into->bodies.push_back(moment.name(id));
  }
}

std::size_t Ledger::begin(const Spell& spell) {
  findings.spells.push_back(spell);
  return findings.spells.size() - 1;
}

std::string number_words(double number) {
  return number > 999 && number < 1e7 ? fmt::format("{:.0f}", number)
                                      : fmt::format("{:.3g}", number);
}

std::string length_words(double metres) {
  if (metres < 0.01) return fmt::format("{:.2g} mm", metres * 1000);
  return metres < 0.995 ? fmt::format("{:.2g} cm", metres * 100) : fmt::format("{:.1f} m", metres);
}

std::string mass_ratio_words(const Moment& moment, const Watch& light) {
  constexpr float worst_ratio = 10;
  const Watch* heaviest = &light;
  const auto consider = [&](Id a, Id b) {
    const Watch* other = a == light.id ? moment.find(b) : b == light.id ? moment.find(a) : nullptr;
    if (other != nullptr && mass_of(other->properties()) > mass_of(heaviest->properties()))
      heaviest = other;
  };
  const capture::State& state = moment.state();
  for (const auto& [id, joint] : state.joints) consider(joint.constraint.a, joint.constraint.b);
  for (const auto* contacts : {&state.contacts, &state.resting_contacts}) {
    for (const capture::Contact& contact : *contacts) consider(contact.a, contact.b);
  }
  const float ratio = mass_of(heaviest->properties()) * light.properties().inverse_mass;
  if (!(ratio > worst_ratio)) return {};
  return fmt::format(
      "'{}' is {:.0f} times as heavy as '{}', which is more than {} solver "
      "iterations can balance.",
      moment.name(heaviest->id), ratio, moment.name(light.id), state.world.iterations);
}

}  // namespace impactlab::debugger
