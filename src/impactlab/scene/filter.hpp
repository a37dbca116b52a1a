#pragma once

#include <cstdint>
#include <optional>

namespace impactlab::scene {

struct Fields;

/// The two numbers of Bullet's collision filter. The defaults are a dynamic body's, and a ray's.
struct FilterBits {
  int group = 1;
  int mask = -1;

  /// What Bullet gives a body that is added without a filter.
  static FilterBits usual(bool dynamic) { return dynamic ? FilterBits{} : FilterBits{2, ~2}; }

  bool meets(const FilterBits& other) const {
    return (group & other.mask) != 0 && (other.group & mask) != 0;
  }
  bool operator==(const FilterBits&) const = default;
};

/// The keys `group` and `mask`. They are wide enough for 32 bits with or without a sign.
struct Filter {
  std::optional<std::int64_t> group;
  std::optional<std::int64_t> mask;

  /// States only what differs from Bullet's default.
  static Filter of(const FilterBits& bits, bool dynamic);

  FilterBits bits(bool dynamic = true) const;
  bool is_stated() const { return group || mask; }
};

void describe(Filter& filter, bool dynamic, Fields& fields);

}  // namespace impactlab::scene
