#include "impactlab/ui/viewer.hpp"

#include <algorithm>
#include <utility>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/record/framing.hpp"
#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/editor/editor.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/frame_clock.hpp"
#include "impactlab/ui/investigation.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/trial_setup.hpp"
#include "impactlab/ui/scene_browser.hpp"
#include "impactlab/ui/shortcuts.hpp"
#include "impactlab/ui/state_file.hpp"
#include "impactlab/ui/tools/tools.hpp"
#include "impactlab/ui/window.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;

/// After this long with nothing to show, frames come only with events or at the resting pace.
constexpr double time_to_rest = 1;     // s
constexpr double resting_wait = 0.15;  // s
constexpr double saving_interval = 2;  // s

/// Owns the parts of the window, gives each panel and tool those that it needs, and runs the loop.
class Viewer {
 public:
  Viewer(Opened opened, Preferences preferences, fs::path settings_file, fs::path state_file)
      : settings_file_(std::move(settings_file)),
        state_file_(std::move(state_file)),
        preferences_(std::move(preferences)),
        saved_(preferences_),
        lab_(std::move(opened.session), notices_),
        document_(std::move(opened.source), lab_, notices_),
        window_(preferences_),
        governor_(render::suggested_quality()) {
    // In the order of the top bar, and of the side bar.
    tools_.push_back(make_drag_tool(lab_, markup_));
    tools_.push_back(make_throw_tool(lab_, markup_));
    tools_.push_back(make_shoot_tool(lab_, markup_));
    tools_.push_back(make_push_tool(lab_, markup_));
    tools_.push_back(make_move_tool(lab_, editor_, selection_, markup_));
    tools_.push_back(make_charge_tool(lab_, markup_));
    tools_.push_back(make_strike_tool(lab_, markup_));

    panels_.push_back(make_scene_panel(lab_, form_, navigation_));
    panels_.push_back(make_capture_panel(lab_, document_, investigation_, selection_, viewpoint_,
                                         markup_, plots_, navigation_));
    panels_.push_back(make_parameters_panel(lab_, form_));
    panels_.push_back(make_inspect_panel(lab_, selection_, viewpoint_, markup_, plots_, form_,
                                         notices_, investigation_));
    panels_.push_back(make_time_panel(lab_, display_, plots_, form_, preferences_));
    panels_.push_back(make_view_panel(lab_, viewpoint_, display_, form_, preferences_));
    panels_.push_back(make_compare_panel(lab_, display_));
    panels_.push_back(make_sweep_panel(lab_, plots_, notices_));
    panels_.push_back(
        make_trials_panel(lab_, trial_setup_, display_, markup_, plots_, form_, notices_));
    panels_.push_back(make_tune_panel(lab_, trial_setup_, markup_, notices_));
    panels_.push_back(make_ballistics_panel(lab_, document_, markup_, plots_, form_, navigation_));
    panels_.push_back(make_edit_panel(lab_, document_, editor_, selection_, form_));
    panels_.push_back(make_advice_panel(lab_, document_, selection_, notices_));
    panels_.push_back(make_replay_panel(lab_, document_, selection_, markup_, notices_));
    panels_.push_back(
        make_record_panel(lab_, viewpoint_, display_, markup_, plots_, preferences_, notices_));

    const auto add = [&](std::vector<Shortcut> more) {
      std::ranges::move(more, std::back_inserter(shortcuts_));
    };
    add(playing_shortcuts(lab_, notices_));
    add({{"M", "Sound off or on", [this] { soundtrack_.toggle_mute(); }}});
    add(looking_shortcuts(selection_, viewpoint_, plots_, notices_));
    add(window_shortcuts(tools_, navigation_, requests_));
    for (const std::unique_ptr<Panel>& panel : panels_) add(panel->shortcuts());

    navigation_.tool = tools_.front()->badge().title;
    navigation_.page = preferences_.flag("page", true) ? panels_.front()->badge().title : "";
    display_.overlaid = preferences_.flag("overlaid", false);
    window_.gui().probing = !state_file_.empty();
    present_scene();
  }

  Notices& notices() { return notices_; }

  void run() {
    while (!quitting_) {
      const bool resting = quiet_for_ > time_to_rest;
      display_.frame_time = clock_.tick(lab_.scene().stepping);
      simulate(resting ? 0 : display_.frame_time);
      window_.poll(resting ? resting_wait : 0);
      draw();
      finish_frame();
    }
    save_settings();
  }

 private:
  /// A scene opens with its own camera, plots and overlays.
  void present_scene() {
    const scene::Scene& scene = lab_.scene();
    const render::Camera camera = record::opening_camera(scene, lab_.frame());
    viewpoint_ = {camera, camera, scene.direction.camera.follow};
    selection_.clear();
    choose_pages();
    plots_.reset(opening_plots(scene, lab_.frame()));

    const frame::Overlays defaults = record::overlays_of(scene);
    for (const frame::OverlaySwitch& overlay : frame::overlay_switches) {
      // The user's own choices add to those that a scene names, unless it asks for none.
      const bool usual = defaults.*overlay.flag;
      const bool chosen = preferences_.flag("overlay." + std::string(overlay.key), usual);
      const std::optional<scene::Texts>& named = scene.panel.overlays;
      display_.overlays.*overlay.flag = named ? usual || (chosen && !named->empty()) : chosen;
    }
  }

