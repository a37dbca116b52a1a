#include "impactlab/ui/editor/markers.hpp"

#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/tables.hpp"
#include "impactlab/ui/gui.hpp"

namespace impactlab::ui {

Markers::Markers(const scene::Scene& scene) {
  using scene::Item;
  for (const Item& item : scene::items_of(scene)) {
    const auto place = item.kind != Item::body ? scene::place_of(scene, item) : std::nullopt;
    if (!place) continue;
    Marker& marker = all_.emplace_back(Marker{item, *place});
    if (item.kind == Item::joint) {
      const scene::Joint& joint = scene::table_of(scene.joints, item);
      if (joint.type != scene::JointType::fixed && joint.type != scene::JointType::point)
        marker.heading = joint.axis;
    } else if (item.kind == Item::action) {
      const scene::Action& action = scene::table_of(scene.actions, item);
      marker.heading = action.verb == scene::Action::Verb::impulse
                           ? action.impulse
                           : action.velocity.value_or(glm::dvec3(0));
    } else if (item.kind == Item::projectile) {
      const scene::Projectile& shot = scene::table_of(scene.projectiles, item);
      marker.heading = shot.velocity.value_or(glm::dvec3(0));
      if (!shot.aim) continue;
      marker.end = shot.aim->body.empty() ? shot.aim->target
                                          : scene::place_of(scene, {.name = shot.aim->body});
      marker.heading = marker.end.value_or(marker.point) - marker.point;
    }
  }
}

std::optional<scene::Item> Markers::under(const Pointer& pointer) const {
  float least = em(0.6F);
  std::optional<scene::Item> nearest;
  for (const Marker& marker : all_) {
    const std::optional<glm::vec2> pixel = pointer.camera.project(marker.point, pointer.view_size);
    if (!pixel || glm::distance(*pixel, pointer.pixel) >= least) continue;
    least = glm::distance(*pixel, pointer.pixel);
    nearest = marker.item;
  }
  return nearest;
}

void Markers::draw(Markup& markup, const Pointer& view, const scene::Items& selected) const {
  constexpr std::size_t most_labelled = 12;
  for (const auto& [item, point, heading, end] : all_) {
    const bool is_selected = std::ranges::count(selected, item) > 0;
    const Color kind_ink = item.kind == scene::Item::action               ? colors::good
                           : item.owner().kind == scene::Item::projectile ? colors::bad
                                                                          : colors::changed;
    const glm::vec3 ink = to_srgb(is_selected ? colors::text : kind_ink);
    markup.sketch.dot(point, {{0, 0, 0, 0.7F}, 13, true});
    markup.sketch.dot(point, {{ink, 1}, 9, true});
    if (end) markup.sketch.line(point, *end, {{ink, 0.5F}, 1.2F});
    if (heading != glm::vec3(0)) {
      const float length = em(2.6F) * view.camera.pixel_size(point, view.view_size.y);
      markup.sketch.arrow(point, point + glm::normalize(heading) * length, {{ink, 0.9F}, 2, true});
    }
    const bool is_part = item != item.owner();
    const std::string words =
        is_part ? fmt::format("{} {}", item.name, scene::Item::kinds.at(item.kind)) : item.name;
    if (!is_selected && all_.size() <= most_labelled) markup.labels.push_back({point, words, ink});
  }
}

}  // namespace impactlab::ui
