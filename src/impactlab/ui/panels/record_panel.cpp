#include <fmt/chrono.h>
#include <fmt/core.h>
#include <imgui.h>

#include <list>

#include "impactlab/files/output_file.hpp"
#include "impactlab/platform/job.hpp"
#include "impactlab/record/live_capture.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panels/direction_editor.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/range_render.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/preferences.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* folder_key = "record.folder";
constexpr const char* panels_key = "record.panels";
constexpr double smooth_frame_time = 1.0 / 50;  // s; a slower window is captured at 30 frames/s

/// The scene's name and the time of day, in the chosen folder, with no extension yet.
fs::path new_stem(const Lab& lab, const Preferences& preferences) {
  const fs::path folder =
      fs::absolute(fs::path(preferences.text(folder_key)) / ".").lexically_normal();
  std::error_code ignored;  // a failure shows when the file is written
  fs::create_directories(folder, ignored);
  return folder / fmt::format("{}-{:%Y%m%d-%H%M%S}", fs::path(lab.scene().name).stem().string(),
                              fmt::localtime(std::time(nullptr)));
}

class RecordPanel final : public Panel {
 public:
  RecordPanel(Lab& lab, Viewpoint& viewpoint, const Display& display, Markup& markup,
              const Plots& plots, Preferences& preferences, Notices& notices)
      : lab_(lab),
        display_(display),
        markup_(markup),
        preferences_(preferences),
        notices_(notices),
        direction_(lab, viewpoint, display, markup, plots, notices),
        range_(lab, viewpoint, display) {}

  Badge badge() const override {
    return {"Record", "Screenshots, videos and the camera's shots", Icon::camera};
  }

  std::vector<Shortcut> shortcuts() override {
    return {{"F12", "Save a screenshot", [this] { screenshot_wanted_ = true; }},
            {"F9", "Start or stop recording", [this] { switch_capture(); }},
            {"K", "Make this view a shot at the playhead", [this] { direction_.add_shot(); }},
            {"V", "Preview the video, or stop", [this] { direction_.toggle_preview(); }}};
  }

  void draw() override {
    draw_capture();
    if (section("Render a range", true) && range_.draw())
      range_.start(new_stem(lab_, preferences_));
    direction_.draw();
  }

  bool has_lanes() const override { return true; }
  void draw_lanes(const Rect& area, const TimeAxis& axis) override {
    direction_.draw_lanes(area, axis);
  }

  void update() override {
    collect();
    if (range_.is_running()) markup_.status = range_.caption();
    if (capture_) markup_.status = fmt::format("Recording {:.0f} s (F9 stops)", seconds());
    const glm::vec2 size = range_.size();
    direction_.update(size.x / size.y);
  }

  void after_views() override {
    if (!with_panels_) grab(display_.view_area);
  }

  void after_panels() override {
    if (with_panels_) grab(area());
    if (!capture_) with_panels_ = preferences_.flag(panels_key, false);
  }

  bool may_quit() override {
    if (capture_) switch_capture();  // its file is finished as the panel is destroyed
    if (range_.is_running())
      notices_.notify("A video is being rendered. Wait for it, or cancel it on the Record page.");
    return !range_.is_running();
  }

 private:
  void draw_capture() {
    heading("This window");
    const float half = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    if (button("Screenshot", "Saves a PNG (F12)", Emphasis::normal, half))
      screenshot_wanted_ = true;
    ImGui::SameLine();
    if (button(capture_ ? "Stop recording" : "Start recording",
               "Captures what you do as an MP4 (F9)",
               capture_ ? Emphasis::primary : Emphasis::normal, half)) {
      switch_capture();
    }
    bool with_panels = preferences_.flag(panels_key, false);
    if (toggle("With panels", with_panels, "The whole window, rather than the view alone"))
      preferences_.set(panels_key, with_panels);
    std::string folder = preferences_.text(folder_key);
    if (text_field("Folder", folder, "The current one")) preferences_.set(folder_key, folder);
    if (last_file_.empty()) return;
    paragraph(last_file_, colors::good);
    if (button("Copy the path")) ImGui::SetClipboardText(last_file_.c_str());
  }

  render::Viewport area() const {
    return with_panels_
               ? render::Viewport{0, 0, 0, display_.framebuffer_size.x, display_.framebuffer_size.y}
               : display_.view_area;
  }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }

  void switch_capture() {
    if (capture_) {
      std::shared_ptr<record::Encoder> encoder = std::exchange(capture_, nullptr)->stop(seconds());
      in_background([encoder] { return encoder->finish(true); });
      return;
    }
    const render::Viewport shown = area();
    const glm::ivec2 size =
        glm::max(glm::ivec2(shown.width, shown.height) / 2 * 2, record::shortest_side);
    const double fps = display_.frame_time < smooth_frame_time ? 60 : 30;
    capture_ = std::make_unique<record::LiveCapture>(record::Output{
        files::unused_name(new_stem(lab_, preferences_).concat(".mp4")), size, fps, true});
    began_ = Clock::now();
  }

  void grab(const render::Viewport& shown) {
    if (std::exchange(screenshot_wanted_, false)) {
      // Several within a second are told apart by the count, since their files may not exist yet.
      const std::string suffix =
          writing_.empty() ? ".png" : fmt::format("-{}.png", ++crowded_screenshots_);
      in_background([image = render::read_pixels(shown),
                     path = files::unused_name(new_stem(lab_, preferences_).concat(suffix))] {
        files::write_file(path, record::to_png(image));
        return path;
      });
    }
    if (capture_ && !notices_.attempt([&] { capture_->grab(shown, seconds()); })) capture_.reset();
  }

  void in_background(std::function<fs::path()> write) {
    writing_.emplace_back().start(
        [write = std::move(write)](platform::Progress&) { return write(); });
  }

  /// Says where finished files went, or why they failed.
  void collect() {
    const auto announce = [&](const fs::path& path) {
      last_file_ = path.string();
      notices_.notify("Saved " + last_file_);
    };
    for (platform::Job<fs::path>& file : writing_) {
      if (file.has_ended()) notices_.attempt([&] { announce(file.finish()); });
    }
    writing_.remove_if([](const platform::Job<fs::path>& file) { return !file.is_pending(); });
    if (const auto result = range_.take_result(); result && result->frames > 0) {
      announce(result->path);
      for (const std::string& note : result->notes) notices_.notify("Note: " + note);
    }
  }

  Lab& lab_;
  const Display& display_;
  Markup& markup_;
  Preferences& preferences_;
  Notices& notices_;
  DirectionEditor direction_;
  RangeRender range_;
  std::unique_ptr<record::LiveCapture> capture_;
  Clock::time_point began_;
  bool with_panels_ = false;
  bool screenshot_wanted_ = false;
  int crowded_screenshots_ = 0;
  std::string last_file_;
  std::list<platform::Job<fs::path>> writing_;
};

}  // namespace

std::unique_ptr<Panel> make_record_panel(Lab& lab, Viewpoint& viewpoint, const Display& display,
                                         Markup& markup, const Plots& plots,
                                         Preferences& preferences, Notices& notices) {
  return std::make_unique<RecordPanel>(lab, viewpoint, display, markup, plots, preferences,
                                       notices);
}

}  // namespace impactlab::ui