  /// A capture cannot be changed, so it has only the pages for looking.
  void choose_pages() {
    static const std::set<std::string_view> looking{capture_page, "Inspect", "View", "Replay",
                                                    "Record"};
    navigation_.hidden_pages.clear();
    for (const std::unique_ptr<Panel>& panel : panels_) {
      const std::string_view page = panel->badge().title;
      if (lab_.session().is_capture() ? !looking.contains(page)
                                      : page == capture_page && !document_.source().capture)
        navigation_.hidden_pages.insert(page);
    }
    if (document_.source().capture) {
      navigation_.page = capture_page;
      navigation_.tool = tools_.front()->badge().title;
    } else if (navigation_.page == capture_page) {
      navigation_.page = panels_.front()->badge().title;
    }
  }

  void simulate(double frame_time) {
    lab_.play(frame_time, clock_.deadline(display_.draw_time));
    plots_.observe(lab_.session());
    rig_.update();
    soundtrack_.update(viewpoint_.camera, frame_time);
    lab_.note_camera(viewpoint_.camera.eye, viewpoint_.camera.target, viewpoint_.camera.fov);
  }

  void draw() {
    const double start = clock_.seconds_since_tick();
    display_.framebuffer_size = window_.framebuffer_size();
    const std::optional<render::Quality> chosen =
        render::quality_named(preferences_.text("quality"));
    display_.quality = chosen ? *chosen : governor_.observe(display_.draw_time);

    window_.set_title((document_.has_changes() ? "* " : "") + title_of(lab_.scene()) +
                      " - Impact Lab");
    window_.begin_frame(static_cast<float>(preferences_.number("zoom", 1, 0.75, 3)));
    draw_panels();

    window_.clear(colors::panel);
    notices_.attempt([&] { stage_.render(); });
    tell_panels(&Panel::after_views);
    window_.draw_panels();
    tell_panels(&Panel::after_panels);
    window_.show();
    display_.draw_time = clock_.seconds_since_tick() - start;
  }

  void draw_panels() {
    const bool keys_are_free =
        !ImGui::GetIO().WantTextInput && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    if (keys_are_free) run_shortcuts(notices_, shortcuts_, window_.input().presses);
    for (const std::unique_ptr<Panel>& panel : panels_) guarded(notices_, [&] { panel->update(); });
    if (document_.is_loading()) markup_.status = "Opening the file";

    const auto page = std::ranges::find(panels_, navigation_.page,
                                        [](const auto& panel) { return panel->badge().title; });
    const bool has_lanes = page != panels_.end() && (*page)->has_lanes();
    const Layout layout = lay_out(vec(ImGui::GetIO().DisplaySize), shows_panels_,
                                  !navigation_.page.empty(), plots_.is_shown(), has_lanes);
    const auto in_hand = std::ranges::find(tools_, navigation_.tool,
                                           [](const auto& tool) { return tool->badge().title; });
    Tool* tool = (in_hand != tools_.end() ? *in_hand : tools_.front()).get();
    if (lab_.session().is_capture()) tool = nullptr;
    if (shows_panels_) {
      draw_top_bar(lab_, navigation_, notices_, layout.top_bar, tools_, requests_);
      draw_side_bar(navigation_, notices_, layout, panels_);
      if (layout.plots.height() > 0)
        draw_plot_strip(lab_, selection_, plots_, notices_, layout.plots);
      const TimeAxis axis =
          draw_transport_bar(lab_, plots_, soundtrack_, markup_.marks, layout.transport);
      if (has_lanes) {
        const Pane pane("lanes", layout.lanes, colors::bar, {0, 0});
        guarded(notices_, [&] { (*page)->draw_lanes(layout.lanes, axis); });
      }
    }
    stage_.interact(layout.view, tool, keys_are_free ? window_.input().flight() : glm::vec3(0));
    stage_.draw_labels();
    draw_cards(lab_, display_, markup_, notices_, layout.view, shows_panels_ ? tool : nullptr);
    guarded(notices_, [&] { document_.update(layout.view); });
    guarded(notices_, [&] { draw_dialogs(); });
  }

  void draw_dialogs() {
    if (const std::optional<std::string> name = browser_.draw(requests_)) {
      document_.open(*name);
      if (!navigation_.page.empty()) navigation_.page = panels_.front()->badge().title;
    }
    draw_shortcut_list(shortcuts_, requests_.shortcuts);

    if (requests_.open_file) open_dialog_.show(FileDialog::Purpose::open, "Open a file", {});
    if (const std::optional<fs::path> path = open_dialog_.draw()) open_file(*path);
    for (const fs::path& path : window_.input().drops) open_file(path);

    if (plots_.offer) {
      offer_ = *std::exchange(plots_.offer, std::nullopt);
      save_dialog_.show(FileDialog::Purpose::save, "Export", offer_.file_name,
                        {fs::path(offer_.file_name).extension().string()});
    }
    if (const std::optional<fs::path> path = save_dialog_.draw()) {
      files::write_file(*path, offer_.bytes);
      notices_.notify("Saved " + path->string());
    }
  }

