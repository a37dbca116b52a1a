#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "impactlab/debugger/branch.hpp"
#include "impactlab/exchange/import/legal.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/investigation.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

using debugger::Finding;
using exchange::bullet_file::printable;

constexpr std::size_t most_rows = 100;
constexpr std::size_t most_listed_bodies = 12;
constexpr std::size_t most_note_marks = 2000;
constexpr double path_span = 0.5;  // s, of a selected body's path on either side of the playhead

std::string seconds_text(double time) {
  return fmt::format("{:.3f} s", time);
}

/// From a side that shows the way of a body with this velocity, and the point in the middle.
render::Camera watching(render::Camera camera, const glm::vec3& point, const glm::vec3& velocity,
                        float size) {
  const glm::vec3 level(velocity.x, 0, velocity.z);
  if (glm::length(level) > 1) {
    const glm::vec3 ahead = glm::normalize(level);
    camera.eye = camera.target + glm::cross(ahead, glm::vec3(0, 1, 0)) - 0.12F * ahead +
                 glm::vec3(0, 0.4F, 0);
  }
  const float reach = std::clamp(std::max(3 * size, 0.03F * glm::length(velocity)), 0.5F, 20.0F);
  return framing(camera, point - reach, point + reach);
}

class CapturePanel final : public Panel {
 public:
  CapturePanel(Lab& lab, Document& document, Investigation& investigation, Selection& selection,
               Viewpoint& viewpoint, Markup& markup, Plots& plots, Navigation& navigation)
      : lab_(lab),
        document_(document),
        investigation_(investigation),
        selection_(selection),
        viewpoint_(viewpoint),
        markup_(markup),
        plots_(plots),
        navigation_(navigation) {}

  Badge badge() const override {
    return {capture_page, "What went wrong in the game, and a scene from any moment of it",
            Icon::record};
  }

  void update() override {
    const debugger::CaptureFile* before = investigation_.capture().get();
    investigation_.update();
    if (investigation_.capture().get() != before) {
      chosen_.reset();
      returns_to_.reset();
    }
    if (!lab_.session().is_capture()) return;
    if (returns_to_ && returns_to_->opening != lab_.openings()) {
      viewpoint_.camera = returns_to_->camera;
      returns_to_.reset();
    }
    if (investigation_.is_live()) markup_.status = "Live";
    mark_timeline();
    mark_view();
  }

  void draw() override {
    if (!investigation_.capture()) return;
    {
      const UseFont font(Font::title);
      paragraph(title_of(lab_.scene()), colors::text);
    }
    if (!lab_.session().is_capture()) return draw_branch_page();
    draw_summary();
    draw_findings();
    draw_search();
    draw_branching();
    draw_notes();
  }

 private:
  const debugger::CaptureFile& capture() const { return *investigation_.capture(); }

  std::span<const Finding> findings() const {
    return investigation_.findings() ? investigation_.findings()->all : std::span<const Finding>();
  }

  void mark_timeline() {
    capture().with_reader([&](const capture::Reader& reader) {
      const std::vector<capture::Note>& notes = reader.notes();
      for (std::size_t i = 0; i < notes.size(); i += 1 + notes.size() / most_note_marks)
        markup_.marks.push_back({notes[i].time, printable(notes[i].text)});
    });
    for (const Finding& finding : findings()) {
      markup_.marks.push_back(
          {finding.time, fmt::format("{}: {}", title(finding.kind), finding.bodies.front()), true});
    }
  }

  void mark_view() {
    constexpr double shown_for = 1;  // s
    const double now = lab_.session().time();
    const glm::vec3 red = to_srgb(colors::bad);
    for (const Finding& finding : findings()) {
      if (now < finding.time - session::same_moment || now > finding.time + shown_for) continue;
      const glm::vec3 point = capture().upright(finding.point);
      markup_.sketch.dot(point, {{red, 1}, 11, true});
      markup_.labels.push_back({point, std::string(title(finding.kind)), red});
    }
    // A dot for each step shows what a line would hide: how far it goes between two.
    const frame::Body* selected = lab_.frame().find(selection_.body());
    if (selected == nullptr || selected->info->type == frame::BodyType::fixed) return;
    const session::Timeline& timeline = lab_.session().track().timeline();
    const glm::vec3 blue = to_srgb(colors::accent);
    markup_.sketch.dot(selected->pose.position, {{blue, 1}, 11, true});
    const frame::Body* last = nullptr;
    for (std::size_t i = timeline.index_at(now - path_span);
         i <= timeline.index_at(now + path_span); ++i) {
      const frame::Body* body = timeline.frames()[i]->find(selected->id);
      if (body != nullptr && last != nullptr && body->pose.position != last->pose.position) {
        markup_.sketch.line(last->pose.position, body->pose.position, {{blue, 0.7F}, 1.5F, true});
        markup_.sketch.dot(body->pose.position, {{blue, 0.9F}, 5, true});
      }
      last = body;
    }
  }

