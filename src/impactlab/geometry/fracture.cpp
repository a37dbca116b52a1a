#include "impactlab/geometry/fracture.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace impactlab::geometry {
namespace {

/// How far a cut leans from square, and how far it strays from the middle as a share of the piece's
/// length. More of either gives sharper splinters, and thinner slivers.
constexpr double lean = 0.6;
constexpr double stray = 0.17;

/// At full focus, pieces at the impact have this many times less volume than distant ones.
constexpr double fineness = 40;
/// The fine zone's radius as a share of the whole body's.
constexpr double fine_zone = 0.45;

Piece measured(Polyhedron solid) {
  const MassProperties mass = mesh_mass(triangulate(solid));
  return {std::move(solid), mass};
}

/// A plane across the piece's longest direction, judged in a space that is squeezed along the
/// grain. Pieces that come out stubby there are long along the grain.
Plane choose_cut(const Piece& piece, const FracturePattern& pattern, Random& random) {
  const glm::dmat3 squeeze = glm::dmat3(1) + glm::outerProduct(pattern.grain, pattern.grain) *
                                                 (1 / pattern.elongation - 1);
  const glm::dmat3& inertia = piece.mass.inertia;
  const glm::dmat3 covariance =
      glm::dmat3((inertia[0][0] + inertia[1][1] + inertia[2][2]) / 2) - inertia;
  const PrincipalAxes spread = principal_axes(squeeze * covariance * squeeze);
  int longest = spread.moments.y > spread.moments.x ? 1 : 0;
  if (spread.moments.z > spread.moments[longest]) longest = 2;

  const glm::dvec3 across = glm::mat3_cast(spread.rotation)[longest] + lean * random.in_ball();
  const glm::dvec3 normal = glm::normalize(squeeze * across);
  // An even bar of this variance would be sqrt(12 variance) long.
  const double length = std::sqrt(12 * glm::dot(normal, covariance * normal) / piece.mass.volume);
  return {normal, glm::dot(normal, piece.mass.center) + length * random.uniform(-stray, stray)};
}

/// The square of the distance at which the impact's effect has halved.
double zone_squared(const std::vector<Piece>& pieces) {
  double farthest = 0;
  for (const Piece& piece : pieces) {
    for (const glm::dvec3& vertex : piece.solid.vertices) {
      farthest = std::max(farthest, glm::distance(vertex, pieces.front().mass.center));
    }
  }
  return fine_zone * fine_zone * farthest * farthest;
}

}  // namespace

std::vector<Piece> fracture(std::vector<Polyhedron> solids, const FracturePattern& pattern,
                            Random& random) {
  std::vector<Piece> pieces;
  pieces.reserve(std::max<std::size_t>(solids.size(), pattern.pieces));
  for (Polyhedron& solid : solids) pieces.push_back(measured(std::move(solid)));

  const double zone = zone_squared(pieces);
  std::priority_queue<std::pair<double, std::size_t>> coarsest;
  const auto enqueue = [&](std::size_t index) {
    const MassProperties& mass = pieces[index].mass;
    double weight = 1;
    if (pattern.impact) {
      const glm::dvec3 offset = mass.center - *pattern.impact;
      const double nearness = zone / (zone + glm::dot(offset, offset));
      weight += (fineness - 1) * pattern.focus * pattern.focus * nearness * nearness;
    }
    coarsest.emplace(mass.volume * weight, index);
  };
  for (std::size_t index = 0; index < pieces.size(); ++index) enqueue(index);

  while (std::cmp_less(pieces.size(), pattern.pieces) && !coarsest.empty()) {
    const std::size_t index = coarsest.top().second;
    coarsest.pop();
    auto [behind, in_front] =
        split(pieces[index].solid, choose_cut(pieces[index], pattern, random));
    if (behind.faces.empty() || in_front.faces.empty()) continue;
    pieces[index] = measured(std::move(behind));
    pieces.push_back(measured(std::move(in_front)));
    enqueue(index);
    enqueue(pieces.size() - 1);
  }
  return pieces;
}

}  // namespace impactlab::geometry
