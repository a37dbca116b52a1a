#include "impactlab/fracture/damage/structure.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace impactlab::fracture::detail {
namespace {

/// A piece this near a contact's plane bears on it, in metres.
constexpr double bearing_gap = 2e-3;
constexpr std::size_t most_networks = 4;

}  // namespace

bool is_dynamic_mount(const Mount& mount) {
  return mount.part == nullptr && !mount.object->isStaticOrKinematicObject();
}

bool is_static_mount(const Mount& mount) {
  return mount.part == nullptr && mount.object->isStaticObject() &&
         !mount.object->isKinematicObject();
}

void Structure::regroup(std::span<RigidPart* const> parts) {
  // Each neighbour, with its asset's frame as seen from this one's.
  std::unordered_map<const RigidPart*, std::vector<std::pair<RigidPart*, Pose>>> neighbours;
  for (RigidPart* part : parts) {
    part->structure.reset();
    part->pressed.clear();
    for (const Mount& mount : part->lattice.mounts) {
      if (mount.part == nullptr) continue;
      neighbours[part].emplace_back(mount.part, mount.place.inverse());
      neighbours[mount.part].emplace_back(part, mount.place);
    }
  }
  for (RigidPart* first : parts) {
    if (first->structure) continue;
    const auto structure = std::make_shared<Structure>();
    std::vector<Member>& members = structure->members;
    const auto join = [&](RigidPart* part, const Pose& pose) {
      part->structure = structure;
      part->member = static_cast<int>(members.size());
      members.push_back({part, pose});
    };
    join(first, {});
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (const auto& [part, pose] : neighbours[members[i].part]) {
        if (!part->structure) join(part, members[i].pose * pose);
      }
    }
  }
}

const Graph& Structure::graph() {
  if (graph_) return *graph_;
  graph_.emplace();
  add_nodes();
  for (int member = 0; member < std::ssize(members); ++member) add_links(member);
  return *graph_;
}

void Structure::add_nodes() {
  std::vector<Graph::Node>& nodes = graph_->nodes;
  for (Member& member : members) {
    member.first_node = static_cast<int>(nodes.size());
    const double density = member.part->breakable->substance.density;
    const Mat3& turn = member.pose.basis;
    for (const Piece& piece : member.part->lattice.pieces) {
      const MassProperties& solid = piece.cell->mass;
      nodes.push_back({solid.volume * density, member.pose(solid.center),
                       turn * solid.inertia * transpose(turn) * density, solid.volume});
    }
  }
  for (Member& member : members) {
    const double unit = member.part->unit();
    member.mount_nodes.clear();
    for (const Mount& mount : member.part->lattice.mounts) {
      member.mount_nodes.push_back(is_dynamic_mount(mount) ? static_cast<int>(nodes.size())
                                                           : Graph::ground);
      if (!is_dynamic_mount(mount)) continue;
      const btRigidBody& body = *btRigidBody::upcast(mount.object);
      const Pose pose = member.pose * mount.place.inverse();
      const Vec3 moments = max(to_si(body.getLocalInertia(), unit * unit), 1e-9);
      const Mat3 scaled(pose.basis[0] * moments.x, pose.basis[1] * moments.y,
                        pose.basis[2] * moments.z);
      nodes.push_back(
          {1 / double{body.getInvMass()}, pose.origin, scaled * transpose(pose.basis), 1, true});
    }
  }
}

void Structure::add_links(int member) {
  const auto& [part, pose, first_node, mount_nodes] = members[member];
  for (Bond& bond : part->lattice.bonds) {
    if (bond.broken) continue;
    int other = bond.is_foot() ? mount_nodes[bond.mount()] : first_node + bond.b;
    if (bond.is_foot() && part->lattice.mounts[bond.mount()].part != nullptr) {
      const Mount& mount = part->lattice.mounts[bond.mount()];
      const Vec3 beneath = mount.place(bond.section.center + bond.section.normal * anchor_gap);
      other = members[mount.part->member].first_node +
              mount.part->finder().nearest(mount.part->lattice, beneath).piece;
    }
    graph_->links.push_back({first_node + bond.a, other, bond.section.placed(pose),
                             part->breakable->substance.stiffness, &bond, member});
  }
}

