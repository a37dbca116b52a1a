#pragma once

#include <memory>
#include <unordered_map>

#include "impactlab/debugger/convert.hpp"
#include "impactlab/sim/model.hpp"

namespace impactlab::debugger {

struct Box {
  glm::vec3 low{0};
  glm::vec3 high{0};
};

/// Where a straight path meets a figure's surface.
struct Crossing {
  float fraction = 0;
  glm::vec3 normal{0};  ///< Outwards from a solid; on a mesh, to either side.
  bool is_solid = false;
};

/// A recorded shape, to be drawn and measured. All is in the shape's own frame.
class Figure {
 public:
  Figure(const capture::State& state, Id shape, sim::ModelCache& models);
  ~Figure();
  Figure(const Figure&) = delete;
  Figure& operator=(const Figure&) = delete;

  Box bounds(const frame::Pose& pose) const;
  /// In order along the path. A plane has none, since nothing gets through one.
  std::vector<Crossing> crossings(const glm::vec3& from, const glm::vec3& to) const;

  std::shared_ptr<const frame::Model> model;
  /// The middle of its largest piece, which is solid even where the figure's own middle is not.
  glm::vec3 core{0};
  float thickness = 0;  ///< The least side of that piece's box, m.
  float length = 0;     ///< The greatest side of the whole's.
  float margin = 0;
  float outset = 0;

 private:
  struct Surface;

  std::vector<bool> is_solid_;  ///< For each triangle of the model.
  mutable std::unique_ptr<Surface> surface_;
};

/// Makes each figure once, for as long as anything holds its model.
class Figures {
 public:
  std::shared_ptr<const Figure> of(const capture::State& state, Id shape);

 private:
  sim::ModelCache models_{500};
  std::unordered_map<Id, std::shared_ptr<const Figure>> known_;
  std::size_t crowd_ = 1024;
};

}  // namespace impactlab::debugger
