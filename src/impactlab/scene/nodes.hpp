#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impactlab/scene/ignored.hpp"
#include "impactlab/scene/reader.hpp"
#include "impactlab/scene/scene.hpp"

// A body with `split` takes no part in a run. It is followed in the scene by a body `NAME/NODE` for
// each node of its file, which inherits every key that it does not override. Files and keys call
// that one `body.NAME.nodes.NODE`; `body.NAME/NODE` is the same.

namespace impactlab::scene {

/// One node of a split body's file.
struct NodePlace {
  std::string name;
  Placement placement;  ///< In the frame of the split body.
};

/// `level` for the body `level/door`; empty for one that is no node.
std::string_view whole_of(std::string_view body_name);

/// A node before its table is read, and before it has inherited anything.
Body unread_node();

/// With `body.level.nodes.door` written as `body.level/door`.
std::string with_node_names(std::string_view key);
/// The other way round.
std::string with_node_tables(std::string_view key);

/// Makes the bodies that follow the split body at `index` those of these nodes, in their order.
std::optional<Problem> set_nodes(Scene& scene, std::size_t index,
                                 const std::vector<NodePlace>& nodes);

/// Notes which keys of nodes have been stated, and brings the others up to date with their split
/// body's. No body is added, removed or moved in memory.
void inherit_keys(Scene& scene, const Origins& origins);

/// Removes the nodes of bodies that are not split, and returns those that were only stated.
std::vector<IgnoredKey> drop_stray_nodes(Scene& scene);

/// `base`, with the nodes of `scene` as they would load over it if nothing more were stated.
Scene with_inherited_nodes(Scene base, const Scene& scene);

}  // namespace impactlab::scene