  void draw_summary() {
    const bool is_live = investigation_.is_live();
    capture().with_reader([&](const capture::Reader& reader) {
      paragraph(fmt::format("{:.1f} s of a game, with {} bodies. {}",
                            reader.step(reader.size() - 1).time, reader.lives().size(),
                            is_live              ? "The game is running."
                            : reader.is_closed() ? ""
                                                 : "It is paused, or was killed."));
      if (reader.origin() > 0)
        paragraph(fmt::format("It begins at {:.3f} s of the game's time.", reader.origin()));
    });
    if (!investigation_.problem().empty()) paragraph(investigation_.problem(), colors::bad);
    if (is_live && lab_.session().in_past() &&
        button("Follow the game", "Goes to the end, and stays there", Emphasis::normal, -1))
      lab_.later([](session::Session& session) { session.seek(session.end_time()); });
  }

  void draw_findings() {
    heading("Findings");
    if (!investigation_.findings()) {
      if (investigation_.problem().empty()) progress_bar(investigation_.search_done(), "Searching");
      return;
    }
    const std::span<const Finding> all = findings();
    if (all.empty()) paragraph("Nothing went wrong.", colors::good);
    for (std::size_t i = 0; i < std::min(all.size(), most_rows); ++i) {
      const Finding& finding = all[i];
      const IdScope scope(i);
      const std::tuple key(finding.kind, finding.ids.front(), finding.time);
      if (list_item(fmt::format("{}: {}", title(finding.kind), finding.bodies.front()),
                    chosen_ == key, seconds_text(finding.time))) {
        chosen_ = key;
        show(finding);
      }
      if (chosen_ == key) draw_finding(finding);
    }
    if (all.size() > most_rows)
      paragraph(fmt::format("`impactlab check` lists all {}.", all.size()));
  }

  void draw_finding(const Finding& finding) {
    paragraph(finding.message, colors::text);
    paragraph(finding.cause);
    paragraph(finding.fix);
    if (button("Branch just before it",
               fmt::format("Stock beside robust, from {}", seconds_text(finding.branch_at)),
               Emphasis::primary, -1)) {
      open_branch({.at = finding.branch_at, .near = finding.bodies.front(), .radius = radius_});
    }
    ImGui::Spacing();
  }

  void show(const Finding& finding) {
    lab_.go_to(finding.time);
    selection_.set({scene::Item::body, finding.bodies.front()});
    plots_.reset({body_plot(finding.bodies.front(), "speed"),
                  body_plot(finding.bodies.front(), "overlap"), metric_plot("energy")});
    const auto frame = capture().frame(capture().frame_index(finding.time));
    const frame::Body* body = frame->find(finding.ids.front());
    viewpoint_.follow.clear();
    viewpoint_.camera = watching(viewpoint_.camera, capture().upright(finding.point),
                                 body != nullptr ? body->velocity : glm::vec3(0),
                                 body != nullptr ? glm::distance(body->low, body->high) / 2 : 1);
  }

  struct Match {
    capture::Id id;
    std::string name;
    double first;
    std::optional<double> gone;
  };

  void look_up() {
    const std::string wanted = files::lowercase(query_);
    matches_.clear();
    match_count_ = 0;
    capture().with_reader([&](const capture::Reader& reader) {
      for (const capture::Life& life : reader.lives()) {
        std::string name = debugger::name_of(life);
        const std::string lower = files::lowercase(name);
        if (lower.find(wanted) == std::string::npos) continue;
        ++match_count_;
        const auto place = lower == wanted ? matches_.begin() : matches_.end();
        matches_.insert(place,
                        {life.id, std::move(name), reader.step(life.first).time,
                         life.gone ? std::optional(reader.step(*life.gone).time) : std::nullopt});
        if (matches_.size() > most_listed_bodies) matches_.pop_back();
      }
    });
  }

  void draw_search() {
    heading("Bodies");
    text_field("Find", query_, "part of a name");
    if (query_.empty()) return;
    const std::size_t lives =
        capture().with_reader([](const auto& reader) { return reader.lives().size(); });
    const std::tuple state(query_, lives, lab_.openings());
    if (std::exchange(looked_up_, state) != state) look_up();
    if (matches_.empty()) paragraph("No body has such a name.");
    for (const Match& match : matches_) {
      const IdScope scope(match.id);
      const std::string span = match.gone
                                   ? fmt::format("{:.1f} to {:.1f} s", match.first, *match.gone)
                                   : fmt::format("from {:.1f} s", match.first);
      if (list_item(match.name, selection_.body() == match.name, span)) show(match);
    }
    if (match_count_ > matches_.size())
      paragraph(fmt::format("and {} more", match_count_ - matches_.size()));
  }

