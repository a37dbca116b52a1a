#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace impactlab::scene {

struct Scene;

/// One of the things of a scene that an editor picks. The name of a copy, such as `crate/3`, stands
/// for the body that it is made from. A body's pivot and a projectile's target bear their owner's
/// name.
struct Item {
  enum Kind : std::uint8_t { body, joint, projectile, action, pivot, target };
  static constexpr std::array<std::string_view, 6> kinds{"body",   "joint", "projectile",
                                                         "action", "pivot", "target"};

  Kind kind = body;
  std::string name;

  /// The name of its table: `crate` for `crate/3`, and `level/door` for `level/door/3`.
  std::string source() const;
  /// What its table describes.
  Item owner() const {
    return {kind == pivot ? body : kind == target ? projectile : kind, source()};
  }
  /// Of its table, such as `body.crate`.
  std::string key() const { return std::string(kinds.at(owner().kind)) + "." + source(); }

  bool operator==(const Item&) const = default;
};

using Items = std::vector<Item>;

/// All that a scene has.
Items items_of(const Scene& scene);

/// Those of them that the scene has, each once, with copies named after their sources.
Items sources_in(const Scene& scene, const Items& items);

}  // namespace impactlab::scene
