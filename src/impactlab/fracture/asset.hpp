#pragma once

#include <LinearMath/btVector3.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "impactlab/fracture/mesh.hpp"
#include "impactlab/fracture/substance.hpp"

class btCollisionShape;

namespace impactlab::fracture {

namespace detail {
struct AssetData;
}

inline constexpr int piece_limit = 20000;

struct AssetDefinition {
  Substance substance = concrete;
  int pieces = 200;  ///< How many it starts with, from 1 to `piece_limit`.
  /// Pieces stop splitting once a breakable has this many. By default 400 more than it starts with.
  std::optional<int> max_pieces;
  /// In metres: a piece splits only if it is over twice this long.
  double min_size = 0.03;
  std::optional<double> mass;      ///< In kg; by default from the substance's density.
  std::optional<btVector3> grain;  ///< Of splinters; by default along the longest side.
  double elongation = 6;  ///< A splinter's length over its width; other patterns have none.
  std::uint64_t seed = 0;
  double length_unit = 1;  ///< Metres per unit of the game's numbers.
};

/// Where the joints of a `bricks` pattern lie: one brick has its low corner at `origin`, and every
/// other course is shifted by half a brick.
struct Courses {
  btVector3 origin{0, 0, 0};
  btVector3 brick_size{0, 0, 0};
  int along = 0;  ///< The axis that the bricks are long on.
};

/// Where two pieces of an asset are joined.
struct AssetBond {
  int a = 0;
  int b = 0;
  double area = 0;  ///< m².
  btVector3 center{0, 0, 0};
  btVector3 normal{0, 1, 0};  ///< Out of `a`.
};

/// A solid that is cut into bonded pieces. It never changes, so copies are cheap and any number of
/// worlds and threads may share it.
class Asset {
 public:
  /// From a convex shape, a compound of them, or a closed triangle mesh shape. Margins add nothing,
  /// and where convex parts overlap, the overlap counts once. Both constructors throw
  /// std::invalid_argument with the cause if the definition or the solid cannot be used.
  Asset(const btCollisionShape& shape, const AssetDefinition& definition);
  /// From a closed mesh, which may be concave, hollow or in several parts.
  Asset(std::span<const btVector3> vertices, std::span<const std::array<int, 3>> triangles,
        const AssetDefinition& definition);

  int piece_count() const;
  double mass() const;    ///< kg.
  double volume() const;  ///< m³.
  double piece_mass(int index) const;
  btVector3 piece_center(int index) const;
  std::vector<AssetBond> bonds() const;
  /// The direction of the grain, as stated or chosen.
  btVector3 grain() const;
  /// One piece, closed on all sides, at its place in the asset's frame.
  Mesh piece_mesh(int index) const;
  /// Only for the `bricks` pattern.
  std::optional<Courses> courses() const;

  const std::shared_ptr<const detail::AssetData>& data() const { return data_; }

 private:
  std::shared_ptr<const detail::AssetData> data_;
};

}  // namespace impactlab::fracture