  void show(const Match& match) {
    const bool is_there = lab_.frame().find(match.id) != nullptr;
    if (!is_there) lab_.go_to(match.first);
    selection_.set({scene::Item::body, match.name});
    navigation_.page = "Inspect";
    const auto frame =
        capture().frame(capture().frame_index(is_there ? lab_.session().time() : match.first));
    if (const frame::Body* body = frame->find(match.id)) {
      const glm::vec3 room(std::max(glm::distance(body->low, body->high), 0.5F));
      viewpoint_.camera = framing(viewpoint_.camera, body->low - room, body->high + room);
    }
  }

  void draw_branching() {
    static constexpr auto scopes = std::to_array<std::string_view>({"All bodies", "Nearby"});
    heading("Branch");
    const frame::Body* selected = lab_.frame().find(selection_.body());
    segments("scope", scope_, scopes);
    if (scope_ == 1) {
      slider("Radius", radius_, {0.5, 100, "m", true}, "Around the selected body and its way");
      if (selected == nullptr) return paragraph("Select a body that exists at this moment.");
    }
    if (button("Branch from here", "A live scene of this moment, with stock beside robust",
               Emphasis::normal, -1)) {
      open_branch({.at = lab_.session().time(),
                   .near = scope_ == 1 ? selected->info->name : "",
                   .radius = radius_});
    }
  }

  void open_branch(const debugger::BranchOptions& options) {
    lab_.pause();
    returns_to_ = {lab_.openings(), lab_.session().time(), viewpoint_.camera};
    document_.open([options, source = document_.source(), camera = viewpoint_.camera,
                    session_options = lab_.session().options()]() mutable {
      exchange::Imported imported = debugger::branch(source.capture->path(), options);
      scene::Scene& scene = imported.scene;
      scene.name = source.name;
      scene.direction.camera = {camera.eye, camera.target, camera.fov};
      source.left_out = std::move(imported.left_out);
      auto session = std::make_unique<session::Session>(
          scene, scene, analysis::parse_variants(scene.panel.compare), session_options);
      session->loop = true;
      return Opened{std::move(session), std::move(source)};
    });
  }

  void draw_branch_page() {
    paragraph("This is a live scene: change it, push it about, or save it with Ctrl+S.");
    const session::Session& session = lab_.session();
    heading("Now");
    for (std::size_t i = 0; i < session.variants().size(); ++i) {
      const frame::Metrics& metrics = lab_.frame(i).metrics;
      fact(session.variants()[i].label,
           fmt::format("{} tunnelled, {} embedded", metrics.tunnelled, metrics.embedded),
           metrics.tunnelled + metrics.embedded > 0 ? colors::bad : colors::good);
    }
    ImGui::Spacing();
    if (button("Back to the capture", {}, Emphasis::primary, -1)) {
      document_.open([source = document_.source(), time = returns_to_ ? returns_to_->time : 0,
                      options = session.options()]() mutable {
        auto back = std::make_unique<session::Session>(source.capture, options);
        back->seek(time);
        back->paused = true;
        source.left_out.clear();
        return Opened{std::move(back), std::move(source)};
      });
    }
    heading("Left out or changed");
    for (const std::string& line : document_.source().left_out) paragraph(line);
  }

  /// Those from just before the playhead on.
  void draw_notes() {
    constexpr std::ptrdiff_t most_notes = 30;
    const double now = lab_.session().time();
    const std::vector<capture::Note> notes = capture().with_reader([&](const auto& reader) {
      const std::vector<capture::Note>& all = reader.notes();
      const auto next = std::ranges::upper_bound(all, now, {}, &capture::Note::time);
      const auto first = next - std::min(next - all.begin(), most_notes);
      return std::vector(first, next + std::min(all.end() - next, most_notes));
    });
    if (notes.empty()) return;
    heading("The game's notes");
    const IdScope scope("notes");
    for (std::size_t i = 0; i < notes.size(); ++i) {
      const IdScope row(i);
      if (list_item(printable(notes[i].text), false, seconds_text(notes[i].time)))
        lab_.go_to(notes[i].time);
    }
  }

  /// Where the user was in the capture before a branch.
  struct Place {
    std::uint64_t opening;
    double time;
    render::Camera camera;
  };

  Lab& lab_;
  Document& document_;
  Investigation& investigation_;
  Selection& selection_;
  Viewpoint& viewpoint_;
  Markup& markup_;
  Plots& plots_;
  Navigation& navigation_;

  std::optional<std::tuple<debugger::Fault, capture::Id, double>> chosen_;
  std::string query_;
  std::tuple<std::string, std::size_t, std::uint64_t> looked_up_;
  std::vector<Match> matches_;
  std::size_t match_count_ = 0;
  int scope_ = 0;
  double radius_ = 5;
  std::optional<Place> returns_to_;
};

}  // namespace

std::unique_ptr<Panel> make_capture_panel(Lab& lab, Document& document,
                                          Investigation& investigation, Selection& selection,
                                          Viewpoint& viewpoint, Markup& markup, Plots& plots,
                                          Navigation& navigation) {
  return std::make_unique<CapturePanel>(lab, document, investigation, selection, viewpoint, markup,
                                        plots, navigation);
}

}  // namespace impactlab::ui
