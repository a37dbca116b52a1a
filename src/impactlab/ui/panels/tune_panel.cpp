#include <fmt/core.h>

#include <mutex>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/tuned_keys.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr glm::vec3 up_axis{0, 1, 0};
/// A body that is slower than this at the end of the run has stopped, m/s.
constexpr double stopped_speed = 0.05;
constexpr std::size_t most_attempts_drawn = 60;

/// A search on a thread of its own.
class TuneJob {
 public:
  TuneJob(analysis::TunePlan checked, int threads) : plan(std::move(checked)) {
    job_.start([this, threads](const platform::Progress& progress) {
      const auto publish = [&](const analysis::Tuning& state) {
        const std::scoped_lock lock(mutex_);
        latest_ = state;
        return !progress.cancelled;
      };
      publish(analysis::tune(plan, threads, publish, platform::Priority::background));
    });
  }

  analysis::Tuning latest() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }
  /// Throws what the search threw, once.
  bool is_running() {
    if (job_.is_pending() && job_.has_ended()) job_.finish();
    return job_.is_pending();
  }
  void stop() { job_.cancel(); }

  const analysis::TunePlan plan;

 private:
  mutable std::mutex mutex_;
  analysis::Tuning latest_;
  platform::Job<void> job_;  ///< Last, so that it ends before the rest goes.
};

/// The nearest point along a ray on anything that stays put.
std::optional<glm::vec3> scenery_under(const frame::Frame& frame, const render::CameraRay& ray) {
  std::optional<Hit> nearest;
  for (const frame::Body& body : frame.bodies) {
    if (body.info->type == frame::BodyType::dynamic && !body.asleep) continue;
    if (const auto hit = pick(body, ray, nearest ? nearest->distance : HUGE_VALF)) nearest = hit;
  }
  return nearest ? std::optional(nearest->point) : std::nullopt;
}

class TunePanel final : public Panel {
 public:
  TunePanel(Lab& lab, TrialSetup& setup, Markup& markup, Notices& notices)
      : lab_(lab), setup_(setup), markup_(markup), notices_(notices) {}

  Badge badge() const override {
    return {"Tune", "Say where it should stop, and let the lab find the values", Icon::flag};
  }

  void draw() override {
    setup_.keep_up(lab_);
    if (std::exchange(edition_, setup_.edition()) != setup_.edition()) suggest();
    const scene::Scene& scene = lab_.scene();
    setup_.draw_subject(lab_);
    heading("Goals");
    if (!setup_.subject().empty())
      toggle("Stop at the marker", marked_, "Drag the flag in the view to where it should stop");
    if (marked_) {
      slider("Within", within_, {0.01, 10, "m", true}, "Along X and along Z");
      draw_marker();
    }
    goals_.draw(scene, setup_.subject());
    heading("What may change");
    keys_.draw(scene, setup_);
    ImGui::Spacing();
    toggle("Allow for noise", noisy_, "Goes on to the values that meet the goals most often");
    if (noisy_) {
      setup_.draw_noise(scene);
      slider("Trials", trials_, {5, 500, {}, true, true},
             "For each set of values that is compared");
    }
    draw_search();
  }

  void update() override {
    if (std::exchange(opening_, lab_.openings()) != lab_.openings()) job_.reset();
    if (job_ && job_->is_running()) markup_.status = "Searching";
  }

 private:
  /// The marker starts on the ground, a second's flight ahead of the subject.
  void suggest() {
    const scene::Scene& scene = lab_.scene();
    keys_.suggest(scene, setup_);
    goals_.rows.clear();
    job_.reset();
    marked_ = !setup_.subject().empty();
    if (!marked_) return;
    if (!setup_.is_launched() && !setup_.standing().empty()) {
      marked_ = false;
      goals_.rows.push_back({setup_.standing(), "0.8:0.05"});
    }
    const auto vector_at = [&](const std::string& key) {
      const std::vector<scene::Setting>& found = lab_.settings(key);
      const auto* numbers = found.empty() ? nullptr : std::get_if<scene::Numbers>(&found[0].value);
      return numbers != nullptr ? glm::vec3((*numbers)[0], (*numbers)[1], (*numbers)[2])
                                : glm::vec3(0);
    };
    const glm::vec3 start = vector_at(setup_.table() + ".position");
    marker_ = start + vector_at(setup_.launcher() + ".velocity") * glm::vec3(1, 0, 1);
    marker_ = scenery_under(lab_.frame(), {marker_, -up_axis}).value_or(marker_);
  }

