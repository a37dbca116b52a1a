#pragma once

#include <glm/vec2.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/render/view.hpp"
#include "impactlab/scene/settings.hpp"
#include "impactlab/session/session.hpp"
#include "impactlab/ui/picking.hpp"
#include "impactlab/ui/preferences.hpp"
#include "impactlab/ui/series.hpp"

namespace impactlab::ui {

/// Text beside a point of the world.
struct Label {
  glm::vec3 point{0};
  std::string text;
  glm::vec3 color{1};
};

struct Notice {
  std::string text;
  bool is_error = false;
  double age = 0;  ///< Seconds.
};

/// A body or a joint, by name, so that it holds across variants and restarts.
struct Selection {
  std::string body;
  std::string joint;
};

/// A plot under the view: frame::Measure paths against simulated time.
struct PlotChoice {
  std::string title;
  std::vector<std::string> paths;
};

/// Data that waits for the user to name its file.
struct Offer {
  std::string file_name;
  std::string bytes;
};

/// Where the scene came from.
struct Source {
  std::string name;  ///< A built-in name or a path; empty for a replay.
  std::vector<scene::Override> overrides;
  std::vector<std::filesystem::path> files;  ///< Those on disk that went into it.
};

/// What the panels and tools share.
class Context {
 public:
  Context(std::unique_ptr<session::Session> session, Source origin, Preferences stored);

  /// Another one after `open`. Change it only within `later`.
  session::Session& session() { return *session_; }
  const session::Session& session() const { return *session_; }
  const scene::Scene& scene() const { return session_->scene(); }

  /// scene::settings, kept until the scene changes.
  const std::vector<scene::Setting>& settings(std::string_view key);
  /// What the scene's file has for a key; null if it has no such key.
  const scene::Value* file_value(std::string_view key);

  /// What is on show of a variant, blended. Without an index, of the one that was last clicked.
  const frame::Frame& frame(std::size_t variant) const { return frames_.at(variant); }
  const frame::Frame& frame() const { return frames_.at(focus); }
  const frame::Body* selected_body() const { return frame().find(selection.body); }

  // Changes wait until the frame is drawn, so that no reference goes stale under a panel. One that
  // fails becomes a notice.

  void later(std::function<void()> change);
  void set(std::string key, std::string value, bool continues = false);
  void apply(sim::Command command);
  /// As session::Session::replace_scene and restyle. The camera stays.
  void replace_scene(scene::Scene scene, std::string label, bool continues = false);
  void restyle(scene::Scene scene, std::string label, bool continues = false);
  /// Starts a new session, with the scene's own camera, plots and overlays.
  void open(std::string name_or_path, std::vector<scene::Override> overrides = {});
  void open(std::shared_ptr<const replay::Replay> replay);
  /// Shows a plot under the view.
  void add_plot(PlotChoice plot);
  /// Closes the window without asking the panels.
  void quit() { quitting_ = true; }

  void notify(std::string text);
  void complain(std::string text);
  /// Runs `action` now, and turns an exception into a complaint. Returns whether it went well.
  bool attempt(const std::function<void()>& action);

  /// These grow with each `open`, and with each change of the scene, `open` included.
  std::uint64_t openings() const { return openings_; }
  std::uint64_t revision() const { return revision_base_ + session_->revision(); }

  Source source;
  Preferences preferences;
  Selection selection;
  std::size_t focus = 0;  ///< The variant that was last clicked.
  std::string page;       ///< The title of the open panel; empty for none.
  std::string tool;       ///< The title of the tool in hand.

  render::Camera camera;
  render::Camera home;     ///< The scene's own.
  std::string follow;      ///< The body that the camera keeps its place beside.
  bool centering = false;  ///< The camera glides until that body is in the middle.
  render::Quality quality = render::Quality::low;
  frame::Overlays overlays;
  bool overlaid = false;  ///< Variants show as ghosts in one view, rather than side by side.
  std::vector<PlotChoice> plots;
  Series series;
  Pace pace;
  std::optional<Offer> offer;

  // Drawn in every view, and emptied after each frame.
  render::Sketch sketch;
  std::vector<Label> labels;
  frame::BodyId hovered = frame::no_body;
  std::string status;  ///< A few words for the top of the view, such as "Recording".

  double frame_time = 0;  ///< The wall time of the last frame, in seconds.
  double draw_time = 0;   ///< The part of it that went into drawing.
  glm::ivec2 framebuffer_size{0};
  render::Viewport view_area;  ///< The part of the framebuffer that the 3D views fill.
  std::vector<Notice> notices;

  // For the viewer's loop.

  void run_changes();
  void refresh_frames();
  bool is_quitting() const { return quitting_; }

 private:
  using Lookups = std::map<std::string, std::vector<scene::Setting>, std::less<>>;

  void adopt(std::unique_ptr<session::Session> session, Source origin);

  std::unique_ptr<session::Session> session_;
  std::vector<frame::Frame> frames_;
  std::vector<std::function<void()>> changes_;
  Lookups settings_;
  Lookups file_settings_;
  std::uint64_t looked_up_revision_ = 0;
  std::uint64_t series_generation_ = 0;
  std::uint64_t openings_ = 0;
  std::uint64_t revision_base_ = 0;
  bool quitting_ = false;
};

/// The scene without the overrides that it was loaded with.
scene::Scene file_scene_of(const Source& source, const scene::Scene& loaded);

/// Loads a scene into a session. With no `compare`, the scene's own `panel.compare` applies, unless
/// an override sets its key. Throws files::InputError.
std::unique_ptr<session::Session> open_session(Source& source, const std::string& compare,
                                               const session::SessionOptions& options);

}  // namespace impactlab::ui
