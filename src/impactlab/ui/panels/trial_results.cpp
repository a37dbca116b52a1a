#include "impactlab/ui/panels/trial_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/panel.hpp"
#include "impactlab/ui/panels/trial_setup.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

/// For each variant. More would only hide the scene; every trial still gets its points.
constexpr std::size_t most_paths_drawn = 150;
constexpr glm::vec4 rim_ink{0.05F, 0.06F, 0.08F, 0.85F};

render::Sketch& sketch_for(Markup& markup, std::size_t variant, bool apart) {
  if (!apart) return markup.sketch;
  if (markup.view_sketches.size() <= variant) markup.view_sketches.resize(variant + 1);
  return markup.view_sketches[variant];
}

}  // namespace

TrialResults::TrialResults(analysis::SweepPlan plan, int threads)
    : sweep(std::move(plan), threads, platform::Priority::background),
      unit_(analysis::unit_of(sweep.plan().scene, sweep.plan().measures.front())),
      waiting_(sweep.plan().runs()),
      tallies_(sweep.plan().combinations()),
      rates_(tallies_.size()),
      paths_(tallies_.size()) {
  std::iota(waiting_.begin(), waiting_.end(), 0);
}

bool TrialResults::has_passed(std::size_t run) const {
  return analysis::meets_all(sweep.plan().goals, sweep.row(run)->readings);
}

Color TrialResults::variant_ink(std::size_t variant) const {
  return sweep.plan().variants.empty() ? colors::accent : series_color(variant);
}

glm::vec3 TrialResults::ink_of(std::size_t run) const {
  if (sweep.plan().goals.empty()) return to_srgb(variant_ink(run % paths_.size()));
  return to_srgb(has_passed(run) ? colors::good : colors::bad);
}

void TrialResults::take_new_rows() {
  if (taken_.size() == sweep.rows_done()) return;
  std::erase_if(waiting_, [&](std::size_t run) {
    const analysis::RunResult* result = sweep.row(run);
    if (result == nullptr) return false;
    taken_.push_back(run);
    if (failure_.empty()) failure_ = result->failure;
    const std::size_t variant = run % paths_.size();
    ++rates_[variant].trials;
    if (has_passed(run)) ++rates_[variant].passes;
    if (const std::optional<double> value = result->readings.front().number)
      tallies_[variant].push_back({run, *value, has_passed(run)});
    if (run / paths_.size() < most_paths_drawn)
      paths_[variant].path(result->path, {{ink_of(run), 0.3F}, 1.2F});
    if (result->first_hit)
      paths_[variant].dot(*result->first_hit, {{ink_of(run), 0.9F}, 3.5F, true});
    return true;
  });
}