  void draw_marker() {
    const glm::vec4 ink(to_srgb(colors::changed), 1);
    const auto half = static_cast<float>(within_);
    const float height = std::max(0.8F, 1.5F * half);
    const glm::vec3 top = marker_ + up_axis * height;
    render::Sketch& sketch = markup_.sketch;
    sketch.box({marker_}, {-half, 0.01F, -half}, {half, 0.01F, half}, {ink, 2, true});
    sketch.line(marker_, top, {ink, 2.5F, true});
    sketch.dot(marker_, {{0.05F, 0.06F, 0.08F, 0.85F}, 17, true});
    sketch.dot(marker_, {ink, 13, true});
    markup_.labels.push_back(
        {top, fmt::format("Stop here: {:.2f}, {:.2f}", marker_.x, marker_.z), ink});
    const auto use = [this](const Pointer& pointer) {
      markup_.sketch.dot(marker_, {{1, 1, 1, 1}, 6, true});
      if (pointer.down && pointer.dragged)
        marker_ = scenery_under(lab_.frame(), pointer.ray).value_or(marker_);
    };
    markup_.hotspots.push_back({.point = marker_, .name = "marker", .drags = true, .use = use});
  }

  std::vector<analysis::Goal> marker_goals(const scene::Scene& scene) const {
    const std::string& subject = setup_.subject();
    const std::string name = subject.substr(subject.find('.') + 1);
    const scene::Body* body = subject.starts_with("bodies.") ? scene.find_body(name) : nullptr;
    // What blows up or shatters has stopped for good.
    const bool may_vanish = body != nullptr && (body->explosive || body->breakable);
    const std::string place =
        (may_vanish ? "last." : "") + subject + (body != nullptr ? ".center_of_mass" : ".position");
    std::vector<std::string> texts{fmt::format("{}.0={:.3f}:{}", place, marker_.x, within_),
                                   fmt::format("{}.2={:.3f}:{}", place, marker_.z, within_)};
    // A marker on a table is not met under it.
    if (marker_.y > within_) texts.push_back(fmt::format("{}.1>={:.3f}", place, marker_.y - 0.01));
    if (body == nullptr) texts.push_back(subject + ".hit=true");
    if (body != nullptr && !may_vanish)
      texts.push_back(fmt::format("{}.speed<={}", subject, stopped_speed));
    return analysis::Goal::parse(texts, scene);
  }

  void start() {
    analysis::TunePlan plan{.scene = lab_.scene(), .followed = setup_.subject()};
    if (!lab_.session().variants().empty())
      plan.scene = scene::with(plan.scene, lab_.session().variants()[lab_.focus].overrides);
    plan.keys = keys_.keys(plan.scene);
    if (marked_) plan.goals = marker_goals(plan.scene);
    std::ranges::move(goals_.goals(plan.scene), std::back_inserter(plan.goals));
    if (noisy_) {
      plan.trials = static_cast<std::size_t>(trials_);
      plan.noises = setup_.noises();
    }
    for (const std::string& warning : plan.check()) notices_.notify(warning);
    job_ = std::make_unique<TuneJob>(std::move(plan), lab_.session().options().threads);
    reveals_answer_ = true;
  }

