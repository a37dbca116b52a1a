#include "impactlab/fracture/bonds/network.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace impactlab::fracture::detail {
namespace {

/// Nodes are merged until there are no more than this, and factoring takes no more products.
constexpr int most_nodes = 600;
constexpr double most_products = 60000;

/// The matrix of the cross product with `v`.
Mat3 skew(const Vec3& v) {
  return {0, v.z, -v.y, -v.z, 0, v.x, v.y, -v.x, 0};
}

Block block_of(const Mat3& top_left, const Mat3& top_right, const Mat3& bottom_left,
               const Mat3& bottom_right) {
  Block block;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 3; ++c) {
      block[r][c] = top_left[c][r];
      block[r][c + 3] = top_right[c][r];
      block[r + 3][c] = bottom_left[c][r];
      block[r + 3][c + 3] = bottom_right[c][r];
    }
  }
  return block;
}

/// Jᵢᵀ diag(linear, angular) Jⱼ, where J = [1, -skew(arm); 0, 1] moves a node's motion to a spring.
Block coupling(const Vec3& arm_i, const Vec3& arm_j, double linear, const Mat3& angular) {
  const Mat3 left = skew(arm_i) * linear;
  const Mat3 right = skew(arm_j);
  return block_of(Mat3(linear), right * -linear, left, angular - left * right);
}

/// Merges neighbours in rounds until at most `most` groups have bonds to others. Small groups go
/// first, and those with broad bonds, so that necks stay between nodes.
DisjointSets coarsen(const Graph& graph, int most, std::span<const double> detail) {
  const std::size_t count = graph.nodes.size();
  DisjointSets groups(count);
  if (std::cmp_less_equal(count, most)) return groups;
  std::vector<double> volumes(count);
  std::vector<double> weights(count);
  for (std::size_t i = 0; i < count; ++i) {
    volumes[i] = graph.nodes[i].volume;
    weights[i] = volumes[i] * (detail.empty() ? 1 : detail[i]);
  }
  struct Border {
    int a;
    int b;
    double area;
    double cost = 0;
  };
  std::vector<Border> borders;
  for (const Graph::Link& link : graph.links) {
    if (!link.bond->broken && !link.bond->is_foot())
      borders.push_back({link.a, link.b, link.section.area});
  }
  for (;;) {
    for (Border& border : borders)
      std::tie(border.a, border.b) = std::minmax({groups.find(border.a), groups.find(border.b)});
    std::erase_if(borders, [](const Border& border) { return border.a == border.b; });
    std::ranges::stable_sort(borders, {}, [](const Border& b) { return std::pair(b.a, b.b); });
    std::vector<Border> distinct;
    std::vector<char> free(count);
    for (const Border& border : borders) {
      free[border.a] = free[border.b] = 1;
      if (!distinct.empty() && distinct.back().a == border.a && distinct.back().b == border.b) {
        distinct.back().area += border.area;
      } else {
        distinct.push_back(border);
      }
    }
    borders = std::move(distinct);
    auto surplus = std::ranges::count(free, 1) - most;
    if (surplus <= 0 || borders.empty()) return groups;

    for (Border& border : borders) {
      const double side = std::cbrt(std::min(volumes[border.a], volumes[border.b]));
      border.cost = (weights[border.a] + weights[border.b]) * side * side / border.area;
    }
    std::ranges::stable_sort(borders, {}, &Border::cost);
    for (const Border& border : std::span(borders).first(borders.size() / 3 + 1)) {
      if (free[border.a] == 0 || free[border.b] == 0) continue;
      free[border.a] = free[border.b] = 0;
      groups.join(border.a, border.b);
      volumes[border.a] += volumes[border.b];
      weights[border.a] += weights[border.b];
      if (--surplus == 0) return groups;
    }
  }
}

/// The mass of several nodes as one.
std::vector<Graph::Node> merged(std::span<const Graph::Node> nodes, std::span<const int> group_of,
                                int count) {
  std::vector<Graph::Node> groups(count);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Graph::Node& group = groups[group_of[i]];
    group.mass += nodes[i].mass;
    group.center += nodes[i].center * nodes[i].mass;
    group.is_mount = nodes[i].is_mount;
  }
  for (Graph::Node& group : groups) group.center /= group.mass;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Graph::Node& group = groups[group_of[i]];
    const Mat3 arm = skew(nodes[i].center - group.center);
    group.inertia += nodes[i].inertia - arm * arm * nodes[i].mass;
  }
  return groups;
}

}  // namespace

