#include <fmt/core.h>

#include <array>

#include "impactlab/scene/mesh_file.hpp"
#include "impactlab/scene/meshes.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/controls.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/editor/editor.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

struct MenuLine {
  std::string_view label;
  std::string_view detail;
};

/// A button that opens a list. Returns the line that was chosen.
std::optional<std::size_t> menu_button(const char* label, std::string_view help, float width,
                                       std::span<const MenuLine> lines) {
  if (button(label, help, Emphasis::normal, width)) ImGui::OpenPopup(label);
  if (!ImGui::IsPopupOpen(label)) return std::nullopt;
  ImGui::SetNextWindowSize({em(19), 0});
  if (!ImGui::BeginPopup(label)) return std::nullopt;
  paragraph(help);
  std::optional<std::size_t> chosen;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (list_item(lines[index].label, false, lines[index].detail)) chosen = index;
  }
  if (chosen || escape_pressed()) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return chosen;
}

float share_of_line(int buttons) {
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  return (ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(buttons) - gap;
}

class EditPanel final : public Panel {
 public:
  EditPanel(const Lab& lab, Document& document, Editor& editor, Selection& selection, Form& form)
      : lab_(lab), document_(document), editor_(editor), selection_(selection), form_(form) {}

  Badge badge() const override {
    return {edit_page, "Add, change and delete things, and save the scene", Icon::pencil};
  }

  std::vector<Shortcut> shortcuts() override {
    return {{"Ctrl+N", "Start an empty scene", [this] { start_afresh(); }},
            {"Ctrl+S", "Save the scene", [this] { document_.save(); }},
            {"Ctrl+D", "Duplicate the selection", [this] { editor_.duplicate(); }},
            {"Delete", "Delete the selection", [this] { editor_.erase(); }},
            {"B", "Drop the selection to the surface", [this] { editor_.drop(); }}};
  }

  void update() override {
    if (const std::optional<std::filesystem::path> path = mesh_dialog_.draw())
      editor_.add_mesh(*path);
  }

  bool open_file(const std::filesystem::path& path) override {
    if (!scene::is_mesh_file(path)) return false;
    editor_.add_mesh(path);
    return true;
  }

  void draw() override {
    draw_file();
    draw_additions();
    draw_contents();
    draw_selected();
  }

 private:
  void start_afresh() { document_.open(std::string(empty_scene), true); }

  void draw_file() {
    const std::string& name = document_.source().name;
    const std::string shown =
        name == empty_scene ? "A new scene" : std::filesystem::path(name).filename().string();
    const bool changed = document_.has_changes();
    paragraph(changed ? shown + ", not saved" : shown, changed ? colors::changed : colors::muted);
    tooltip(document_.source().files.empty()
                ? name
                : name + "\nIt is read again whenever an editor saves it.");
    if (!document_.problem().empty()) paragraph(document_.problem(), colors::bad);
    const float width = share_of_line(3);
    if (button("New", "An empty floor (Ctrl+N)", Emphasis::normal, width)) start_afresh();
    ImGui::SameLine();
    if (button("Save",
               "Writes a small file that extends the original, which stays as it is (Ctrl+S)",
               changed ? Emphasis::primary : Emphasis::normal, width))
      document_.save();
    ImGui::SameLine();
    if (button("Save as", {}, Emphasis::normal, width)) document_.save_as();
  }

  void draw_additions() {
    // In the orders of scene::ShapeKind, scene::JointType and scene::Action::Verb.
    constexpr std::array<std::string_view, 5> shapes{"Sphere", "Box", "Capsule", "Cylinder",
                                                     "Rock"};
    static constexpr auto joints = std::to_array<MenuLine>({{"Weld", "rigid"},
                                                            {"Ball joint", "turns freely"},
                                                            {"Hinge", "turns about an axis"},
                                                            {"Slider", "slides along one"},
                                                            {"Cone", "as a shoulder"},
                                                            {"Six axes", "each with limits"}});
    static constexpr auto actions = std::to_array<MenuLine>({{"Kick", "an impulse"},
                                                             {"Remove"},
                                                             {"Shatter", "makes it breakable"},
                                                             {"Change a value", "of any live key"},
                                                             {"Detonate", "makes it explosive"},
                                                             {"Throw a copy"},
                                                             {"Fire", "the selected gun"}});
    heading("Add");
    const float width = share_of_line(3);
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      if (button(shapes.at(i), "Where the camera looks", Emphasis::normal, width))
        editor_.add_body(static_cast<scene::ShapeKind>(i));
      if (i != 2) ImGui::SameLine();
    }
    if (button("Mesh file", "OBJ, glTF, GLB, FBX, STL or PLY; or drop one on the window",
               Emphasis::normal, width)) {
      mesh_dialog_.show(FileDialog::Purpose::open, "Add a mesh", {},
                        {scene::mesh_extensions.begin(), scene::mesh_extensions.end()});
    }
    const float narrow = share_of_line(4);
    if (button("Grenade", "With a fuse of 2 s", Emphasis::normal, narrow)) editor_.add_grenade();
    ImGui::SameLine();
    if (button("Gun", "A projectile, aimed at the selected body", Emphasis::normal, narrow))
      editor_.add_gun();
    ImGui::SameLine();
    if (const auto type = menu_button(
            "Joint", "Joins the two selected bodies, or one to the world.", narrow, joints))
      editor_.add_joint(static_cast<scene::JointType>(*type));
    ImGui::SameLine();
    if (const auto verb =
            menu_button("Action", "Happens to the selected body at a set time.", narrow, actions))
      editor_.add_action(static_cast<scene::Action::Verb>(*verb));
  }

  void draw_item(const scene::Item& item, const scene::Items& selected) {
    const std::string_view kind = scene::Item::kinds.at(item.kind);
    const std::string name = fmt::format("{} {}", kind, item.name);
    const IdScope scope(name);
    const bool is_selected = std::ranges::count(selected, item) > 0;
    const bool ticked = icon_button(
        is_selected ? Icon::close : Icon::plus, "also " + name,
        is_selected ? "Take it out of the selection" : "Select it too (Shift+click)", is_selected);
    ImGui::SameLine(0, em(0.15F));
    if (!list_item(item.name, is_selected, kind) && !ticked) return probe(name);
    selection_.pick(item, ticked || ImGui::GetIO().KeyShift || ImGui::GetIO().KeyCtrl);
  }

  void draw_contents() {
    constexpr std::size_t most_lines = 6;
    if (std::exchange(revision_, lab_.revision()) != lab_.revision())
      items_ = scene::items_of(lab_.scene());
    if (!section("In the scene", true) || items_.empty()) return;
    const scene::Items selected = editor_.selected();
    const float pitch = ImGui::GetFrameHeight() + 1;
    const float lines =
        items_.size() > most_lines ? most_lines + 0.5F : static_cast<float>(items_.size());
    ImGui::BeginChild("contents", {0, lines * pitch});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
    if (!selected.empty() && std::exchange(followed_, selected.back()) != selected.back()) {
      const auto top =
          static_cast<float>(std::ranges::find(items_, followed_) - items_.begin()) * pitch;
      ImGui::SetScrollY(std::clamp(ImGui::GetScrollY(), top - (lines - 1) * pitch, top));
    }
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(items_.size()), pitch);
    while (clipper.Step()) {
      for (int line = clipper.DisplayStart; line < clipper.DisplayEnd; ++line)
        draw_item(items_[line], selected);
    }
    ImGui::PopStyleVar();
    ImGui::EndChild();
  }

  void draw_selected() {
    const scene::Items selected = editor_.selected();
    heading(selected.size() > 1 ? fmt::format("{} selected", selected.size()) : "Selected");
    if (selected.empty()) {
      paragraph(
          "Click something to change it, and Shift+click to add more. With the Move tool, "
          "Ctrl+drag on the floor selects all in a rectangle.");
      return;
    }
    const float width = share_of_line(2);
    if (button("Duplicate", "Ctrl+D", Emphasis::normal, width)) editor_.duplicate();
    ImGui::SameLine();
    if (button("Delete", "With all that depends on it (Delete)", Emphasis::normal, width))
      editor_.erase();
    const scene::Item item = selected.back().owner();
    if (selected.size() > 1) return draw_shared(selected);
    const auto name =
        settled_text("Name", item.name, row_label("Name", {}, colors::muted, em(1.35F)));
    if (name && *name != item.name) editor_.rename(item, *name);
    if (item.kind == scene::Item::body) draw_unit_hint(item);
    form_.draw(item.key());
  }

  /// The values that things of one kind can be given all at once.
  void draw_shared(const scene::Items& selected) {
    const scene::Item first = selected.front().owner();
    std::string key = first.key();
    for (const scene::Item& item : std::span(selected).subspan(1)) {
      if (item.kind != first.kind) return;
      key += "," + item.name;
    }
    paragraph("These show the first one's values, and set them for all.");
    for (const char* name :
         {"type", "mass", "density", "friction", "restitution", "material", "color", "explosive",
          "breakable", "sticky", "break_force", "break_torque", "at"})
      form_.draw(key + "." + name);
  }

  void draw_unit_hint(const scene::Item& body) {
    const std::optional<std::string> hint = scene::unit_hint(*lab_.scene().find_body(body.name));
    if (!hint) return;
    paragraph(*hint, colors::changed);
    if (!button("It is in centimetres", "Scales it, where it stands", Emphasis::primary, -1))
      return;
    const scene::Scene scene = lab_.session().edited_scene();
    const scene::Extent extent = scene::extent_of(scene, {body});
    editor_.commit(
        scene::transformed(scene, {body}, {.center = extent.foot(), .scale = glm::dvec3(0.01)}),
        "scaling " + body.name);
  }

  const Lab& lab_;
  Document& document_;
  Editor& editor_;
  Selection& selection_;
  Form& form_;
  FileDialog mesh_dialog_;
  std::uint64_t revision_ = 0;
  scene::Items items_;
  scene::Item followed_;  ///< What the list was last scrolled to.
};

}  // namespace

std::unique_ptr<Panel> make_edit_panel(const Lab& lab, Document& document, Editor& editor,
                                       Selection& selection, Form& form) {
  return std::make_unique<EditPanel>(lab, document, editor, selection, form);
}

}  // namespace impactlab::ui
