#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "impactlab/frame/frame.hpp"

class btPersistentManifold;

namespace impactlab::sim {

class World;

/// A body is embedded once it has been this deep (m) for this long (s).
inline constexpr float embedded_depth = 0.002F;
inline constexpr double embedded_time = 0.1;

/// Reads Bullet's contacts after each step. Those between still bodies are read only when the set
/// of such pairs changes.
class ContactReader {
 public:
  /// How deep a body is in others.
  struct Depth {
    float overlap = 0;
    bool in_splinter = false;  ///< It is a splinter, and too deep in another.

    bool operator==(const Depth&) const = default;
  };

  /// To be called right after a step, while Bullet's contacts name only bodies that exist.
  void read(const World& world, double step_length);

  Depth depth_of(frame::BodyId id) const;
  /// The bodies whose depth the last `read` may have changed. Some may be gone, or listed twice.
  const std::vector<frame::BodyId>& affected() const { return affected_; }

  void report(frame::Frame& frame) const;

 private:
  /// Contacts, with the depths that they give.
  struct Batch {
    std::vector<frame::Contact> contacts;
    std::vector<Depth> depths;  ///< By id.
    std::vector<frame::BodyId> overlapping;

    void add(const btPersistentManifold& manifold, float step_length);
    void clear();
  };

  void note_affected(const Batch& batch);

  Batch stirring_;
  Batch resting_;
  std::shared_ptr<const std::vector<frame::Contact>> resting_contacts_;
  std::uint64_t resting_signature_ = 0;
  std::vector<frame::BodyId> affected_;
};

}  // namespace impactlab::sim
