#include "impactlab/ui/viewer.hpp"

#include <algorithm>
#include <utility>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/file_dialog.hpp"
#include "impactlab/ui/frame_clock.hpp"
#include "impactlab/ui/panels/panels.hpp"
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

/// The loop that ties the window, the session and the panels together.
class Viewer {
 public:
  Viewer(Context& context, fs::path settings_file, fs::path state_file)
      : context_(context),
        settings_file_(std::move(settings_file)),
        state_file_(std::move(state_file)),
        saved_(context.preferences),
        window_(context.preferences),
        governor_(render::suggested_quality()),
        panels_(make_panels()) {
    for (const auto make : {make_drag_tool, make_throw_tool, make_shoot_tool, make_push_tool}) {
      tools_.push_back(own_tools_.emplace_back(make()).get());
    }
    for (const std::unique_ptr<Panel>& panel : panels_) {
      if (Tool* tool = panel->tool()) tools_.push_back(tool);
    }
    shortcuts_ = general_shortcuts(tools_, requests_);
    for (const std::unique_ptr<Panel>& panel : panels_) {
      std::ranges::move(panel->shortcuts(), std::back_inserter(shortcuts_));
    }
    context_.tool = tools_.front()->badge().title;
    context_.page = context_.preferences.flag("page", true) ? panels_.front()->badge().title : "";
    context_.overlaid = context_.preferences.flag("overlaid", false);
    window_.gui().probing = !state_file_.empty();
  }

  void run() {
    while (!context_.is_quitting()) {
      const bool resting = quiet_for_ > time_to_rest;
      context_.frame_time = clock_.tick(context_.scene().stepping);
      simulate(resting ? 0 : context_.frame_time);
      window_.poll(resting ? resting_wait : 0);
      draw();
      finish_frame();
    }
    save_settings();
  }

 private:
  void simulate(double frame_time) {
    session::Session& session = context_.session();
    context_.attempt([&] { session.update(frame_time, clock_.deadline(context_.draw_time)); });
    context_.refresh_frames();
    rig_.update(context_);
    session.note_camera(context_.camera.eye, context_.camera.target, context_.camera.fov);

    std::string failures;
    for (std::size_t i = 0; i < session.runs().size(); ++i) {
      const std::string& failure = session.track(i).failure();
      if (!failure.empty()) failures += (failures.empty() ? "" : "\n") + failure;
    }
    if (std::exchange(failures_, failures) != failures && !failures.empty()) {
      context_.complain("The run stopped: " + failures);
    }
  }

  void draw() {
    const double start = clock_.seconds_since_tick();
    context_.framebuffer_size = window_.framebuffer_size();
    const std::optional<render::Quality> chosen =
        render::quality_named(context_.preferences.text("quality"));
    context_.quality = chosen ? *chosen : governor_.observe(context_.draw_time);
    window_.set_title(title_of(context_.scene()) + " - Impact Lab");

    window_.begin_frame(static_cast<float>(context_.preferences.number("zoom", 1, 0.75, 3)));
    draw_panels();
    window_.clear(colors::panel);
    context_.attempt([&] { stage_.render(context_); });
    tell_panels(&Panel::after_views);
    window_.draw_panels();
    tell_panels(&Panel::after_panels);
    window_.show();
    context_.draw_time = clock_.seconds_since_tick() - start;
  }

  void draw_panels() {
    const bool keys_are_free =
        !ImGui::GetIO().WantTextInput && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    if (keys_are_free) run_shortcuts(context_, shortcuts_, window_.input().presses);
    for (const std::unique_ptr<Panel>& panel : panels_) {
      guarded(context_, [&] { panel->update(context_); });
    }

    const Layout layout = lay_out(vec(ImGui::GetIO().DisplaySize), shows_panels_,
                                  !context_.page.empty(), shows_plots(context_));
    const auto in_hand = std::ranges::find(tools_, context_.tool,
                                           [](const Tool* tool) { return tool->badge().title; });
    Tool* tool = in_hand != tools_.end() ? *in_hand : tools_.front();
    if (shows_panels_) {
      draw_top_bar(context_, layout.top_bar, tools_, requests_);
      draw_side_bar(context_, layout, panels_);
      if (layout.plots.height() > 0) draw_plot_strip(context_, layout.plots);
      draw_transport_bar(context_, layout.transport);
    }
    stage_.interact(context_, layout.view, tool,
                    keys_are_free ? window_.input().flight() : glm::vec3(0));
    stage_.draw_labels(context_);
    draw_cards(context_, layout.view, shows_panels_ ? tool : nullptr);
    guarded(context_, [&] { draw_dialogs(); });
  }

