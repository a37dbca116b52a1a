#include <fmt/core.h>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/panels/trial_results.hpp"
#include "impactlab/ui/panels/trial_setup.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

class TrialsPanel final : public Panel {
 public:
  TrialsPanel(Lab& lab, TrialSetup& setup, Display& display, Markup& markup, Plots& plots,
              Form& form, Notices& notices)
      : lab_(lab),
        setup_(setup),
        display_(display),
        markup_(markup),
        plots_(plots),
        form_(form),
        notices_(notices) {}

  Badge badge() const override {
    return {"Trials", "Repeat a sloppy throw many times, and see how often it works", Icon::dice};
  }

  void draw() override {
    setup_.keep_up(lab_);
    if (std::exchange(edition_, setup_.edition()) != setup_.edition()) suggest();
    const scene::Scene& scene = lab_.scene();
    setup_.draw_subject(lab_);
    heading("Noise, as a standard deviation");
    setup_.draw_noise(scene);
    heading("A trial passes if");
    goals_.draw(scene, setup_.subject());
    heading("Histogram of");
    picker_.draw("measures", measure_, {},
                 [&] { return measures_to_pick(scene, setup_.subject()); });
    ImGui::Spacing();
    slider("Trials", trials_, {2, 2000, {}, true, true},
           "Four times as many halve the uncertainty");
    if (bool compared = !lab_.session().variants().empty();
        toggle("Compare profiles", compared, "Side by side, with the same noise in each"))
      toggle_comparison(lab_);

    if (is_running()) {
      const std::size_t done = results_->sweep.rows_done();
      const std::size_t runs = results_->sweep.plan().runs();
      progress_bar(static_cast<double>(done) / static_cast<double>(runs),
                   fmt::format("{} of {} runs", done, runs));
      if (button("Stop", "Keeps the finished trials", Emphasis::normal, -1))
        results_->sweep.cancel();
    } else if (button("Run trials",
                      "From the parameters as they are now, without your throws and drags",
                      Emphasis::primary, -1)) {
      notices_.attempt([&] { start(); });
    }
    if (results_) draw_results();
    draw_regions();
  }

  void update() override {
    if (std::exchange(opening_, lab_.openings()) != lab_.openings()) results_.reset();
    if (is_running()) markup_.status = "Running trials";
    if (results_ && results_->wanted) open_trial(*std::exchange(results_->wanted, std::nullopt));
  }

 private:
  bool is_running() const { return results_ && !results_->sweep.has_ended(); }
  /// Whether the scene is a trial's, with its noise in it, and otherwise untouched.
  bool shows_trial() const {
    return results_ && results_->opened && lab_.revision() == trial_revision_;
  }

  void suggest() {
    const scene::Scene& scene = lab_.scene();
    const std::string& subject = setup_.subject();
    goals_.rows.clear();
    measure_ = "metrics.energy";
    if (subject.empty()) return;
    if (!scene.regions.empty())
      goals_.rows.push_back({subject + ".passed." + scene.regions.front().name, "true"});
    measure_ = setup_.standing();
    if (!measure_.empty()) return;
    const auto along = [&](const char* axis) {
      const auto& found = lab_.settings(setup_.launcher() + ".velocity" + axis);
      return found.empty() ? 0 : std::abs(std::get<double>(found.front().value));
    };
    const scene::Body* body = scene.find_body(subject.substr(subject.find('.') + 1));
    const bool may_vanish = body != nullptr && (body->explosive || body->breakable);
    measure_ = (may_vanish ? "last." : "") + subject +
               (along(".2") > along(".0") ? ".position.2" : ".position.0");
  }

  void start() {
    results_ = std::make_unique<TrialResults>(plan(), lab_.session().options().threads);
    for (const std::string& warning : results_->sweep.warnings()) notices_.notify(warning);
  }

  analysis::SweepPlan plan() {
    // One trial's noise must not become the middle of the next ones.
    analysis::SweepPlan made{.scene = shows_trial() ? results_->sweep.plan().scene : lab_.scene(),
                             .measures = {measure_},
                             .trials = static_cast<std::size_t>(trials_),
                             .noises = setup_.noises(),
                             .variants = lab_.session().variants(),
                             .followed = setup_.subject()};
    made.goals = goals_.goals(made.scene);
    if (shows_trial()) leave_trial();
    return made;
  }

