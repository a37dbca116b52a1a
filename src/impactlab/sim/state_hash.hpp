#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace impactlab::sim {

class World;

/// The hash of a record for each entity, in order of id. Asked at every step, it reads only the
/// entities that stir, and hashes only from the first record that has changed.
class StateHash {
 public:
  StateHash();

  /// `more` is hashed after the records.
  std::uint64_t of(const World& world, std::string_view more);

 private:
  using Hasher = std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)>;
  static Hasher new_hasher();

  /// Returns where the first change is.
  std::size_t update_records(const World& world);

  std::string records_;
  Hasher head_;  ///< Has taken in the first `head_size_` bytes.
  std::size_t head_size_ = 0;
  Hasher whole_;
  std::int64_t updated_at_ = 0;
  std::int64_t removals_ = -1;
};

}  // namespace impactlab::sim
