#pragma once

#include <array>
#include <map>
#include <memory>

#include "impactlab/frame/body.hpp"
#include "impactlab/scene/body.hpp"

namespace impactlab::sim {

/// Makes the models of a scene's shapes, and one only for all primitives of equal size.
class ModelCache {
 public:
  /// The more bodies a scene has, the fewer sides its round shapes are drawn with.
  explicit ModelCache(std::size_t body_count);

  std::shared_ptr<const frame::Model> model_of(const scene::Shape& shape, bool dynamic);

  /// A model of that body as its keys now have it: a stated `material` or `color` takes the place
  /// of those of a file's materials that have no textures.
  std::shared_ptr<const frame::Model> styled(std::shared_ptr<const frame::Model> model,
                                             const scene::Body& body);

 private:
  int segments_;
  std::map<std::array<double, 6>, std::shared_ptr<const frame::Model>> primitives_;
  std::map<std::shared_ptr<const frame::Model>, std::shared_ptr<const frame::Model>> plain_;
  std::map<const frame::Model*, std::shared_ptr<const frame::Model>> originals_;
};

/// The model of a convex piece; `fractured` says which of its faces are new.
std::shared_ptr<const frame::Model> splinter_model(const geometry::Polyhedron& solid,
                                                   const std::vector<bool>& fractured);

}  // namespace impactlab::sim
