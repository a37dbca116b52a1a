#pragma once

#include <map>
#include <unordered_map>

#include "impactlab/capture/encoding.hpp"

class btCollisionShape;

namespace impactlab::capture::detail {

/// What is quick to read of a shape, and differs once it is resized or another takes its address.
struct Fingerprint {
  Vector low{};
  Vector high{};
  float margin = 0;
  std::int32_t type = -1;
  std::uint32_t parts = 0;
};

Fingerprint fingerprint(const btCollisionShape& shape);

/// Numbers the shapes, and records each once. Shapes that are alike share a number.
class ShapeTable {
 public:
  explicit ShapeTable(float unit) : unit_(unit) {}

  Id id_of(const btCollisionShape& source, Encoder& changes, int depth = 0);
  /// The next `id_of` looks at all of it again, and at whatever holds it.
  void distrust(const btCollisionShape& shape);

  /// Whether so many have come since the last `keep_only` that another is due.
  bool is_crowded() const { return entries_.size() + known_.size() > crowd_; }
  void keep_only(std::vector<Id> used, Encoder& changes);

 private:
  struct Known {
    Fingerprint print;
    Id id = 0;
  };
  using Digest = std::array<std::uint32_t, 3>;
  struct Entry {
    Digest digest{};
    std::vector<Id> children;
  };

  Shape describe(const btCollisionShape& source, Encoder& changes, int depth);

  static constexpr std::size_t least_crowd = 8192;
  float unit_;
  std::unordered_map<const btCollisionShape*, Known> known_;
  std::map<Digest, Id> by_content_;
  std::map<Id, Entry> entries_;
  Id next_ = 0;
  std::size_t crowd_ = least_crowd;
};

}  // namespace impactlab::capture::detail
