#pragma once

#include <optional>
#include <vector>

#include "impactlab/analysis/sweep.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/panels/histogram.hpp"

namespace impactlab::ui {

/// Trials under way or done, as the viewer shows them: figures and a histogram for each variant,
/// and paths and landing points in the scene.
class TrialResults {
 public:
  /// The plan has one measure, and no axes. Throws files::InputError.
  TrialResults(analysis::SweepPlan plan, int threads);

  analysis::Sweep sweep;
  std::optional<std::size_t> opened;  ///< The run that is on show.
  std::optional<std::size_t> wanted;  ///< The run that has been clicked.

  void draw_figures();
  /// With `apart`, each variant goes to its own view.
  void draw_in_scene(Markup& markup, bool apart);

 private:
  void take_new_rows();
  bool has_passed(std::size_t run) const;
  Color variant_ink(std::size_t variant) const;
  glm::vec3 ink_of(std::size_t run) const;
  void draw_variant(std::size_t variant, const Bins& bins);
  void highlight(Markup& markup, std::size_t run, bool apart) const;

  std::string unit_;
  std::vector<std::size_t> waiting_;  ///< Runs that have not been taken.
  std::vector<std::size_t> taken_;
  // For each variant.
  std::vector<std::vector<Tally>> tallies_;
  std::vector<analysis::Rate> rates_;
  std::vector<render::Sketch> paths_;
  std::vector<std::size_t> lit_;  ///< The runs under the mouse.
  std::string failure_;
};

}  // namespace impactlab::ui
