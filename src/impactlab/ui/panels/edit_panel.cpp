#include <array>
#include <cmath>

#include "impactlab/scene/editing.hpp"
#include "impactlab/scene/mesh_file.hpp"
#include "impactlab/scene/meshes.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/picking.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::string_view edit_title = "Edit";

/// A round size that shows well from where the camera is.
double fitting_size(const Viewpoint& viewpoint) {
  const double size = viewpoint.camera.distance() / 14;
  const double unit = std::pow(10.0, std::floor(std::log10(size)));
  return std::round(size / unit) / (1 / unit);
}

/// The surface under the point that the camera looks at.
glm::dvec3 floor_in_view(const Lab& lab, const Viewpoint& viewpoint) {
  const glm::vec3 above =
      viewpoint.camera.target + glm::vec3(0, viewpoint.camera.distance() / 5, 0);
  const std::optional<Hit> hit = pick(lab.frame(), {above, {0, -1, 0}});
  return hit ? hit->point : viewpoint.camera.target;
}

const scene::Body* selected_source(const Lab& lab, const Selection& selection) {
  return selection.body().empty() ? nullptr : lab.scene().find_body(selection.body());
}

/// Starts again, paused, with a scene whose last body is new and ready to be placed.
void add_body(Lab& lab, Selection& selection, Navigation& navigation, Notices& notices,
              scene::Scene scene) {
  const scene::Body& body = scene.bodies.back();
  if (const std::optional<std::string> hint = scene::unit_hint(body)) notices.notify(*hint);
  const std::string name = body.name;
  const std::string shown = body.repeat ? name + "/0" : name;
  lab.replace_scene(std::move(scene), "adding " + name);
  lab.later([&, shown](session::Session& session) {
    session.paused = true;
    selection.set({scene::Item::body, shown});
    navigation.page = edit_title;
    navigation.tool = "Move";
  });
}

void duplicate_selected(Lab& lab, Selection& selection, Navigation& navigation, Notices& notices) {
  if (const scene::Body* body = selected_source(lab, selection)) {
    add_body(lab, selection, navigation, notices, scene::with_duplicate(lab.scene(), body->name));
  }
}

void delete_selected(Lab& lab, Selection& selection) {
  const scene::Body* body = selected_source(lab, selection);
  if (body == nullptr) return;
  lab.replace_scene(scene::without_body(lab.scene(), body->name), "deleting " + body->name);
  lab.later([&](session::Session&) { selection.clear(); });
}

class EditPanel final : public Panel {
 public:
  EditPanel(Lab& lab, Document& document, Selection& selection, const Viewpoint& viewpoint,
            Form& form, Navigation& navigation, Notices& notices)
      : lab_(lab),
        document_(document),
        selection_(selection),
        viewpoint_(viewpoint),
        form_(form),
        navigation_(navigation),
        notices_(notices) {}

  Badge badge() const override {
    return {edit_title, "Add, place and delete bodies, and save the scene", Icon::pencil};
  }

  std::vector<Shortcut> shortcuts() override {
    return {{"Ctrl+S", "Save the scene", [this] { document_.save(); }},
            {"Ctrl+D", "Duplicate the selected body",
             [this] { duplicate_selected(lab_, selection_, navigation_, notices_); }},
            {"Delete", "Delete the selected body", [this] { delete_selected(lab_, selection_); }}};
  }

  void update() override {
    if (const std::optional<std::filesystem::path> path = mesh_dialog_.draw()) {
      add_mesh(*path);
    }
  }

  bool open_file(const std::filesystem::path& path) override {
    if (!scene::is_mesh_file(path)) return false;
    add_mesh(path);
    return true;
  }

  void draw() override {
    draw_file();
    draw_additions();
    draw_selected();
  }

 private:
  void add_mesh(const std::filesystem::path& path) {
    add_body(lab_, selection_, navigation_, notices_,
             scene::with_new_mesh(lab_.scene(), path, floor_in_view(lab_, viewpoint_)));
  }

  void draw_file() {
    heading("File");
    paragraph(document_.source().name.empty() ? "A replay" : document_.source().name, colors::text);
    if (!document_.problem().empty()) paragraph(document_.problem(), colors::bad);
    if (document_.has_changes()) {
      text("Not saved", colors::changed);
    } else {
      paragraph(document_.source().files.empty()
                    ? "No changes."
                    : "No changes. It is read again whenever an editor saves it.");
    }
    constexpr std::string_view help =
        "Writes a small file that extends the original, which stays as it is (Ctrl+S)";
    if (button("Save", help, document_.has_changes() ? Emphasis::primary : Emphasis::normal))
      document_.save();
    ImGui::SameLine();
    if (button("Save as")) document_.save_as();
  }

  void draw_additions() {
    // In the order of scene::ShapeKind.
    constexpr std::array<std::string_view, 5> labels{"Sphere", "Box", "Capsule", "Cylinder",
                                                     "Rock"};
    heading("Add");
    const float width =
        (ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (button(labels.at(i), "Where the camera looks", Emphasis::normal, width)) {
        add_body(lab_, selection_, navigation_, notices_,
                 scene::with_new_body(lab_.scene(), static_cast<scene::ShapeKind>(i),
                                      fitting_size(viewpoint_), floor_in_view(lab_, viewpoint_)));
      }
      if (i != 2) ImGui::SameLine();
    }
    if (button("Mesh file", "OBJ, glTF, GLB, FBX, STL or PLY; or drop one on the window",
               Emphasis::normal, width)) {
      mesh_dialog_.show(FileDialog::Purpose::open, "Add a mesh", {},
                        {scene::mesh_extensions.begin(), scene::mesh_extensions.end()});
    }
  }

  void draw_selected() {
    const scene::Body* body = selected_source(lab_, selection_);
    heading(body != nullptr ? body->name : "Selected body");
    if (body == nullptr) {
      paragraph("Click a body to change it. The Move tool drags it into place.");
      return;
    }
    if (button("Duplicate", "Ctrl+D")) duplicate_selected(lab_, selection_, navigation_, notices_);
    ImGui::SameLine();
    if (button("Delete", "From the scene, with its copies (Delete)"))
      delete_selected(lab_, selection_);
    if (const std::optional<std::string> hint = scene::unit_hint(*body))
      paragraph(*hint, colors::changed);
    ImGui::Spacing();
    form_.draw("body." + body->name);
  }

  Lab& lab_;
  Document& document_;
  Selection& selection_;
  const Viewpoint& viewpoint_;
  Form& form_;
  Navigation& navigation_;
  Notices& notices_;
  FileDialog mesh_dialog_;
};

}  // namespace

std::unique_ptr<Panel> make_edit_panel(Lab& lab, Document& document, Selection& selection,
                                       const Viewpoint& viewpoint, Form& form,
                                       Navigation& navigation, Notices& notices) {
  return std::make_unique<EditPanel>(lab, document, selection, viewpoint, form, navigation,
                                     notices);
}

}  // namespace impactlab::ui
