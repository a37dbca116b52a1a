#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/preferences.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

void draw_overlays(Display& display, Preferences& preferences) {
  heading("Overlays");
  for (const frame::OverlaySwitch& overlay : frame::overlay_switches) {
    bool& on = display.overlays.*overlay.flag;
    if (toggle(overlay.label, on, overlay.help)) {
      preferences.set("overlay." + std::string(overlay.key), on);
    }
  }
}

void draw_camera(const Lab& lab, Viewpoint& viewpoint) {
  heading("Camera");
  double fov = viewpoint.camera.fov;
  if (slider("Field of view", fov, {10, 110, "°"})) viewpoint.camera.fov = static_cast<float>(fov);

  constexpr std::size_t most_names = 100;
  std::vector<std::string> names{"nothing"};
  for (const frame::Body& body : lab.frame().bodies) {
    if (body.info->type != frame::BodyType::fixed && !body.info->splinter &&
        names.size() < most_names) {
      names.push_back(body.info->name);
    }
  }
  std::string followed = viewpoint.follow.empty() ? names.front() : viewpoint.follow;
  if (choice("Follow", followed, names, "F follows the selected body")) {
    viewpoint.follow = followed == names.front() ? "" : followed;
    viewpoint.centering = true;
  }
  if (button("Scene's camera", "Back to where it opened (H)")) viewpoint.camera = viewpoint.home;
  ImGui::SameLine();
  if (button("Show all", "Frame everything that moves")) {
    viewpoint.camera = framing(viewpoint.camera, lab.frame());
  }
}

void draw_display(const Display& display, Preferences& preferences) {
  heading("Display");
  const bool is_chosen = render::quality_named(preferences.text("quality")).has_value();
  const std::string unchosen =
      is_chosen ? "auto" : fmt::format("auto: {}", render::preset(display.quality).name);
  std::vector<std::string_view> names{unchosen};
  std::string help = "auto: by the driver, and lower if drawing is slow";
  for (const render::QualityPreset& preset : render::quality_presets) {
    names.push_back(preset.name);
    help += fmt::format("\n{}: {}", preset.name, preset.help);
  }
  int quality = is_chosen ? 1 + static_cast<int>(display.quality) : 0;
  if (choice("Quality", quality, names, help)) {
    preferences.set("quality", std::string(quality == 0 ? "auto" : names[quality]));
  }

  static constexpr std::array zooms{0.85, 1.0, 1.15, 1.3, 1.5, 2.0};
  static constexpr std::array<std::string_view, zooms.size()> zoom_names{"85%",  "100%", "115%",
                                                                         "130%", "150%", "200%"};
  const double now = preferences.number("zoom", 1, zooms.front(), zooms.back());
  int zoom = static_cast<int>(std::ranges::lower_bound(zooms, now) - zooms.begin());
  if (choice("Size of the panels", zoom, zoom_names,
             "On top of the screen's own scale, as far as the window has room")) {
    preferences.set("zoom", zooms.at(zoom));
  }
}

class ViewPanel final : public Panel {
 public:
  ViewPanel(const Lab& lab, Viewpoint& viewpoint, Display& display, Form& form,
            Preferences& preferences)
      : lab_(lab),
        viewpoint_(viewpoint),
        display_(display),
        form_(form),
        preferences_(preferences) {}

  Badge badge() const override {
    return {"View", "Overlays, camera, quality and light", Icon::eye};
  }

  void draw() override {
    draw_overlays(display_, preferences_);
    draw_camera(lab_, viewpoint_);
    draw_display(display_, preferences_);
    heading("Light and place");
    form_.draw("look");
  }

 private:
  const Lab& lab_;
  Viewpoint& viewpoint_;
  Display& display_;
  Form& form_;
  Preferences& preferences_;
};

}  // namespace

std::unique_ptr<Panel> make_view_panel(const Lab& lab, Viewpoint& viewpoint, Display& display,
                                       Form& form, Preferences& preferences) {
  return std::make_unique<ViewPanel>(lab, viewpoint, display, form, preferences);
}

}  // namespace impactlab::ui