  void draw_search() {
    const bool running = job_ && job_->is_running();
    const analysis::Tuning tuning = job_ ? job_->latest() : analysis::Tuning{};
    if (running) {
      const std::size_t most = job_->plan.most_runs();
      progress_bar(static_cast<double>(tuning.runs) / static_cast<double>(most),
                   fmt::format("{} of at most {} runs", tuning.runs, most));
      if (button("Stop", "Keeps the best values so far", Emphasis::normal, -1)) job_->stop();
    } else if (button("Search",
                      "From the parameters as they are now, without your throws and drags",
                      Emphasis::primary, -1)) {
      notices_.attempt([&] { start(); });
      return;
    }
    if (!tuning.best) return;
    draw_attempts(tuning, running);
    if (running) return;
    draw_answer(tuning);
    if (std::exchange(reveals_answer_, false)) ImGui::SetScrollHereY(1);
  }

  void draw_attempts(const analysis::Tuning& tuning, bool running) const {
    const std::size_t shown = running ? std::min(tuning.attempts.size(), most_attempts_drawn) : 0;
    for (const auto& attempt : std::span(tuning.attempts).last(shown))
      markup_.sketch.path(attempt->result.path, {{to_srgb(colors::accent), 0.3F}, 1.2F});
    const std::vector<glm::vec3>& path = tuning.best->result.path;
    const glm::vec4 ink(to_srgb(tuning.best->met ? colors::good : colors::bad), 1);
    markup_.sketch.path(path, {ink, 2.5F, true});
    if (!path.empty()) markup_.sketch.dot(path.back(), {ink, 8, true});
  }

  void draw_answer(const analysis::Tuning& tuning) {
    const analysis::TunePlan& plan = job_->plan;
    const analysis::Attempt& best = *tuning.best;
    ImGui::Spacing();
    {
      const UseFont font(Font::strong);
      const char* verdict = tuning.stopped ? "Stopped after {} runs. The nearest:"
                                           : "Not met in {} runs. The nearest:";
      paragraph(fmt::format(fmt::runtime(best.met ? "Met, after {} runs" : verdict), tuning.runs),
                best.met ? colors::good : colors::bad);
    }
    for (std::size_t index = 0; index < plan.keys.size(); ++index)
      fact(keys_.label_of(plan.keys[index].key), fmt::format("{}", best.values[index]));
    if (tuning.pass_rate) paragraph("With noise, " + pass_words(*tuning.pass_rate), colors::text);
    for (std::size_t index = 0; index < plan.goals.size(); ++index) {
      const analysis::Goal& goal = plan.goals[index];
      const analysis::Reading& reading = best.result.readings[index];
      if (goal.is_met(reading)) continue;
      const bool is_number = reading.number && goal.kind == analysis::MeasureKind::number;
      const std::string shown = is_number ? format_number(*reading.number) : reading.text;
      paragraph(fmt::format("{} is {}, and should be {}.", goal.path,
                            shown.empty() ? "missing" : shown, goal.wanted()),
                colors::text);
    }
    if (!tuning.stopped) {
      for (const std::string& hint : analysis::hints(plan, tuning)) paragraph(hint + ".");
    }
    if (!button(best.met ? "Apply" : "Apply the nearest", "As one step of undo",
                best.met ? Emphasis::primary : Emphasis::normal, -1))
      return;
    lab_.later([changes = best.overrides(plan)](session::Session& session) {
      session.replace_scene(scene::with(session.scene(), changes), "Apply the tuned values");
      session.restart();  // without the user's commands, as the search ran it
      session.paused = false;
    });
  }

  Lab& lab_;
  TrialSetup& setup_;
  Markup& markup_;
  Notices& notices_;

  std::uint64_t opening_ = 0;
  std::uint64_t edition_ = 0;  ///< Of the setup that the choices were made for.
  bool marked_ = false;
  glm::vec3 marker_{0};
  double within_ = 0.25;
  GoalList goals_;
  TunedKeyList keys_;
  bool noisy_ = false;
  double trials_ = 30;

  std::unique_ptr<TuneJob> job_;
  bool reveals_answer_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_tune_panel(Lab& lab, TrialSetup& setup, Markup& markup,
                                       Notices& notices) {
  return std::make_unique<TunePanel>(lab, setup, markup, notices);
}

}  // namespace impactlab::ui
