#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace impactlab::scene {

/// One of the named things of a scene. The name of a copy, such as `crate/3`, stands for the body
/// that it is made from.
struct Item {
  enum Kind : std::uint8_t { body, joint, projectile, action };
  static constexpr std::array<std::string_view, 4> tables{"body", "joint", "projectile", "action"};

  Kind kind = body;
  std::string name;

  /// The name of its table.
  std::string source() const { return name.substr(0, name.find('/')); }
  /// Such as `body.crate`.
  std::string key() const { return std::string(tables.at(kind)) + "." + source(); }

  bool operator==(const Item&) const = default;
};

}  // namespace impactlab::scene
