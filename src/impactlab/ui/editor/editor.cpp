#include "impactlab/ui/editor/editor.hpp"

#include <fmt/format.h>

#include <cmath>

#include "impactlab/scene/bonding.hpp"
#include "impactlab/scene/editing.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/meshes.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/scene/removal.hpp"
#include "impactlab/scene/tables.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/editor/dropping.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/picking.hpp"
#include "impactlab/ui/selection.hpp"

namespace impactlab::ui {
namespace {

/// A round size that shows well from where the camera is.
double fitting_size(const Viewpoint& viewpoint) {
  const double size = viewpoint.camera.distance() / 14;
  const double unit = std::pow(10.0, std::floor(std::log10(size)));
  return std::round(size / unit) / (1 / unit);
}

std::string names_of(const scene::Items& items) {
  return items.size() == 1 ? items[0].name : fmt::format("{} things", items.size());
}

}  // namespace

scene::Items Editor::selected() const {
  return scene::sources_in(lab_.scene(), selection_.items());
}

std::vector<std::string> Editor::selected_bodies() const {
  std::vector<std::string> names;
  for (const scene::Item& item : selection_.items()) {
    const scene::Body* body =
        item.kind == scene::Item::body ? lab_.scene().find_body(item.name) : nullptr;
    if (body == nullptr) continue;
    const frame::Body* shown = lab_.frame().find(item.name);
    const bool is_copy = body->repeat && shown != nullptr && !shown->info->splinter;
    names.push_back(is_copy ? item.name : body->name);
  }
  return names;
}

scene::Scene Editor::edited() const {
  return lab_.session().edited_scene();
}

/// On the surface under where the camera looks, or beside that if a body stands there.
glm::dvec3 Editor::free_floor(double size) const {
  constexpr int most_tries = 8;
  const render::Camera& camera = viewpoint_.camera;
  const frame::Frame& start = *lab_.session().track().timeline().frames().front();
  const auto surface = [&](float aside) {
    const glm::vec3 above =
        camera.target + camera.right() * aside + glm::vec3(0, camera.distance() / 5, 0);
    const std::optional<Hit> hit = pick(start, {above, {0, -1, 0}});
    return hit ? hit->point : glm::vec3(above.x, camera.target.y, above.z);
  };
  const auto side = static_cast<float>(size);
  for (int tries = 0; tries < most_tries; ++tries) {
    const int steps = (tries + 1) / 2 * (tries % 2 == 0 ? -1 : 1);
    const glm::vec3 floor = surface(1.5F * side * static_cast<float>(steps));
    const glm::vec3 low = floor + glm::vec3(-0.6F, -0.1F, -0.6F) * side;
    const glm::vec3 high = floor + glm::vec3(0.6F, 1, 0.6F) * side;
    const auto is_in_the_way = [&](const frame::Body& body) {
      const bool is_floor =
          body.info->type == frame::BodyType::fixed && body.high.y < floor.y + side / 5;
      return !is_floor && glm::all(glm::lessThan(low, body.high) && glm::lessThan(body.low, high));
    };
    if (std::none_of(start.bodies.begin(), start.bodies.end(), is_in_the_way)) return floor;
  }
  return surface(0);
}

void Editor::commit(scene::Scene scene, std::string label, bool continues) {
  for (const std::string& line : scene::drop_loose_anchors(scene)) notices_.notify(line);
  lab_.replace_scene(std::move(scene), std::move(label), continues);
  lab_.pause();
}

void Editor::select(scene::Items items) {
  lab_.later([this, items = std::move(items)](session::Session&) {
    selection_.set_all(items);
    navigation_.page = edit_page;
    navigation_.tool = move_tool;
  });
}

void Editor::introduce(scene::Scene scene, scene::Item::Kind kind) {
  const std::string name =
      scene::with_tables(scene, kind, [](auto& tables) { return tables.back().name; });
  commit(std::move(scene), "adding " + name);
  select({{kind, name}});
}

void Editor::add_body(scene::ShapeKind kind) {
  const double size = fitting_size(viewpoint_);
  introduce(scene::with_new_body(edited(), kind, size, free_floor(size)), scene::Item::body);
}

void Editor::add_mesh(const std::filesystem::path& file) {
  scene::Scene scene = scene::with_new_mesh(edited(), file, free_floor(fitting_size(viewpoint_)));
  const scene::Body& added = *scene.find_body(scene::split_key(scene.bodies.back().name, '/')[0]);
  const std::string name = added.name;
  if (const auto hint = scene::unit_hint(added)) notices_.notify(*hint);
  if (const std::vector<std::string>& warnings = added.shape.facts.warnings; !warnings.empty()) {
    const std::string more =
        warnings.size() > 1 ? fmt::format(" (and {} more warnings)", warnings.size() - 1) : "";
    notices_.notify(fmt::format("{}: {}{}", file.filename().string(), warnings.back(), more));
  }
  if (added.split) {
    notices_.notify(fmt::format("{} is split into {} static bodies; click one to change it", name,
                                added.shape.facts.nodes));
  }
  commit(std::move(scene), "adding " + name);
  select({{scene::Item::body, name}});
}

void Editor::add_grenade() {
  introduce(scene::with_new_grenade(edited(), free_floor(fitting_size(viewpoint_))),
            scene::Item::body);
}

void Editor::add_joint(scene::JointType type) {
  std::vector<std::string> ends = selected_bodies();
  if (ends.empty() || ends.size() > 2)
    throw files::InputError("Select the two bodies to join, or one to join to the world");
  ends.resize(2);
  introduce(scene::with_new_joint(edited(), type, ends[0], ends[1]), scene::Item::joint);
}

void Editor::add_gun() {
  const render::Camera& camera = viewpoint_.camera;
  const std::vector<std::string> bodies = selected_bodies();
  const glm::dvec3 target = bodies.empty()
                                ? glm::dvec3(camera.target)
                                : scene::place_of(lab_.scene(), {.name = bodies.back()}).value();
  // In view, and off to one side so that the shot can be seen.
  const glm::vec3 back = glm::cross(camera.right(), glm::vec3(0, 1, 0));
  const glm::dvec3 way((0.3F * back - 0.22F * camera.right()) * camera.distance());
  introduce(scene::with_new_gun(edited(), glm::round((target + way) * 100.0) / 100.0, target,
                                bodies.empty() ? "" : bodies.back()),
            scene::Item::projectile);
}

void Editor::add_action(scene::Action::Verb verb) {
  if (verb == scene::Action::Verb::fire) {
    const std::vector<scene::Projectile> all = edited().projectiles;
    if (all.empty()) throw files::InputError("Add a gun first");
    std::string name = all.back().name;
    for (const scene::Item& item : selected()) {
      if (item.owner().kind == scene::Item::projectile) name = item.name;
    }
    return introduce(scene::with_new_action(edited(), verb, name), scene::Item::action);
  }
  const std::vector<std::string> bodies = selected_bodies();
  if (bodies.empty() && verb != scene::Action::Verb::set)
    throw files::InputError("Select the body that it happens to");
  introduce(scene::with_new_action(edited(), verb, bodies.empty() ? "" : bodies.back()),
            scene::Item::action);
}

void Editor::duplicate() {
  const scene::Items items = selected();
  if (items.empty()) return notices_.notify("Select something to duplicate");
  auto [scene, copies] = scene::with_duplicates(edited(), items);
  commit(std::move(scene), "duplicating " + names_of(items));
  select(std::move(copies));
}

void Editor::erase() {
  const scene::Items items = selected();
  if (items.empty()) return notices_.notify("Select something to delete");
  auto [scene, dependents] = scene::without(edited(), items);
  constexpr std::size_t most_named = 8;
  if (dependents.size() > most_named) {
    dependents[most_named - 1] = fmt::format("and {} more", dependents.size() - most_named + 1);
    dependents.resize(most_named);
  }
  if (!dependents.empty())
    notices_.notify(fmt::format("These went with it: {}", fmt::join(dependents, ", ")));
  commit(std::move(scene), "deleting " + names_of(items));
  lab_.later([this](session::Session&) { selection_.clear(); });
}

void Editor::rename(const scene::Item& item, const std::string& name) {
  commit(scene::renamed(edited(), item, name), "renaming " + item.name);
  select({{item.kind, name}});
}

void Editor::drop() {
  const scene::Items items = selected();
  if (items.empty()) return notices_.notify("Select something to drop");
  // The first frame of the run may be from before a change that applied at once.
  scene::Scene scene = edited();
  const std::optional<double> rise =
      rise_to_surface(scene, sim::Simulation(scene, 1).frame(), items);
  if (!rise) return notices_.notify("There is nothing under it");
  commit(scene::transformed(std::move(scene), items, {.move = {0, *rise, 0}}),
         "dropping " + names_of(items));
}

}  // namespace impactlab::ui
