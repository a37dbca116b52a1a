#pragma once

#include <map>
#include <memory>

#include "impactlab/capture/encoding.hpp"

namespace impactlab::capture {

struct Body {
  Properties properties;
  Motion motion;
  bool moving = true;  ///< Whether each step brings its motion.
  std::string name;
  std::vector<Id> ignored;  ///< The bodies that it was told not to collide with.

  Id id() const { return properties.id; }
};

struct Joint {
  Constraint constraint;
  std::string name;
};

/// The game's world at one step. A step is stored in two parts: its *changes* last until others
/// replace them, and its *motion* holds for that step alone. So any step can be had from the
/// changes up to it, which are small, and its own motion.
struct State {
  World world;
  std::map<Id, std::shared_ptr<const Shape>> shapes;
  std::vector<Body> bodies;  ///< In order of id.
  std::map<Id, Joint> joints;
  std::vector<Contact> resting_contacts;  ///< Between bodies that are not moving.

  std::vector<Motion> motions;  ///< Of the moving bodies, which have theirs from here.
  std::vector<Contact> contacts;
  std::vector<Load> loads;

  /// Null if there is no such body at this step.
  const Body* find(Id id) const;
  /// Throws ReadError if there is none.
  const Shape& shape(Id id) const;

  /// The bodies that some changes added or altered, and those that they removed.
  struct Touched {
    std::vector<Id> described;
    std::vector<Id> removed;
  };

  // These two throw ReadError if the bytes make no sense here.
  Touched apply_changes(detail::Bytes bytes);
  void apply_motion(detail::Bytes bytes);

  /// The changes that make this state from nothing.
  void encode(detail::Encoder& out) const;
};

}  // namespace impactlab::capture
