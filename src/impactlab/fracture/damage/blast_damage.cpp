#include "impactlab/fracture/damage/blast_damage.hpp"

#include <algorithm>
#include <cmath>

#include "impactlab/fracture/damage/splitting.hpp"
#include "impactlab/fracture/destruction.hpp"

namespace impactlab::fracture::detail {
namespace {

constexpr int refinements = 3;

/// An impulse i on each square metre of a sheet of thickness h sets it moving at v = i / (ρ h), and
/// a wave of that speed has the stress v sqrt(E ρ). This is that over what crushes the piece.
double spalling_ratio(const RigidPart& part, double impulse) {
  constexpr double margin = 1.3;
  const Substance& substance = part.breakable->substance;
  return impulse / part.breakable->asset->thickness *
         std::sqrt(substance.stiffness / substance.density) / (margin * part.piece_tension());
}

/// Splits what the blast will crush, and returns the exposures of the pieces that there are then.
std::vector<Exposure> refine_for_blast(RigidPart& part, const BlastWave& wave) {
  const Vec3 center = part.place().inverse()(wave.center());
  // A charge within the solid bursts the piece around it, and so reaches the neighbours.
  const auto open_chamber = [&] {
    const auto [chamber, gap] = part.finder().nearest(part.lattice, center);
    if (gap >= 0) return;
    split_pieces(part, {{chamber, center, 12}});
    const int inmost = part.finder().nearest(part.lattice, center).piece;
    for (Bond& bond : part.lattice.bonds) bond.broken |= bond.a == inmost || bond.b == inmost;
    part.structure->forget_networks();
  };
  open_chamber();
  std::vector<Exposure> exposures = wave.on_pieces(part);
  for (int round = 0; round < refinements; ++round) {
    std::vector<Cut> cuts;
    for (int piece = 0; piece < std::ssize(exposures); ++piece) {
      const Exposure& exposure = exposures[piece];
      const double ratio = spalling_ratio(part, exposure.densest);
      const bool is_coarse =
          part.lattice.cell(piece).lengths.y >
          std::max(1.2 * part.thickness_at(piece), distance(center, exposure.peak_at) / 2);
      if (ratio > 1 && (round == 0 || is_coarse))
        cuts.push_back({piece, exposure.peak_at,
                        is_coarse ? 9 : static_cast<int>(std::min(1.5 + ratio / 2, 6.0)), ratio});
    }
    if (cuts.empty()) break;
    const Vec3 strongest = std::ranges::max(cuts, {}, &Cut::urgency).point;
    const bool is_recut = cut_radially(part, strongest);
    if (!is_recut && !split_pieces(part, std::move(cuts))) break;
    exposures = wave.on_pieces(part);
    if (is_recut) break;
  }
  return exposures;
}

/// The pieces behind a crushed surface are crushed too, by the speed that reaches them. Elsewhere
/// their kicks say little: where pieces are solved as one, the outermost get the impulse of all.
void crush_hidden_pieces(Structure& structure, std::span<const std::vector<Exposure>> exposures,
                         std::span<const Wrench> kicks, std::vector<char>& crushed) {
  for (std::size_t i = 0; i < exposures.size(); ++i) {
    const RigidPart& part = *structure.members[i].part;
    const int first = structure.members[i].first_node;
    std::vector<int> exposed;
    for (int piece = 0; piece < part.piece_count(); ++piece) {
      if (exposures[i][piece].area > 0) exposed.push_back(piece);
    }
    for (int piece = 0; piece < part.piece_count() && !exposed.empty(); ++piece) {
      const auto& mass = part.lattice.cell(piece).mass;
      const double impulse =
          length(kicks[first + piece].force) * part.breakable->asset->thickness / mass.volume;
      if (exposures[i][piece].area > 0 || spalling_ratio(part, impulse) <= 1) continue;
      const auto gap = [&](int other) {
        return square(part.lattice.cell(other).mass.center - mass.center);
      };
      crushed[first + piece] = crushed[first + std::ranges::min(exposed, {}, gap)];
    }
  }
}

/// What a bond passes on before it fails: all of its compression, and the rest up to its strength.
Wrench passed_on(const Section& section, const Wrench& load, double ratio) {
  const Vec3 push = section.normal * std::min(dot(load.force, section.normal), 0.0);
  const double share = 1 / std::max(ratio, 1.0);
  Wrench passed = Wrench::at(section.center, push + (load.force - push) * share);
  passed.torque += load.torque * share;
  return passed;
}

}  // namespace

std::optional<Vec3> take_blast(Structure& structure, const BlastWave& wave) {
  std::vector<std::vector<Exposure>> exposures;
  exposures.reserve(structure.members.size());
  for (const Structure::Member& member : structure.members)
    exposures.push_back(refine_for_blast(*member.part, wave));

  const Graph& graph = structure.graph();
  std::vector<Wrench> kicks(graph.nodes.size());
  std::vector<char> crushed(graph.nodes.size());
  Exposure strongest;
  for (std::size_t i = 0; i < exposures.size(); ++i) {
    const Structure::Member& member = structure.members[i];
    for (int piece = 0; piece < std::ssize(exposures[i]); ++piece) {
      const Exposure& exposure = exposures[i][piece];
      if (exposure.area == 0) continue;
      kicks[member.first_node + piece] = exposure.impulse.placed(member.pose);
      crushed[member.first_node + piece] =
          static_cast<char>(spalling_ratio(*member.part, exposure.total / exposure.area) > 1);
      if (exposure.peak > strongest.peak)
        strongest = {.peak = exposure.peak, .peak_at = member.pose(exposure.peak_at)};
    }
  }
  if (strongest.peak == 0) return std::nullopt;

  if (!graph.links.empty()) {
    std::vector<Wrench> forces;
    std::vector<double> detail;
    for (std::size_t i = 0; i < kicks.size(); ++i) {
      forces.push_back(kicks[i] * (1 / blast_time));
      detail.push_back(std::pow(0.3 + distance(graph.nodes[i].center, strongest.peak_at), -3));
    }
    for (const Network::Carried& carried : Network(graph, blast_time, detail).solve(forces)) {
      const Graph::Link& link = graph.links[carried.link];
      const double ratio = structure.ratio_of(carried);
      if (ratio > 1) {
        link.bond->broken = true;
        structure.forget_networks();
      }
      // A body that is welded on gets its share through the weld.
      if (link.b != Graph::ground && graph.nodes[link.b].is_mount) continue;
      if (link.b == Graph::ground && !structure.is_held()) continue;
      const Wrench passed = passed_on(link.section, carried.load, ratio);
      kicks[link.a] += passed * blast_time;
      if (link.b != Graph::ground) kicks[link.b] += passed * -blast_time;
    }
    crush_hidden_pieces(structure, exposures, kicks, crushed);
    structure.open_around(crushed);
  }
  structure.kicks = std::move(kicks);
  return structure.place()(strongest.peak_at);
}

}  // namespace impactlab::fracture::detail
