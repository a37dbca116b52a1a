#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "impactlab/scene/item.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::ui {

class Lab;
class Notices;
class Selection;
struct Navigation;
struct Viewpoint;

inline constexpr std::string_view edit_page = "Edit";
inline constexpr std::string_view move_tool = "Move";

/// What the Edit page and the Move tool do to the scene. Each is one step of undo, and returns the
/// run to its start, paused. What is added is selected. They throw files::InputError.
class Editor {
 public:
  Editor(Lab& lab, Selection& selection, const Viewpoint& viewpoint, Navigation& navigation,
         Notices& notices)
      : lab_(lab),
        selection_(selection),
        viewpoint_(viewpoint),
        navigation_(navigation),
        notices_(notices) {}

  /// The selected things that the scene has, each once.
  scene::Items selected() const;
  /// The names of the selected bodies, copies as such. A splinter counts as its body.
  std::vector<std::string> selected_bodies() const;

  void add_body(scene::ShapeKind kind);
  void add_mesh(const std::filesystem::path& file);
  void add_grenade();
  /// Between the two selected bodies, or the one and the world.
  void add_joint(scene::JointType type);
  /// Aimed at the selected body, or else where the camera looks.
  void add_gun();
  /// On the selected body.
  void add_action(scene::Action::Verb verb);

  void duplicate();
  void erase();
  void rename(const scene::Item& item, const std::string& name);
  /// Lowers or lifts the selection until it stands on what is under it.
  void drop();

  /// With `continues`, it joins the step of undo before it.
  void commit(scene::Scene scene, std::string label, bool continues = false);

 private:
  scene::Scene edited() const;
  glm::dvec3 free_floor(double size) const;
  void introduce(scene::Scene scene, scene::Item::Kind kind);
  void select(scene::Items items);

  Lab& lab_;
  Selection& selection_;
  const Viewpoint& viewpoint_;
  Navigation& navigation_;
  Notices& notices_;
};

}  // namespace impactlab::ui
