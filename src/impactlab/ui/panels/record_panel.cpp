#include <fmt/core.h>
#include <imgui.h>

#include <array>
#include <ctime>
#include <list>

#include "impactlab/files/output_file.hpp"
#include "impactlab/record/destination.hpp"
#include "impactlab/record/live_capture.hpp"
#include "impactlab/ui/panels/direction_editor.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/range_render.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr const char* folder_key = "record.folder";
constexpr const char* panels_key = "record.panels";
constexpr double smooth_frame_time = 1.0 / 50;  // s; a slower window is captured at 30 frames/s

/// The scene's name and the time of day, in the chosen folder, with no extension yet.
fs::path new_stem(const Context& context) {
  const fs::path folder =
      fs::absolute(fs::path(context.preferences.text(folder_key)) / ".").lexically_normal();
  std::error_code ignored;  // a failure shows when the file is written
  fs::create_directories(folder, ignored);
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
  return folder /
         fmt::format("{}-{}", fs::path(context.scene().name).stem().string(), stamp.data());
}

class RecordPanel final : public Panel {
 public:
  Badge badge() const override {
    return {"Record", "Screenshots, videos and the camera's shots", Icon::camera};
  }

  std::vector<Shortcut> shortcuts() override {
    return {
        {"F12", "Save a screenshot", [this](Context&) { screenshot_wanted_ = true; }},
        {"F9", "Start or stop recording", [this](Context& context) { switch_capture(context); }},
        {"K", "Make this view a shot at the playhead",
         [this](Context& context) { direction_.add_shot(context); }}};
  }

  void draw(Context& context) override {
    draw_capture(context);
    if (section("Render a range", true) && range_.draw(context))
      range_.start(context, new_stem(context));
    direction_.draw(context);
  }

  void update(Context& context) override {
    collect(context);
    if (range_.is_running()) context.status = range_.caption();
    if (capture_) context.status = fmt::format("Recording {:.0f} s (F9 stops)", seconds());
    direction_.update(context);
  }

  void after_views(Context& context) override {
    if (!with_panels_) grab(context, context.view_area);
  }

  void after_panels(Context& context) override {
    if (with_panels_) grab(context, area(context));
    if (!capture_) with_panels_ = context.preferences.flag(panels_key, false);
  }

  bool may_quit(Context& context) override {
    if (capture_) switch_capture(context);  // its file is finished as the panel is destroyed
    if (range_.is_running())
      context.notify("A video is being rendered. Wait for it, or cancel it on the Record page.");
    return !range_.is_running();
  }

 private:
  void draw_capture(Context& context) {
    heading("Capture");
    const float half = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    if (button("Screenshot", "Saves a PNG (F12)", Emphasis::normal, half))
      screenshot_wanted_ = true;
    ImGui::SameLine();
    if (button(capture_ ? "Stop recording" : "Start recording",
               "Captures what you do as an MP4 (F9)",
               capture_ ? Emphasis::primary : Emphasis::normal, half)) {
      switch_capture(context);
    }
    bool with_panels = context.preferences.flag(panels_key, false);
    if (toggle("With panels", with_panels, "The whole window, rather than the view alone"))
      context.preferences.set(panels_key, with_panels);
    std::string folder = context.preferences.text(folder_key);
    if (text_field("Folder", folder, "The current one"))
      context.preferences.set(folder_key, folder);
    if (last_file_.empty()) return;
    paragraph(last_file_, colors::good);
    if (button("Copy the path")) ImGui::SetClipboardText(last_file_.c_str());
  }

  render::Viewport area(const Context& context) const {
    return with_panels_
               ? render::Viewport{0, 0, 0, context.framebuffer_size.x, context.framebuffer_size.y}
               : context.view_area;
  }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - began_).count(); }

  void switch_capture(const Context& context) {
    if (capture_) {
      std::shared_ptr<record::Encoder> encoder = std::exchange(capture_, nullptr)->stop(seconds());
      in_background([encoder] { return encoder->finish(true); });
      return;
    }
    const render::Viewport shown = area(context);
    const glm::ivec2 size =
        glm::max(glm::ivec2(shown.width, shown.height) / 2 * 2, record::shortest_side);
    const double fps = context.frame_time < smooth_frame_time ? 60 : 30;
    capture_ = std::make_unique<record::LiveCapture>(
        record::Output{record::unused_name(new_stem(context).concat(".mp4")), size, fps, true});
    began_ = Clock::now();
  }

  void grab(Context& context, const render::Viewport& shown) {
    if (std::exchange(screenshot_wanted_, false)) {
      // Several within a second are told apart by the count, since their files may not exist yet.
      const std::string suffix =
          writing_.empty() ? ".png" : fmt::format("-{}.png", ++crowded_screenshots_);
      in_background([image = render::read_pixels(shown),
                     path = record::unused_name(new_stem(context).concat(suffix))] {
        files::write_file(path, record::to_png(image));
        return path;
      });
    }
    if (capture_ && !context.attempt([&] { capture_->grab(shown, seconds()); })) capture_.reset();
  }

  void in_background(std::function<fs::path()> write) {
    writing_.push_back(std::async(std::launch::async, std::move(write)));
  }

  /// Says where finished files went, or why they failed.
  void collect(Context& context) {
    const auto announce = [&](const fs::path& path) {
      last_file_ = path.string();
      context.notify("Saved " + last_file_);
    };
    for (std::future<fs::path>& file : writing_) {
      if (file.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        context.attempt([&] { announce(file.get()); });
    }
    std::erase_if(writing_, [](const std::future<fs::path>& file) { return !file.valid(); });
    if (const auto result = range_.take_result(); result && result->frames > 0)
      announce(result->path);
  }

  DirectionEditor direction_;
  RangeRender range_;
  std::unique_ptr<record::LiveCapture> capture_;
  Clock::time_point began_;
  bool with_panels_ = false;
  bool screenshot_wanted_ = false;
  int crowded_screenshots_ = 0;
  std::string last_file_;
  std::list<std::future<fs::path>> writing_;
};

}  // namespace

std::unique_ptr<Panel> make_record_panel() {
  return std::make_unique<RecordPanel>();
}

}  // namespace impactlab::ui