void TrialResults::draw_variant(std::size_t variant, const Bins& bins) {
  const analysis::SweepPlan& plan = sweep.plan();
  const analysis::Rate& rate = rates_[variant];
  const std::vector<Tally>& tallies = tallies_[variant];
  const IdScope scope(variant);
  const std::string label = plan.variants.empty() ? "" : plan.variants[variant].label;
  if (!label.empty() || !plan.goals.empty()) {
    const UseFont font(Font::strong);
    if (!label.empty()) text(label, variant_ink(variant));
    if (!plan.goals.empty()) {
      const std::string words = pass_words(rate);
      if (!label.empty()) same_line_if_fits(text_width(words));
      text(words);
      tooltip(fmt::format(
          "{} of {} trials meet the goals. The true rate lies in the brackets with 95% confidence.",
          rate.passes, rate.trials));
    }
  }

  const HistogramResponse response =
      draw_histogram(label.empty() ? "histogram" : "histogram " + label, tallies, bins, unit_,
                     plan.goals.empty() ? variant_ink(variant) : colors::good, colors::bad,
                     em(plan.variants.empty() ? 7 : 3.6F));
  lit_.insert(lit_.end(), response.hovered.begin(), response.hovered.end());
  if (response.clicked) {
    // Each click goes on to the bar's next trial.
    const auto shown = std::ranges::find(response.hovered, opened.value_or(plan.runs()));
    wanted = response.hovered.end() - shown > 1 ? *std::next(shown) : response.hovered.front();
  }

  std::vector<double> values(tallies.size());
  std::ranges::transform(tallies, values.begin(), &Tally::value);
  const UseFont font(Font::small);
  if (bins.flags) {
    const analysis::Rate share{static_cast<std::size_t>(std::ranges::count(values, 1)),
                               values.size()};
    paragraph(fmt::format("True in {:.0f}% ({:.0f}% to {:.0f}%)", 100 * share.share(),
                          100 * share.low(), 100 * share.high()));
  } else if (const auto summary = analysis::summarize(std::move(values))) {
    paragraph(fmt::format(
        "Mean {}, standard deviation {:.3g}\nMedian {:.4g}; nine in ten from {:.4g} to {:.4g}",
        format_number(summary->mean, unit_), summary->sd.value_or(0), summary->p50, summary->p5,
        summary->p95));
  }
  if (rate.trials > tallies.size())
    paragraph(fmt::format("{} of {} trials ended with no such value.", rate.trials - tallies.size(),
                          rate.trials),
              colors::changed);
}

void TrialResults::draw_figures() {
  take_new_rows();
  if (taken_.empty()) return;
  const analysis::MeasureKind kind = sweep.kind(0);
  const Bins bins = Bins::covering(tallies_, kind == analysis::MeasureKind::count,
                                   kind == analysis::MeasureKind::flag);
  for (std::size_t variant = 0; variant < tallies_.size(); ++variant) draw_variant(variant, bins);
  if (!failure_.empty()) paragraph("Some trials failed: " + failure_, colors::bad);
}

void TrialResults::highlight(Markup& markup, std::size_t run, bool apart) const {
  const std::vector<glm::vec3>& path = sweep.row(run)->path;
  if (path.empty()) return;
  render::Sketch& sketch = sketch_for(markup, run % paths_.size(), apart);
  sketch.path(path, {{1, 1, 1, 0.9F}, 2, true});
  sketch.dot(path.back(), {{1, 1, 1, 1}, 12, true});
  sketch.dot(path.back(), {{ink_of(run), 1}, 8, true});
}

void TrialResults::draw_in_scene(Markup& markup, bool apart) {
  take_new_rows();
  for (std::size_t variant = 0; variant < paths_.size(); ++variant)
    sketch_for(markup, variant, apart).append(paths_[variant]);
  for (const std::size_t run : taken_) {
    const std::vector<glm::vec3>& path = sweep.row(run)->path;
    if (path.empty()) continue;
    const std::size_t variant = run % paths_.size();
    sketch_for(markup, variant, apart).dot(path.back(), {rim_ink, 9, true});
    sketch_for(markup, variant, apart).dot(path.back(), {{ink_of(run), 1}, 6.5F, true});
    const auto use = [this, run, &markup, end = path.back()](const Pointer& pointer) {
      lit_.push_back(run);
      const std::optional<double> value = sweep.row(run)->readings.front().number;
      markup.labels.push_back(
          {end, fmt::format("Trial {}: {}", run / paths_.size(),
                            value ? format_number(*value, unit_) : "no value")});
      if (pointer.released && !pointer.dragged) wanted = run;
    };
    markup.hotspots.push_back({.point = path.back(),
                               .view = apart ? std::optional(variant) : std::nullopt,
                               .name = run == 0 ? "first trial" : "",
                               .use = use});
  }
  if (opened) highlight(markup, *opened, apart);
  lit_.resize(std::min(lit_.size(), most_paths_drawn));
  for (const std::size_t run : std::exchange(lit_, {})) highlight(markup, run, apart);
}

}  // namespace impactlab::ui