  void open_file(const fs::path& path) {
    const auto takes_it = [&](const auto& panel) { return panel->open_file(path); };
    if (std::ranges::none_of(panels_, takes_it)) document_.open(path.string());
  }

  void tell_panels(void (Panel::*hook)()) {
    for (const std::unique_ptr<Panel>& panel : panels_) {
      notices_.attempt([&] { ((*panel).*hook)(); });
    }
  }

  void finish_frame() {
    const Input& input = window_.input();
    if (!state_file_.empty()) {
      const StateReport state{lab_,     document_,   selection_, viewpoint_,
                              display_, navigation_, notices_,   stage_};
      files::write_file(state_file_, state.text(frames_, !input.active && !input.has_backlog()));
    }

    const Requests requests = std::exchange(requests_, {});
    if (requests.toggle_panels) {
      shows_panels_ = !shows_panels_;
      if (!shows_panels_) notices_.notify("Tab brings the panels back");
    }
    if (requests.full_screen) window_.toggle_full_screen();
    if ((window_.take_close_request() || requests.quit) &&
        std::ranges::all_of(panels_, &Panel::may_quit)) {
      document_.quit([this] { quitting_ = true; });
    }

    const std::uint64_t openings = lab_.openings();
    lab_.run_changes();
    if (lab_.openings() != openings) present_scene();
    if (frames_++ == 0 || lab_.openings() != openings) clock_.forgive();

    const session::Session& session = lab_.session();
    const bool quiet = session.paused && !session.work() && !input.active &&
                       input.flight() == glm::vec3(0) && !ImGui::IsAnyItemActive() &&
                       markup_.status.empty() && !soundtrack_.is_sounding();
    quiet_for_ = quiet ? quiet_for_ + display_.frame_time : 0;
    markup_ = {};

    unsaved_for_ += display_.frame_time;
    if (unsaved_for_ > saving_interval) save_settings();
  }

  void save_settings() {
    unsaved_for_ = 0;
    window_.remember(preferences_);
    preferences_.set("page", !navigation_.page.empty());
    preferences_.set("overlaid", display_.overlaid);
    if (settings_file_.empty() || preferences_ == saved_) return;
    saved_ = preferences_;
    if (!notices_.attempt([&] { preferences_.write(settings_file_); })) settings_file_.clear();
  }

  fs::path settings_file_;
  fs::path state_file_;
  Preferences preferences_;
  Preferences saved_;

  Notices notices_;
  Lab lab_;
  Document document_;
  Selection selection_;
  Viewpoint viewpoint_;
  Display display_;
  Markup markup_;
  Navigation navigation_;
  TrialSetup trial_setup_;
  Plots plots_{preferences_};
  Investigation investigation_{lab_, document_, selection_, plots_, notices_};
  Form form_{lab_, navigation_};
  Editor editor_{lab_, selection_, viewpoint_, navigation_, notices_};
  Soundtrack soundtrack_{lab_, preferences_, notices_};

  Window window_;  // before all that holds OpenGL objects
  Stage stage_{lab_, selection_, viewpoint_, display_, markup_, navigation_, notices_};
  CameraRig rig_{lab_, viewpoint_, display_};
  FrameClock clock_;
  QualityGovernor governor_;
  std::vector<std::unique_ptr<Tool>> tools_;
  std::vector<std::unique_ptr<Panel>> panels_;
  std::vector<Shortcut> shortcuts_;
  Requests requests_;
  SceneBrowser browser_{document_};
  FileDialog open_dialog_;
  FileDialog save_dialog_;
  Offer offer_;

  bool shows_panels_ = true;
  bool quitting_ = false;
  std::int64_t frames_ = 0;
  double quiet_for_ = 0;
  double unsaved_for_ = 0;
};

}  // namespace

void run_viewer(const ViewerOptions& options) {
  Preferences preferences;
  fs::path settings_file = Preferences::default_path();
  std::string settings_problem;
  try {
    preferences.read(settings_file);
  } catch (const files::InputError& error) {
    settings_problem =
        std::string(error.what()) + ". It stays as it is, and no settings are saved.";
    settings_file.clear();
  }

  Opened opened = open_source({options.scene, options.overrides}, options.compare,
                              {options.threads, frame_budget(preferences)});
  opened.session->paused = options.paused;
  files::refuse_input(options.state_file);

  Viewer viewer(std::move(opened), std::move(preferences), settings_file, options.state_file);
  if (!settings_problem.empty()) viewer.notices().complain(settings_problem);
  viewer.run();
}

}  // namespace impactlab::ui
