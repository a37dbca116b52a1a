#include "impactlab/fracture/damage/hits.hpp"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>

#include <algorithm>
#include <cmath>

#include "impactlab/fracture/damage/follow_through.hpp"
#include "impactlab/fracture/damage/splitting.hpp"
#include "impactlab/fracture/destruction.hpp"

namespace impactlab::fracture::detail {
namespace {

constexpr double closing_share = 0.05;
/// Hits under this share of what crushes a piece are not followed through the bonds.
constexpr double slight_hit = 0.01;
constexpr double hard_hit = 3;
constexpr int hit_refinements = 3;
/// The crushed zone in wood is this many times longer than wide.
constexpr double along_grain = 2.5;

double time_of(const Hit& hit) {
  return std::clamp(closing_share * std::min(hit.size, hit.part->size()) / hit.speed,
                    shortest_hit_time, longest_hit_time);
}

/// A force on one piece, in its asset's frame.
struct Blow {
  Hit* hit = nullptr;
  Structure::Share share;
  /// All the force on the piece, over the σ h² that breaks a lump or a plate of thickness h.
  double ratio = 0;
};

std::vector<Blow> blows_of(std::span<Hit* const> hits) {
  std::vector<Blow> blows;
  std::map<std::pair<int, int>, double> forces;
  for (Hit* hit : hits) {
    const double rate =
        std::min(hit->completion / time_of(*hit), hit->strongest / length(hit->patch.load.force));
    for (Structure::Share share : Structure::spread(*hit->part, hit->patch)) {
      share.load = share.load * rate;
      forces[{hit->part->member, share.piece}] += length(share.load.force);
      blows.push_back({hit, share});
    }
  }
  for (Blow& blow : blows) {
    const RigidPart& part = *blow.hit->part;
    const double thickness = part.thickness_at(blow.share.piece);
    blow.ratio =
        forces[{part.member, blow.share.piece}] / (part.piece_tension() * thickness * thickness);
  }
  return blows;
}

/// The zone that the blows on one part crush: where the sum of (reach / distance)² is over 1.
class CrushedZone {
 public:
  CrushedZone(const RigidPart& part, std::span<const Blow> blows)
      : cutter_(part.breakable->asset->cutter) {
    const double scale = part.breakable->substance.crack_reach;
    for (const Blow& blow : blows) {
      if (blow.hit->part != &part || blow.ratio <= 1) continue;
      double reach = scale * std::sqrt(length(blow.share.load.force) / part.piece_tension());
      // A hard hit makes room for the hitter.
      if (blow.ratio > hard_hit && blow.hit->hitter != nullptr &&
          !blow.hit->hitter->isStaticOrKinematicObject())
        reach = std::clamp(0.8 * blow.hit->size, reach, 2 * reach);
      blow.hit->reach = std::max(blow.hit->reach, reach);
      centers.push_back({blow.share.point, blow.hit->patch.normal, reach,
                         part.thickness_at(blow.share.piece), blow.ratio});
    }
  }

  struct Center {
    Vec3 point;
    Vec3 normal;
    double reach;
    double thickness;
    double ratio;
  };

  double strength_at(const Vec3& point) const {
    double sum = 0;
    for (const Center& center : centers) {
      Vec3 way = point - center.point;
      // A punch goes through the thickness.
      way -= center.normal * std::clamp(dot(way, center.normal), 0.0,
                                        center.thickness * std::min(center.ratio / 8, 1.0));
      if (cutter_.pattern == Pattern::splinters)
        way -= cutter_.grain * dot(way, cutter_.grain) * (1 - 1 / along_grain);
      sum += std::pow(center.reach / std::max(length(way), 1e-6), 2);
    }
    return sum;
  }

  const Center& nearest(const Vec3& point) const {
    return *std::ranges::min_element(
        centers, {}, [&](const Center& center) { return distance(center.point, point); });
  }

  std::vector<Center> centers;

