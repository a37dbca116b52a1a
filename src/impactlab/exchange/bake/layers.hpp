#pragma once

#include <span>
#include <vector>

#include "impactlab/exchange/bake/document.hpp"

namespace impactlab::exchange::gltf {

/// Triangles that a body has from one of its appearances until just before another.
struct Layer {
  std::size_t first = 0;
  std::size_t end = 0;
  Appearance appearance;
};

/// A body that loses a splinter keeps most of its triangles. Where that saves room, each is put in
/// one layer for all the time that it lasts; otherwise each appearance is a layer.
std::vector<Layer> layers_of(std::span<const Appearance> appearances);

}  // namespace impactlab::exchange::gltf
