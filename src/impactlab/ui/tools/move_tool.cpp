#include <fmt/core.h>

#include <array>

#include "impactlab/scene/tables.hpp"
#include "impactlab/ui/controls.hpp"
#include "impactlab/ui/editor/editor.hpp"
#include "impactlab/ui/editor/gizmo.hpp"
#include "impactlab/ui/editor/markers.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/number_field.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

/// In the order of Gizmo::Mode.
constexpr std::array<std::string_view, 3> gizmo_modes{"Move", "Turn", "Scale"};

std::string in_words(const scene::Transform& change, const Handle& handle) {
  if (handle.kind == Handle::Kind::ring)
    return fmt::format("Turned by {:.0f}°", glm::degrees(glm::angle(change.turn)));
  if (handle.kind == Handle::Kind::grow || handle.kind == Handle::Kind::stretch)
    return fmt::format("Scaled to {:.0f}%", 100 * change.scale[handle.axis]);
  const glm::dvec3 move = scene::tidy(change.move);
  return fmt::format("Moved by {:g}, {:g}, {:g} m", move.x, move.y, move.z);
}

/// Selects things, and changes where the scene places them: by the gizmo, or by dragging a body.
class MoveTool final : public Tool {
 public:
  MoveTool(Lab& lab, Editor& editor, Selection& selection, Markup& markup)
      : lab_(lab), editor_(editor), selection_(selection), markup_(markup) {}

  Badge badge() const override {
    return {move_tool, "Select things, and move, turn or scale them", Icon::move};
  }

  bool use(const Pointer& pointer) override {
    refresh();
    if (!pointer.down && !pointer.released) hover(pointer);
    if (pointer.pressed) take_hold(pointer);
    if (hold_ && pointer.dragged && pointer.down) drag(*hold_, pointer);
    if (band_ && pointer.dragged) stretch_band(*band_, pointer);
    const bool has_mouse = (hold_ || band_) && pointer.dragged;
    if (!pointer.released) return has_mouse;
    hold_.reset();
    band_.reset();
    const std::optional<scene::Item> marker = markers_.under(pointer);
    if (pointer.dragged || !marker) return has_mouse || lit_;
    selection_.pick(*marker, pointer.shift || pointer.control);
    return true;
  }

  void draw(const Pointer& view) override {
    refresh();
    markers_.draw(markup_, view, items_);
    if (!has_gizmo_) return;
    if (lab_.session().time() > 0 && !hold_) {
      // The bodies have left the places that the gizmo changes.
      markup_.sketch.box({}, extent_.low, extent_.high, {{to_srgb(colors::accent), 0.6F}, 1.2F});
    }
    gizmo_.draw(markup_.sketch, view, lit_);
    for (const Handle& handle : gizmo_.handles(view)) {
      if (const auto pixel = view.camera.project(gizmo_.grip(handle, view), view.view_size))
        probe("gizmo " + handle.name(), {view.corner + *pixel - 2.0F, view.corner + *pixel + 2.0F});
    }
    if (!hold_) lit_.reset();
  }

  void draw_options() override {
    int mode = static_cast<int>(gizmo_.mode);
    if (segments("gizmo", mode, gizmo_modes, em(11))) {
      gizmo_.mode = static_cast<Gizmo::Mode>(mode);
      seen_.reset();
    }
    ImGui::SameLine(0, em(0.9F));
    ImGui::AlignTextToFramePadding();
    text("Snap", colors::muted);
    ImGui::SameLine();
    if (switch_control("Snap", snaps_)) snaps_ = !snaps_;
    if (snaps_) draw_step();
    ImGui::SameLine(0, em(0.9F));
    if (button("Drop", "Stand the selection on the surface under it (B)")) editor_.drop();
  }

 private:
  /// A drag, from the press of the button.
  struct Hold {
    Gizmo gizmo;
    Handle handle;
    Pointer start;
    std::optional<scene::Item> taken;   ///< If the drag is on the thing itself.
    std::optional<scene::Scene> scene;  ///< As it was, once the mouse has moved.
    std::optional<scene::Transform> last;
  };

  void draw_step() {
    ImGui::SameLine();
    const auto edit = [](double& step, const SliderRange& range) {
      const NumberEdit typed =
          number_field("Snap step", step, {range, range.low, range.high, {}, em(5)});
      if (typed.changed) step = typed.value;
    };
    if (gizmo_.mode == Gizmo::Mode::move) edit(steps_.length, {0.001, 10, "m", true});
    if (gizmo_.mode == Gizmo::Mode::turn) edit(steps_.angle, {1, 90, "°", false, true});
    if (gizmo_.mode == Gizmo::Mode::scale) edit(steps_.factor, {0.01, 1, "×", true});
  }

  void refresh() {
    if (seen_ && seen_->first == lab_.revision() && seen_->second == selection_.items()) return;
    const scene::Scene& scene = lab_.scene();
    if (!seen_ || seen_->first != lab_.revision()) markers_ = Markers(scene);
    seen_.emplace(lab_.revision(), selection_.items());
    items_ = editor_.selected();
    extent_ = scene::extent_of(scene, items_);
    const bool is_one_body = items_.size() == 1 && items_[0].kind == scene::Item::body;
    const bool has_size = is_one_body || items_.size() > 1;
    has_gizmo_ = !extent_.empty() && (has_size || gizmo_.mode != Gizmo::Mode::scale);
    if (extent_.empty()) return;
    gizmo_.center = extent_.center();
    gizmo_.stretches = is_one_body;
    gizmo_.axes = Gizmo{}.axes;
    if (is_one_body && gizmo_.mode == Gizmo::Mode::scale)
      gizmo_.axes = scene::table_of(scene.bodies, items_[0]).placement.quaternion();
  }