void Structure::forget_graph() {
  graph_.reset();
  judged_loads.clear();
  weld_impulses.clear();
  forget_networks();
}

void Structure::forget_networks() {
  networks_.clear();
  is_unjudged = true;
}

const Network& Structure::network(double time) {
  const double rounded = time == infinity ? time : std::exp2(std::round(std::log2(time)));
  if (!networks_.contains(rounded) && networks_.size() >= most_networks)
    networks_.erase(networks_.begin());
  return networks_.try_emplace(rounded, graph(), rounded).first->second;
}

double Structure::ratio_of(const Network::Carried& carried) {
  const Graph::Link& link = graph().links[carried.link];
  const Member& member = members[link.member];
  const Breakable& breakable = *member.part->breakable;
  return stress_ratio(link.section, carried.load, breakable.substance,
                      member.pose.basis * breakable.asset->cutter.grain);
}

bool Structure::open_around(std::span<const char> marked) {
  bool opened = false;
  for (const Graph::Link& link : graph().links) {
    if (marked[link.a] != 0 || (link.b != Graph::ground && marked[link.b] != 0))
      opened = link.bond->broken = true;
  }
  if (opened) forget_networks();
  return opened;
}

Structure::Sets Structure::sets() {
  const auto ground = static_cast<int>(graph().nodes.size());
  DisjointSets joined(ground + 1);
  for (const Graph::Link& link : graph().links) {
    if (link.bond->broken) continue;
    if (link.b != Graph::ground) {
      joined.join(link.a, link.b);
    } else if (is_static_mount(members[link.member].part->lattice.mounts[link.bond->mount()])) {
      joined.join(link.a, ground);
    }
  }
  Sets found{joined.labels()};
  found.held = found.of_node.back();
  return found;
}

// The pieces take the load as a rigid plate on equal springs would give it to them: each gets
// w (a + b x r), for its area w at r from their centre, and a torque for its own size.
std::vector<Structure::Share> Structure::spread(const RigidPart& part, const Patch& patch) {
  const Lattice& lattice = part.lattice;
  const Vec3 middle = patch.region.center();
  std::vector<Share> shares;
  std::vector<double> areas;
  if (length(patch.region.size()) > 10 * bearing_gap && patch.normal != Vec3(0)) {
    for (const int piece : part.finder().within(lattice, patch.region, bearing_gap)) {
      const Cell& cell = lattice.cell(piece);
      if (std::abs(cell.support(-patch.normal) + dot(middle, patch.normal)) > 2 * bearing_gap)
        continue;
      const Vec3& center = cell.mass.center;
      const Vec3 point = center + patch.normal * dot(middle - center, patch.normal);
      shares.push_back({piece, clamp(point, patch.region.low, patch.region.high)});
      areas.push_back(std::pow(cell.mass.volume, 2.0 / 3));
    }
  }
  if (shares.size() < 2)
    return {{part.finder().nearest(lattice, middle).piece, middle, patch.load}};

  double area = 0;
  Vec3 center(0);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    area += areas[i];
    center += shares[i].point * areas[i];
  }
  center /= area;
  Mat3 moments(0);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Vec3 arm = shares[i].point - center;
    moments += (Mat3(square(arm) + areas[i] / 12) - outerProduct(arm, arm)) * areas[i];
  }
  const Vec3 turn = inverse(moments) * patch.load.torque_about(center);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    Share& share = shares[i];
    share.load = Wrench::at(
        share.point, (patch.load.force / area + cross(turn, share.point - center)) * areas[i]);
    share.load.torque += turn * (areas[i] * areas[i] / 12);
  }
  return shares;
}

}  // namespace impactlab::fracture::detail
