#pragma once

#include <optional>

#include "impactlab/fracture/bonds/cholesky.hpp"
#include "impactlab/fracture/bonds/lattice.hpp"

namespace impactlab::fracture::detail {

/// The pieces and bonds of lattices that are anchored to each other, in one frame.
struct Graph {
  static constexpr int ground = -1;

  struct Node {
    double mass = 0;
    Vec3 center{0};
    Mat3 inertia{0};
    double volume = 0;
    bool is_mount = false;  ///< A dynamic body that pieces are anchored to.
  };
  struct Link {
    int a = 0;
    int b = ground;
    Section section;
    double stiffness = 0;  ///< E, in Pa.
    Bond* bond = nullptr;
    int member = 0;  ///< Which lattice has the bond.
  };

  std::vector<Node> nodes;
  std::vector<Link> links;
};

/// A graph as rigid nodes on springs, which says what force each unbroken bond carries.
///
/// A bond of area A between centres d apart is a bed of springs of stiffness E A / d, with the
/// bending and torsion of its section. For the displacements u under the loads f,
///
///     (K + M / t²) u = f
///
/// With an infinite time t this is statics, and loads accelerate whatever nothing holds. With a
/// short one it is one backward Euler step of the elastic body, in which inertia keeps a load
/// local. A large graph is solved with neighbours merged into one node, within which bonds carry
/// nothing.
class Network {
 public:
  /// `detail` says for each node how much finer than the rest it should be merged; it may be empty.
  Network(const Graph& graph, double time, std::span<const double> detail = {});

  struct Carried {
    int link = 0;
    Wrench load;  ///< On the link's node `a`, with the torque about its section's centre.
  };
  /// For a load on each of the graph's nodes.
  std::vector<Carried> solve(std::span<const Wrench> loads) const;

 private:
  struct Spring {
    int link;
    int a;
    int b;
    Vec3 center;
    double linear;
    Mat3 angular;
  };

  void make_springs(const Graph& graph);
  void pin_floating_sets();
  void relieve(std::vector<Wrench>& loads) const;

  std::vector<Graph::Node> nodes_;
  std::vector<int> node_of_;
  std::vector<Spring> springs_;
  std::optional<BlockCholesky> system_;
  /// For statics: the sets of nodes that hang together.
  std::vector<Graph::Node> sets_;
  std::vector<int> set_of_;
  int grounded_set_ = 0;
};

}  // namespace impactlab::fracture::detail