  void draw_dialogs() {
    if (const std::optional<std::string> name = browser_.draw(context_, requests_)) {
      context_.open(*name);
      if (!context_.page.empty()) context_.page = panels_.front()->badge().title;
    }
    draw_shortcut_list(shortcuts_, requests_.shortcuts);

    if (requests_.open_file) open_dialog_.show(FileDialog::Purpose::open, "Open a file", {});
    if (const std::optional<fs::path> path = open_dialog_.draw()) open_file(*path);
    for (const fs::path& path : window_.input().drops) open_file(path);

    if (context_.offer) {
      offer_ = *std::exchange(context_.offer, std::nullopt);
      save_dialog_.show(FileDialog::Purpose::save, "Export", offer_.file_name,
                        {fs::path(offer_.file_name).extension().string()});
    }
    if (const std::optional<fs::path> path = save_dialog_.draw()) {
      files::write_file(*path, offer_.bytes);
      context_.notify("Saved " + path->string());
    }
  }

  void open_file(const fs::path& path) {
    const auto takes_it = [&](const auto& panel) { return panel->open_file(context_, path); };
    if (std::ranges::none_of(panels_, takes_it)) context_.open(path.string());
  }

  void tell_panels(void (Panel::*hook)(Context&)) {
    for (const std::unique_ptr<Panel>& panel : panels_) {
      context_.attempt([&] { ((*panel).*hook)(context_); });
    }
  }

  void finish_frame() {
    const Input& input = window_.input();
    if (!state_file_.empty()) {
      files::write_file(state_file_, describe_state(context_, stage_, frames_,
                                                    !input.active && !input.has_backlog()));
    }
    const Requests requests = std::exchange(requests_, {});
    if (requests.toggle_panels) {
      shows_panels_ = !shows_panels_;
      if (!shows_panels_) context_.notify("Tab brings the panels back");
    }
    if (requests.full_screen) window_.toggle_full_screen();
    if (window_.take_close_request() || requests.quit) {
      const auto agrees = [&](const auto& panel) { return panel->may_quit(context_); };
      if (std::ranges::all_of(panels_, agrees)) context_.quit();
    }

    const std::uint64_t openings = context_.openings();
    context_.run_changes();
    if (frames_++ == 0 || context_.openings() != openings) clock_.forgive();

    const session::Session& session = context_.session();
    const bool quiet = session.paused && !session.work() && !input.active &&
                       input.flight() == glm::vec3(0) && !ImGui::IsAnyItemActive() &&
                       context_.status.empty();
    quiet_for_ = quiet ? quiet_for_ + context_.frame_time : 0;
    context_.sketch.clear();
    context_.labels.clear();
    context_.status.clear();
    context_.hovered = frame::no_body;

    unsaved_for_ += context_.frame_time;
    if (unsaved_for_ > saving_interval) save_settings();
  }

  void save_settings() {
    unsaved_for_ = 0;
    Preferences& preferences = context_.preferences;
    window_.remember(preferences);
    preferences.set("page", !context_.page.empty());
    preferences.set("overlaid", context_.overlaid);
    if (settings_file_.empty() || preferences == saved_) return;
    saved_ = preferences;
    if (!context_.attempt([&] { preferences.write(settings_file_); })) settings_file_.clear();
  }

  Context& context_;
  fs::path settings_file_;
  fs::path state_file_;
  Preferences saved_;

  Window window_;  // before all that holds OpenGL objects
  Stage stage_;
  CameraRig rig_;
  FrameClock clock_;
  QualityGovernor governor_;

  std::vector<std::unique_ptr<Panel>> panels_;
  std::vector<std::unique_ptr<Tool>> own_tools_;
  std::vector<Tool*> tools_;
  std::vector<Shortcut> shortcuts_;
  Requests requests_;
  SceneBrowser browser_;
  FileDialog open_dialog_;
  FileDialog save_dialog_;
  Offer offer_;

  std::string failures_;
  bool shows_panels_ = true;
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

  const session::SessionOptions session_options{options.threads, frame_budget(preferences)};
  Source source{options.scene, options.overrides};
  std::unique_ptr<session::Session> session;
  if (replay::is_replay(options.scene)) {
    session = std::make_unique<session::Session>(
        std::make_shared<const replay::Replay>(options.scene), session_options);
    session->set(options.overrides);
    if (!options.compare.empty()) session->compare(analysis::parse_variants(options.compare));
    source = {};
  } else {
    session = open_session(source, options.compare, session_options);
  }
  session->paused = options.paused;

  Context context(std::move(session), std::move(source), std::move(preferences));
  if (!settings_problem.empty()) context.complain(settings_problem);
  Viewer(context, settings_file, options.state_file).run();
}

}  // namespace impactlab::ui