Network::Network(const Graph& graph, double time, std::span<const double> detail) {
  for (int most = most_nodes;; most = most * 2 / 3) {
    DisjointSets groups = coarsen(graph, most, detail);
    node_of_ = groups.labels();
    nodes_ = merged(graph.nodes, node_of_, groups.count());
    make_springs(graph);
    std::vector<std::pair<int, int>> edges;
    for (const Spring& spring : springs_) {
      if (spring.b != Graph::ground) edges.emplace_back(spring.a, spring.b);
    }
    if (system_.emplace(groups.count(), edges).cost() <= most_products || most < 20) break;
  }

  BlockCholesky& system = *system_;
  for (const Spring& spring : springs_) {
    const Vec3 arm_a = spring.center - nodes_[spring.a].center;
    system.add(spring.a, spring.a, coupling(arm_a, arm_a, spring.linear, spring.angular));
    if (spring.b == Graph::ground) continue;
    const Vec3 arm_b = spring.center - nodes_[spring.b].center;
    system.add(spring.b, spring.b, coupling(arm_b, arm_b, spring.linear, spring.angular));
    system.add(spring.a, spring.b, coupling(arm_a, arm_b, -spring.linear, -spring.angular));
  }
  if (time == infinity) pin_floating_sets();
  const double rate = 1 / (time * time);
  for (int i = 0; i < std::ssize(nodes_) && rate > 0; ++i) {
    const Graph::Node& node = nodes_[i];
    system.add(i, i, block_of(Mat3(node.mass * rate), Mat3(0), Mat3(0), node.inertia * rate));
  }
  system.factor();
}

void Network::make_springs(const Graph& graph) {
  const auto span = [](const Vec3& way, const Section& section) {
    return std::max({std::abs(dot(way, section.normal)), 0.3 * length(way), 1e-5});
  };
  springs_.clear();
  for (int index = 0; index < std::ssize(graph.links); ++index) {
    const Graph::Link& link = graph.links[index];
    const int a = node_of_[link.a];
    const int b = link.b == Graph::ground ? link.b : node_of_[link.b];
    if (link.bond->broken || a == b) continue;
    const Section& section = link.section;
    const Vec3& far_end = b == Graph::ground ? section.center : nodes_[b].center;
    const double modulus = link.stiffness / span(far_end - nodes_[a].center, section);
    const Vec3 deep = section.deep();
    const Mat3 bending = outerProduct(deep, deep) * (section.width * section.width) +
                         outerProduct(section.wide, section.wide) * (section.depth * section.depth);
    const Mat3 torsion = outerProduct(section.normal, section.normal) * section.torsion_constant();
    springs_.push_back({index, a, b, section.center, modulus * section.area,
                        (bending * (section.area / 12) + torsion / 2.0) * modulus});
  }
}

/// The relieved loads of a set are in balance, so a pin to the ground carries nothing.
void Network::pin_floating_sets() {
  const auto ground = static_cast<int>(nodes_.size());
  DisjointSets sets(nodes_.size() + 1);
  for (const Spring& spring : springs_)
    sets.join(spring.a, spring.b == Graph::ground ? ground : spring.b);
  set_of_ = sets.labels();
  grounded_set_ = set_of_[ground];
  // Over a long time a weld reports all that its mount does, inertia included.
  for (Graph::Node& node : nodes_) {
    if (!node.is_mount) continue;
    node.mass *= 1e-12;
    node.inertia *= 1e-12;
  }
  sets_ = merged(nodes_, set_of_, sets.count());
  for (int i = 0; i < ground; ++i) {
    if (sets.find(i) != i || set_of_[i] == grounded_set_) continue;
    constexpr double pin = 1e9;
    system_->add(i, i, block_of(Mat3(pin), Mat3(0), Mat3(0), Mat3(pin)));
  }
}

/// Takes off each node what accelerates it as a part of one rigid body (inertia relief).
void Network::relieve(std::vector<Wrench>& loads) const {
  std::vector<Wrench> totals(sets_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) totals[set_of_[i]] += loads[i];
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (set_of_[i] == grounded_set_) continue;
    const Graph::Node& whole = sets_[set_of_[i]];
    const Wrench& total = totals[set_of_[i]];
    const Graph::Node& node = nodes_[i];
    const Vec3 angular = inverse(whole.inertia) * total.torque_about(whole.center);
    const Vec3 linear = total.force / whole.mass + cross(angular, node.center - whole.center);
    loads[i] += Wrench::at(node.center, -linear * node.mass);
    loads[i].torque -= node.inertia * angular;
  }
}

std::vector<Network::Carried> Network::solve(std::span<const Wrench> loads) const {
  std::vector<Wrench> on_nodes(nodes_.size());
  for (std::size_t i = 0; i < node_of_.size(); ++i) on_nodes[node_of_[i]] += loads[i];
  if (!sets_.empty()) relieve(on_nodes);

  std::vector<Vector6> motions(nodes_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Vec3& force = on_nodes[i].force;
    const Vec3 torque = on_nodes[i].torque_about(nodes_[i].center);
    motions[i] = {force.x, force.y, force.z, torque.x, torque.y, torque.z};
  }
  system_->solve(motions);

  const auto motion_at = [&](int node, const Vec3& point) -> std::pair<Vec3, Vec3> {
    if (node == Graph::ground) return {Vec3(0), Vec3(0)};
    const Vector6& u = motions[node];
    const Vec3 turn(u[3], u[4], u[5]);
    return {Vec3(u[0], u[1], u[2]) + cross(turn, point - nodes_[node].center), turn};
  };
  std::vector<Carried> carried;
  carried.reserve(springs_.size());
  for (const Spring& spring : springs_) {
    const auto [shift_a, turn_a] = motion_at(spring.a, spring.center);
    const auto [shift_b, turn_b] = motion_at(spring.b, spring.center);
    carried.push_back(
        {spring.link, {(shift_b - shift_a) * spring.linear, spring.angular * (turn_b - turn_a)}});
  }
  return carried;
}

}  // namespace impactlab::fracture::detail
