#pragma once

#include <memory>
#include <span>

#include "impactlab/ui/display.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panel.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/soundtrack.hpp"

namespace impactlab::ui {

// The fixed parts of the window. Each is defined in the file of its name.

/// Where they go. A part that is hidden has no area.
struct Layout {
  Rect top_bar;
  Rect rail;
  Rect page;
  Rect view;
  Rect plots;
  Rect lanes;
  Rect transport;
};

Layout lay_out(glm::vec2 window, bool panels, bool page, bool plots, bool lanes);

/// The dialogs that the user has asked for in this frame.
struct Requests {
  bool scenes = false;
  bool open_file = false;
  bool shortcuts = false;
  bool quit = false;
  bool full_screen = false;
  bool toggle_panels = false;
};

void draw_top_bar(Lab& lab, Navigation& navigation, Notices& notices, const Rect& area,
                  std::span<const std::unique_ptr<Tool>> tools, Requests& requests);
void draw_side_bar(Navigation& navigation, Notices& notices, const Layout& layout,
                   std::span<const std::unique_ptr<Panel>> panels);
void draw_plot_strip(Lab& lab, const Selection& selection, Plots& plots, Notices& notices,
                     const Rect& area);
/// Returns where its timeline is.
TimeAxis draw_transport_bar(Lab& lab, Plots& plots, Soundtrack& soundtrack,
                            std::span<const Mark> marks, const Rect& area);
/// What floats over the view: the tool's options, progress and notices.
void draw_cards(Lab& lab, const Display& display, const Markup& markup, Notices& notices,
                const Rect& view, Tool* tool);

/// Runs what a panel draws. An exception becomes a notice, and what it left open in ImGui is
/// closed.
void guarded(Notices& notices, const std::function<void()>& draw);

}  // namespace impactlab::ui
