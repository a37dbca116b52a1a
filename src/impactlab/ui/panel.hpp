#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/icons.hpp"
#include "impactlab/ui/picking.hpp"
#include "impactlab/ui/time_axis.hpp"

namespace impactlab::ui {

/// How a panel or a tool presents itself. The views refer to static text.
struct Badge {
  std::string_view title;  ///< One short word, which also names it in the settings.
  std::string_view help;
  Icon icon = Icon::scene;
};

struct Shortcut {
  std::string keys;  ///< Such as `F12`, `Delete` or `Ctrl+Shift+S`, with Ctrl, Alt, Shift in order.
  std::string help;
  std::function<void()> action;
  bool repeats = false;
};

/// The mouse in the 3D view.
struct Pointer {
  render::Camera camera;  ///< Of the view under it.
  glm::vec2 pixel{0};     ///< From that view's top left.
  glm::vec2 view_size{1};
  render::CameraRay ray;
  std::optional<Hit> hit;
  bool pressed = false;  ///< The left button went down in this frame.
  bool down = false;
  bool released = false;
  bool dragged = false;  ///< It has moved by more than a few pixels since it went down.
  bool shift = false;
  bool control = false;
  glm::vec2 corner{0};  ///< Of the view, in the window.
};

/// What the left mouse button does in the 3D view. Each has a button in the tool bar.
class Tool {
 public:
  virtual ~Tool() = default;

  virtual Badge badge() const = 0;
  /// Called in each frame in which the mouse is over the view, or was pressed there and is held or
  /// just released. Returns whether it takes the mouse; otherwise a drag orbits the camera and a
  /// click selects.
  virtual bool use(const Pointer& pointer) = 0;
  /// Called in each frame while it is in hand, after any `use`. Only the view's part of `view` is
  /// set.
  virtual void draw(const Pointer& /*view*/) {}

  /// Its few controls, in a line at the foot of the view.
  virtual void draw_options() {}
};

/// A page of the side bar, with whatever goes with it. Like a tool, it is constructed with the
/// parts of the window that it needs. An exception from any of these functions becomes a notice.
class Panel {
 public:
  virtual ~Panel() = default;

  virtual Badge badge() const = 0;
  /// Its ImGui widgets, while it is the open page. The page is about 22 em wide and scrolls.
  virtual void draw() = 0;

  /// While it is the open page, it may have lanes of keys above the timeline.
  virtual bool has_lanes() const { return false; }
  virtual void draw_lanes(const Rect& /*area*/, const TimeAxis& /*axis*/) {}

  /// Once in every frame, open or not, within the ImGui frame and before the views are drawn.
  virtual void update() {}
  /// The window's framebuffer now holds the 3D views alone, and then the panels as well.
  virtual void after_views() {}
  virtual void after_panels() {}

  /// A file was dropped on the window or chosen with Open. Returns whether it took it; a file that
  /// no panel takes is opened as a scene.
  virtual bool open_file(const std::filesystem::path& /*path*/) { return false; }
  /// The user wants to close the window. A panel that refuses says why.
  virtual bool may_quit() { return true; }

  /// Asked once.
  virtual std::vector<Shortcut> shortcuts() { return {}; }
};

}  // namespace impactlab::ui