  bool compares_the_same() const {
    using analysis::Variant;
    return std::ranges::equal(lab_.session().variants(), results_->sweep.plan().variants, {},
                              &Variant::label, &Variant::label);
  }

  void draw_results() {
    if (!shows_trial()) results_->opened.reset();
    ImGui::Spacing();
    const analysis::Sweep& sweep = results_->sweep;
    const bool whole = sweep.rows_done() == sweep.plan().runs();
    if (!whole && !is_running())
      paragraph(
          fmt::format("Stopped after {} of {} runs.", sweep.rows_done(), sweep.plan().runs()));
    results_->draw_figures();
    const bool apart =
        !lab_.session().variants().empty() && compares_the_same() && !display_.overlaid;
    results_->draw_in_scene(markup_, apart);

    if (button("Save table", "Each trial's values and result, as CSV")) {
      plots_.offer = {whole ? "trials.csv" : "trials.partial.csv", sweep.runs_csv()};
    }
    if (shows_trial()) {
      ImGui::SameLine();
      if (button(fmt::format("Leave trial {}", *results_->opened / sweep.plan().combinations()),
                 "Takes its noise out of the scene again"))
        leave_trial();
    } else {
      paragraph("Click a landing point or a bar to open that trial.");
    }
  }

  void leave_trial() {
    results_->opened.reset();
    lab_.replace_scene(results_->sweep.plan().scene, "Leave a trial");
  }

  void open_trial(std::size_t run) {
    const analysis::SweepPlan& plan = results_->sweep.plan();
    const std::vector<scene::Override> noise = plan.noise(run);
    // A variant's own value would replace the noisy one.
    const bool goes_on_comparing =
        compares_the_same() && std::ranges::none_of(noise, [&](const scene::Override& change) {
          return lab_.session().is_compared(change.key);
        });
    lab_.later([this, run, goes_on_comparing,
                scene = goes_on_comparing ? scene::with(plan.scene, noise)
                                          : plan.scene_of(run)](session::Session& session) {
      if (!goes_on_comparing && !session.variants().empty()) session.compare({});
      session.replace_scene(scene, "Open a trial");
      session.restart();  // without the user's commands, as the trial ran
      session.paused = false;
      if (results_) results_->opened = run;
      trial_revision_ = lab_.revision();
    });
  }

  void draw_regions() {
    const scene::Scene& scene = lab_.scene();
    if (!section("Regions")) return;
    paragraph("Goals can ask whether a body ends in a region or passes through it.");
    for (const scene::Region& region : scene.regions) {
      const IdScope scope(region.name);
      heading(region.name);
      form_.draw("region." + region.name);
      if (button("Remove region")) notices_.attempt([&] { remove_region(region.name); });
    }
    if (!button("Add a region", "A box that nothing collides with")) return;
    std::string name = "zone";
    for (int number = 2; std::ranges::count(scene.regions, name, &scene::Region::name) > 0;
         ++number)
      name = fmt::format("zone_{}", number);
    scene::Scene changed = scene;
    changed.regions.push_back({.name = name, .position = {0, 0.5, 0}});
    display_.overlays.regions = true;
    lab_.replace_scene(std::move(changed), "Add a region");
  }

  void remove_region(const std::string& name) {
    scene::Scene changed = lab_.scene();
    std::erase_if(changed.regions,
                  [&](const scene::Region& region) { return region.name == name; });
    lab_.replace_scene(scene::with(std::move(changed), {}), "Remove a region");
  }

  Lab& lab_;
  TrialSetup& setup_;
  Display& display_;
  Markup& markup_;
  Plots& plots_;
  Form& form_;
  Notices& notices_;

  std::uint64_t opening_ = 0;
  std::uint64_t edition_ = 0;  ///< Of the setup that the choices were made for.
  GoalList goals_;
  std::string measure_;
  double trials_ = 100;
  Picker picker_;

  std::unique_ptr<TrialResults> results_;
  std::uint64_t trial_revision_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_trials_panel(Lab& lab, TrialSetup& setup, Display& display,
                                         Markup& markup, Plots& plots, Form& form,
                                         Notices& notices) {
  return std::make_unique<TrialsPanel>(lab, setup, display, markup, plots, form, notices);
}

}  // namespace impactlab::ui
