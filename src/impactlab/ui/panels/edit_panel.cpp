#include <array>
#include <cmath>

#include "impactlab/scene/editing.hpp"
#include "impactlab/scene/mesh_file.hpp"
#include "impactlab/scene/meshes.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/scene_file.hpp"
#include "impactlab/ui/parameter_widget.hpp"
#include "impactlab/ui/picking.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::string_view edit_title = "Edit";

/// A round size that shows well from where the camera is.
double fitting_size(const Context& context) {
  const double size = context.camera.distance() / 14;
  const double unit = std::pow(10.0, std::floor(std::log10(size)));
  return std::round(size / unit) / (1 / unit);
}

/// The surface under the point that the camera looks at.
glm::dvec3 floor_in_view(const Context& context) {
  const glm::vec3 above = context.camera.target + glm::vec3(0, context.camera.distance() / 5, 0);
  const std::optional<Hit> hit = pick(context.frame(), {above, {0, -1, 0}});
  return hit ? hit->point : context.camera.target;
}

const scene::Body* selected_source(const Context& context) {
  return context.selection.body.empty() ? nullptr
                                        : context.scene().find_body(context.selection.body);
}

/// Starts again, paused, with a scene whose last body is new and ready to be placed.
void add_body(Context& context, scene::Scene scene) {
  const scene::Body& body = scene.bodies.back();
  if (const std::optional<std::string> hint = scene::unit_hint(body)) context.notify(*hint);
  const std::string name = body.name;
  const std::string shown = body.repeat ? name + "/0" : name;
  context.replace_scene(std::move(scene), "adding " + name);
  context.later([&context, shown] {
    context.session().paused = true;
    context.selection = {shown, ""};
    context.page = edit_title;
    context.tool = "Move";
  });
}

void duplicate_selected(Context& context) {
  if (const scene::Body* body = selected_source(context)) {
    add_body(context, scene::with_duplicate(context.scene(), body->name));
  }
}

void delete_selected(Context& context) {
  const scene::Body* body = selected_source(context);
  if (body == nullptr) return;
  context.replace_scene(scene::without_body(context.scene(), body->name), "deleting " + body->name);
  context.later([&context] { context.selection = {}; });
}

class EditPanel final : public Panel {
 public:
  Badge badge() const override {
    return {edit_title, "Add, place and delete bodies, and save the scene", Icon::pencil};
  }

  Tool* tool() override { return move_tool_.get(); }

  std::vector<Shortcut> shortcuts() override {
    return {{"Ctrl+S", "Save the scene", [this](Context& context) { file_.save(context); }},
            {"Ctrl+D", "Duplicate the selected body", duplicate_selected},
            {"Delete", "Delete the selected body", delete_selected}};
  }

  void update(Context& context) override {
    file_.update(context);
    if (const std::optional<std::filesystem::path> path = mesh_dialog_.draw()) {
      add_mesh(context, *path);
    }
  }

  bool open_file(Context& context, const std::filesystem::path& path) override {
    if (!scene::is_mesh_file(path)) return false;
    add_mesh(context, path);
    return true;
  }

  bool may_quit(Context& /*context*/) override { return file_.may_quit(); }

  void draw(Context& context) override {
    draw_file(context);
    draw_additions(context);
    draw_selected(context);
  }

 private:
  static void add_mesh(Context& context, const std::filesystem::path& path) {
    add_body(context, scene::with_new_mesh(context.scene(), path, floor_in_view(context)));
  }

  void draw_file(Context& context) {
    heading("File");
    paragraph(context.source.name.empty() ? "A replay" : context.source.name, colors::text);
    if (!file_.problem().empty()) paragraph(file_.problem(), colors::bad);
    if (file_.has_changes()) {
      text("Not saved", colors::changed);
    } else {
      paragraph(context.source.files.empty()
                    ? "No changes."
                    : "No changes. It is read again whenever an editor saves it.");
    }
    constexpr std::string_view help =
        "Writes a small file that extends the original, which stays as it is (Ctrl+S)";
    if (button("Save", help, file_.has_changes() ? Emphasis::primary : Emphasis::normal))
      file_.save(context);
    ImGui::SameLine();
    if (button("Save as")) file_.save_as(context);
  }

  void draw_additions(Context& context) {
    // In the order of scene::ShapeKind.
    constexpr std::array<std::string_view, 5> labels{"Sphere", "Box", "Capsule", "Cylinder",
                                                     "Rock"};
    heading("Add");
    const float width =
        (ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (button(labels.at(i), "Where the camera looks", Emphasis::normal, width)) {
        add_body(context, scene::with_new_body(context.scene(), static_cast<scene::ShapeKind>(i),
                                               fitting_size(context), floor_in_view(context)));
      }
      if (i != 2) ImGui::SameLine();
    }
    if (button("Mesh file", "OBJ, glTF, GLB, FBX, STL or PLY; or drop one on the window",
               Emphasis::normal, width)) {
      mesh_dialog_.show(FileDialog::Purpose::open, "Add a mesh", {},
                        {scene::mesh_extensions.begin(), scene::mesh_extensions.end()});
    }
  }

  static void draw_selected(Context& context) {
    const scene::Body* body = selected_source(context);
    heading(body != nullptr ? body->name : "Selected body");
    if (body == nullptr) {
      paragraph("Click a body to change it. The Move tool drags it into place.");
      return;
    }
    if (button("Duplicate", "Ctrl+D")) duplicate_selected(context);
    ImGui::SameLine();
    if (button("Delete", "From the scene, with its copies (Delete)")) delete_selected(context);
    if (const std::optional<std::string> hint = scene::unit_hint(*body))
      paragraph(*hint, colors::changed);
    ImGui::Spacing();
    draw_settings(context, "body." + body->name);
  }

  SceneFile file_;
  FileDialog mesh_dialog_;
  std::unique_ptr<Tool> move_tool_ = make_move_tool();
};

}  // namespace

std::unique_ptr<Panel> make_edit_panel() {
  return std::make_unique<EditPanel>();
}

}  // namespace impactlab::ui
