#include "impactlab/fracture/damage/statics.hpp"

#include <algorithm>
#include <utility>

#include "impactlab/fracture/destruction.hpp"

namespace impactlab::fracture::detail {
namespace {

/// A crack runs from the worst bond, so each round opens only those near the worst. The last opens
/// all that are overstressed.
constexpr int crack_rounds = 8;
constexpr double near_worst = 0.7;
/// Loads that differ by less than this share are not judged again.
constexpr double same_load = 0.02;

std::vector<Wrench> take_pressed_loads(Structure& structure) {
  std::vector<Wrench> loads(structure.graph().nodes.size());
  const double time = std::exchange(structure.pressed_for, 0);
  for (const Structure::Member& member : structure.members) {
    for (const Patch& patch : std::exchange(member.part->pressed, {})) {
      for (const Structure::Share& share : Structure::spread(*member.part, patch))
        loads[member.first_node + share.piece] += share.load.placed(member.pose) * (1 / time);
    }
  }
  for (const auto& [node, impulse] : std::exchange(structure.weld_impulses, {}))
    loads[node] += impulse * (1 / time);
  return loads;
}

bool are_alike(std::span<const Wrench> first, std::span<const Wrench> second) {
  if (first.size() != second.size()) return false;
  double size = 0;
  double change = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    size += length(first[i].force) + length(first[i].torque);
    change +=
        distance(first[i].force, second[i].force) + distance(first[i].torque, second[i].torque);
  }
  return change <= same_load * size;
}

void add_weight_and_spin(Structure& structure, const Vec3& gravity, std::vector<Wrench>& loads) {
  const RigidPart& first = *structure.members.front().part;
  const Mat3 basis = structure.place().basis;
  const Vec3 down = gravity * basis;
  const Vec3 spin = to_si(first.body()->getAngularVelocity()) * basis;
  const std::vector<Graph::Node>& nodes = structure.graph().nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_mount) continue;
    const Vec3 outwards = -cross(spin, cross(spin, nodes[i].center - first.center()));
    loads[i] += Wrench::at(nodes[i].center, (down + outwards) * nodes[i].mass);
  }
}

/// Whether more than crumbs have come off, or all of it has lost its hold.
bool has_parted(Structure& structure) {
  const Structure::Sets sets = structure.sets();
  std::vector<double> masses(sets.of_node.size());
  double total = 0;
  const std::vector<Graph::Node>& nodes = structure.graph().nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    masses[sets.of_node[i]] += nodes[i].mass;
    total += nodes[i].mass;
  }
  return (structure.is_held() ? masses[sets.held] : std::ranges::max(masses)) < 0.97 * total;
}

}  // namespace

std::optional<Vec3> judge_lasting_loads(Structure& structure, const Vec3& gravity) {
  std::vector<Wrench> loads = structure.judged_loads;
  if (structure.pressed_for >= load_time * (1 - 1e-6)) {
    loads = take_pressed_loads(structure);
    if (structure.is_held() && !structure.is_unjudged && are_alike(loads, structure.judged_loads))
      return std::nullopt;
    structure.judged_loads = loads;
  }
  loads.resize(structure.graph().nodes.size());
  add_weight_and_spin(structure, gravity, loads);

  const std::vector<Graph::Link>& links = structure.graph().links;
  std::optional<Vec3> first_crack;
  for (const Structure::Member& member : structure.members) ++member.part->revision;
  for (int round = 1; round <= crack_rounds; ++round) {
    for (const Graph::Link& link : links) link.bond->ratio = 0;
    const Graph::Link* worst = &links.front();
    for (const Network::Carried& carried : structure.network(infinity).solve(loads)) {
      const Graph::Link& link = links[carried.link];
      link.bond->ratio = static_cast<float>(std::min(structure.ratio_of(carried), 1e30));
      if (link.bond->ratio > worst->bond->ratio) worst = &link;
    }
    structure.is_unjudged = false;
    if (!(worst->bond->ratio > 1)) break;
    if (!first_crack) first_crack = structure.place()(worst->section.center);
    const double limit = round < crack_rounds ? std::max(1.0, near_worst * worst->bond->ratio) : 1;
    for (const Graph::Link& link : links) link.bond->broken |= link.bond->ratio > limit;
    structure.forget_networks();
    if (has_parted(structure)) break;
  }
  return first_crack;
}

}  // namespace impactlab::fracture::detail
