#pragma once

#include <optional>
#include <vector>

#include "impactlab/scene/item.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

/// Shows the things of a scene that have a place but no body: anchors, pivots, muzzles, targets,
/// and where actions act.
class Markers {
 public:
  struct Marker {
    scene::Item item;
    glm::vec3 point{0};
    glm::vec3 heading{0};          ///< Of an axis, a shot or a push; zero if there is none.
    std::optional<glm::vec3> end;  ///< What it is aimed at.
  };

  Markers() = default;
  explicit Markers(const scene::Scene& scene);

  const std::vector<Marker>& all() const { return all_; }
  std::optional<scene::Item> under(const Pointer& pointer) const;
  void draw(Markup& markup, const Pointer& view, const scene::Items& selected) const;

 private:
  std::vector<Marker> all_;
};

}  // namespace impactlab::ui