 private:
  Cutter cutter_;
};

/// Splits the pieces in and around the zone until they are small beside it.
void refine_for_hit(RigidPart& part, const CrushedZone& zone) {
  if (cut_radially(part, zone.centers.front().point)) return;
  for (int round = 0; round < hit_refinements; ++round) {
    std::vector<Cut> cuts;
    for (int piece = 0; piece < part.piece_count(); ++piece) {
      const Cell& cell = part.lattice.cell(piece);
      const CrushedZone::Center& center = zone.nearest(cell.mass.center);
      const double gap = std::max(cell.distance_to(center.point), 0.0);
      if (gap > center.reach) continue;
      const double coarseness = cell.lengths.y / std::max(0.4 * center.reach, gap);
      const bool is_hit = round == 0 && gap < 1e-2 * cell.lengths.x;
      if (is_hit || coarseness > 1.5)
        cuts.push_back({piece, center.point,
                        static_cast<int>(std::clamp(2.5 * coarseness, 3.0, 8.0)),
                        is_hit ? infinity : coarseness});
    }
    if (!split_pieces(part, std::move(cuts))) return;
  }
}

void mark_crushed(const Structure::Member& member, const CrushedZone& zone,
                  std::vector<char>& crushed) {
  RigidPart& part = *member.part;
  // An uneven rim leaves teeth in a hole.
  for (int piece = 0; piece < part.piece_count(); ++piece) {
    const double strength = zone.strength_at(part.lattice.cell(piece).mass.center);
    if (strength > 0.4 && strength > std::pow(part.breakable->random.uniform(0.65, 1.4), 2))
      crushed[member.first_node + piece] = 1;
  }
  for (const CrushedZone::Center& center : zone.centers) {
    const int piece = part.finder().nearest(part.lattice, center.point).piece;
    if (part.lattice.cell(piece).lengths.y < 4 * center.reach)
      crushed[member.first_node + piece] = 1;
  }
}

struct Stresses {
  std::vector<int> failed;  ///< Links.
  double worst = 0;
  double borne = 0;  ///< The sum over those of their strength over their stress.
};

/// A piece that is being crushed passes on less than the whole force.
Stresses stresses_under(Structure& structure, std::span<const Blow> blows, bool in_detail) {
  const Graph& graph = structure.graph();
  if (graph.links.empty()) return {};
  std::vector<Wrench> loads(graph.nodes.size());
  for (const Blow& blow : blows) {
    const Structure::Member& member = structure.members[blow.hit->part->member];
    loads[member.first_node + blow.share.piece] +=
        blow.share.load.placed(member.pose) * (1 / std::sqrt(std::max(blow.ratio, 1.0)));
  }
  const Blow& hardest = *std::ranges::max_element(
      blows, {}, [](const Blow& blow) { return square(blow.share.load.force); });
  const double time = time_of(*hardest.hit);
  std::vector<Network::Carried> carried;
  if (in_detail) {
    const Vec3 point = structure.members[hardest.hit->part->member].pose(hardest.share.point);
    std::vector<double> detail;
    detail.reserve(graph.nodes.size());
    for (const Graph::Node& node : graph.nodes)
      detail.push_back(std::pow(0.1 + distance(node.center, point), -3));
    carried = Network(graph, time, detail).solve(loads);
  } else {
    carried = structure.network(time).solve(loads);
  }
  Stresses found;
  for (const Network::Carried& each : carried) {
    const double ratio = structure.ratio_of(each);
    if (ratio > 1) found.failed.push_back(each.link);
    if (ratio > 1) found.borne += 1 / ratio;
    found.worst = std::max(found.worst, ratio);
  }
  return found;
}

/// Returns whether any bond failed.
bool damage_structure(Structure& structure, std::span<Hit* const> hits) {
  std::vector<Blow> blows = blows_of(hits);
  const double crushing = std::ranges::max(blows, {}, &Blow::ratio).ratio;
  if (crushing <= 1) {
    if (crushing < slight_hit) return false;
    // The network that is kept may be too coarse to see the worst bond, so it only rules hits out.
    if (stresses_under(structure, blows, false).worst < 0.5) return false;
  }

  std::vector<CrushedZone> zones;
  zones.reserve(structure.members.size());
  for (const Structure::Member& member : structure.members) {
    if (!zones.emplace_back(*member.part, blows).centers.empty())
      refine_for_hit(*member.part, zones.back());
  }
  for (Blow& blow : blows) {
    const RigidPart& part = *blow.hit->part;
    blow.share.piece = part.finder().nearest(part.lattice, blow.share.point).piece;
  }
  const Stresses stresses = stresses_under(structure, blows, true);
  const Graph& graph = structure.graph();
  for (const int link : stresses.failed) graph.links[link].bond->broken = true;
  if (!stresses.failed.empty()) structure.forget_networks();
  std::vector<char> crushed(graph.nodes.size());
  for (std::size_t i = 0; i < zones.size(); ++i) {
    if (!zones[i].centers.empty()) mark_crushed(structure.members[i], zones[i], crushed);
  }
  if (!structure.open_around(crushed) && stresses.failed.empty()) return false;
  // One share for all, since undoing some of the impulses alone could add energy.
  const double by_bonds =
      stresses.failed.empty() ? 1 : stresses.borne / static_cast<double>(stresses.failed.size());
  for (Hit* hit : hits) hit->borne = std::min(1 / crushing, by_bonds);
  return true;
}

}  // namespace

btVector3 hitter_arm(const RigidPart& part, const Patch& patch, const btCollisionObject& hitter) {
  const Vec3 own = patch.on_source.center();
  // A ball may have turned far since the hit, but it always touches along the normal.
  if (hitter.getCollisionShape()->getShapeType() == SPHERE_SHAPE_PROXYTYPE)
    return to_game(part.place().basis * patch.normal * length(own), part.unit());
  return hitter.getWorldTransform().getBasis() * to_game(own, part.unit());
}

std::vector<Damage> take_hits(std::span<Hit> hits) {
  std::vector<std::vector<Hit*>> groups;
  std::map<const Structure*, std::size_t> group_of;
  for (Hit& hit : hits) {
    const auto [known, is_new] = group_of.try_emplace(hit.part->structure.get(), groups.size());
    if (is_new) groups.emplace_back();
    groups[known->second].push_back(&hit);
  }
  std::erase_if(groups, [](const std::vector<Hit*>& group) {
    return !damage_structure(*group.front()->part->structure, group);
  });

  std::vector<Damage> damages;
  damages.reserve(groups.size());
  for (const std::vector<Hit*>& group : groups) {
    const Hit& hardest = **std::ranges::max_element(
        group, {}, [](const Hit* hit) { return square(hit->patch.load.force); });
    damages.push_back(
        {hardest.part->structure, hardest.part->place()(hardest.patch.region.center())});
    follow_through(*hardest.part->structure, group);
  }
  return damages;
}

}  // namespace impactlab::fracture::detail
