#pragma once

#include "impactlab/fracture/bonds/network.hpp"
#include "impactlab/fracture/world/rigid_part.hpp"

namespace impactlab::fracture::detail {

/// Parts that are anchored to each other, and so bear their loads together. Its frame is that of
/// its first part's asset. Nodes are numbered through the parts' pieces, and then the mounts that
/// are dynamic bodies.
class Structure {
 public:
  struct Member {
    RigidPart* part = nullptr;
    Pose pose;  ///< Its asset's frame in the structure's.
    int first_node = 0;
    std::vector<int> mount_nodes;  ///< For each mount; `Graph::ground` for those with no node.
  };

  /// Gives each of the parts the structure that it now belongs to.
  static void regroup(std::span<RigidPart* const> parts);

  /// Its frame in the world.
  Pose place() const { return members.front().part->place(); }
  bool is_held() const { return members.front().part->held(); }

  /// Its links refer to the lattices' bonds, so `forget_graph` must follow any change to those
  /// lists.
  const Graph& graph();
  void forget_graph();
  /// Must follow the breaking of a bond.
  void forget_networks();
  /// Kept until the bonds change. A short time is rounded to a power of two.
  const Network& network(double time);

  /// The link's stress over its strength.
  double ratio_of(const Network::Carried& carried);
  /// Opens every bond of the marked nodes, and says whether there were any.
  bool open_around(std::span<const char> marked);

  struct Sets {
    std::vector<int> of_node;
    int held = 0;  ///< The set that static anchors hold; it may have no nodes.
  };
  /// The nodes that unbroken bonds connect.
  Sets sets();

  /// A patch's load as loads on nodes. They lie on the pieces that touch it, shared out as a plane
  /// shares out pressure.
  struct Share {
    int piece = 0;
    Vec3 point{0};  ///< These two are in the asset's frame.
    Wrench load;
  };
  static std::vector<Share> spread(const RigidPart& part, const Patch& patch);

  std::vector<Member> members;
  /// For each node, an impulse that it has been given since the bodies last changed; or empty.
  std::vector<Wrench> kicks;

  /// A hitter that has had its collision with the thin pieces before it, and is to pass through
  /// them.
  struct Passage {
    const btCollisionObject* hitter = nullptr;
    double mass = 0;  ///< Heavier parts still stop it.
    double time = 0;
  };
  std::vector<Passage> passages;

  double pressed_for = 0;   ///< The time that the parts' `pressed` cover.
  bool is_stirred = false;  ///< Whether anything awake was at it in the last step.
  double quiet_for = 0;     ///< Since that was last so, or since it was made.
  bool is_unjudged =
      true;  ///< Its bonds, strengths or gravity have changed since statics were done.
  /// What each dynamic mount's weld has applied in `pressed_for`, by node.
  std::map<int, Wrench> weld_impulses;
  std::vector<Wrench> judged_loads;  ///< From contacts and joints, when statics were last done.

 private:
  void add_nodes();
  void add_links(int member);

  std::optional<Graph> graph_;
  std::map<double, Network> networks_;
};

/// Whether a mount is a plain body that forces can move.
bool is_dynamic_mount(const Mount& mount);
/// Whether it is a plain object that never moves.
bool is_static_mount(const Mount& mount);

}  // namespace impactlab::fracture::detail