  bool is_selected(const scene::Item& item) const {
    return std::ranges::count(items_, scene::Item{item.kind, item.source()}) > 0;
  }

  /// A drag that starts on the floor is meant for the camera.
  const frame::Body* body_under(const Pointer& pointer) const {
    const frame::Body* body = pointer.hit ? lab_.frame().find(pointer.hit->body) : nullptr;
    return body != nullptr && !is_scenery(*body, pointer) ? body : nullptr;
  }

  static bool is_scenery(const frame::Body& body, const Pointer& pointer) {
    const glm::vec3 size = body.high - body.low;
    return body.info->type == frame::BodyType::fixed &&
           std::min(size.x, size.z) > pointer.camera.distance();
  }

  void hover(const Pointer& pointer) {
    lit_ = has_gizmo_ ? gizmo_.handle_at(pointer) : std::nullopt;
    const frame::Body* body = body_under(pointer);
    if (!lit_ && body != nullptr && !markers_.under(pointer)) markup_.hovered = body->id;
  }

  void take_hold(const Pointer& pointer) {
    hover(pointer);
    hold_.reset();
    Gizmo free;
    std::optional<scene::Item> taken = markers_.under(pointer);
    const frame::Body* body = body_under(pointer);
    if (lit_) {
      hold_ = Hold{gizmo_, *lit_, pointer};
      return;
    }
    if (taken) {
      free.center = scene::place_of(lab_.scene(), *taken).value();
    } else if (body != nullptr) {
      taken = {scene::Item::body, body->info->name};
      free.center = pointer.hit.value().point;
    } else {
      if (pointer.control) band_ = pointer.pixel;
      return;
    }
    const auto kind = pointer.control ? Handle::Kind::ring
                      : pointer.shift ? Handle::Kind::arrow
                                      : Handle::Kind::plane;
    hold_ = Hold{free, {kind, 1}, pointer, taken};
  }

  void drag(Hold& hold, const Pointer& pointer) {
    if (!hold.scene) {
      if (hold.taken && !is_selected(*hold.taken)) selection_.set(*hold.taken);
      refresh();
      if (hold.handle.kind == Handle::Kind::ring) hold.gizmo.center = gizmo_.center;
      hold.scene = lab_.session().edited_scene();
    }
    const auto change =
        hold.gizmo.drag(hold.handle, hold.start, pointer, snaps_ ? steps_ : Snapping{});
    if (hold.last) markup_.status = in_words(*hold.last, hold.handle);
    if (!change || change == hold.last || items_.empty()) return;
    const bool continues = std::exchange(hold.last, change).has_value();
    editor_.commit(scene::transformed(*hold.scene, items_, *change),
                   "placing " + items_.back().name, continues);
  }

  /// Selects all whose middle lies in the rectangle.
  void stretch_band(glm::vec2 start, const Pointer& pointer) {
    const Rect band{glm::min(start, pointer.pixel), glm::max(start, pointer.pixel)};
    const Rect shown{band.low + pointer.corner, band.high + pointer.corner};
    fill(shown, with_alpha(colors::accent, 40));
    ImGui::GetWindowDrawList()->AddRect(im(shown.low), im(shown.high), colors::accent);
    const auto is_inside = [&](const glm::vec3& point) {
      const std::optional<glm::vec2> pixel = pointer.camera.project(point, pointer.view_size);
      return pixel && band.contains(*pixel);
    };
    scene::Items inside;
    for (const frame::Body& body : lab_.frame().bodies) {
      if (!is_scenery(body, pointer) && is_inside(body.center_of_mass()))
        inside.push_back({scene::Item::body, body.info->name});
    }
    for (const Markers::Marker& marker : markers_.all()) {
      if (is_inside(marker.point)) inside.push_back(marker.item);
    }
    selection_.set_all(scene::sources_in(lab_.scene(), inside));
  }

  Lab& lab_;
  Editor& editor_;
  Selection& selection_;
  Markup& markup_;

  bool snaps_ = false;
  Snapping steps_{0.1, 15, 0.1};
  std::optional<Hold> hold_;
  std::optional<glm::vec2> band_;  ///< The corner where a rectangle of selection began.
  std::optional<Handle> lit_;

  // These follow from the scene's revision and the selection.
  std::optional<std::pair<std::uint64_t, scene::Items>> seen_;
  scene::Items items_;
  scene::Extent extent_;
  Markers markers_;
  Gizmo gizmo_;
  bool has_gizmo_ = false;
};

}  // namespace

std::unique_ptr<Tool> make_move_tool(Lab& lab, Editor& editor, Selection& selection,
                                     Markup& markup) {
  return std::make_unique<MoveTool>(lab, editor, selection, markup);
}

}  // namespace impactlab::ui
