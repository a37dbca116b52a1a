#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "impactlab/ui/theme.hpp"

namespace impactlab::ui {

/// One run's part in a histogram.
struct Tally {
  std::size_t run = 0;
  double value = 0;
  bool passed = true;
};

/// The bars that several histograms share, so that they can be compared.
struct Bins {
  double low = 0;
  double width = 1;
  std::size_t count = 1;
  bool flags = false;

  /// Whole numbers get a bar each, while there are few.
  static Bins covering(std::span<const std::vector<Tally>> groups, bool whole, bool flags);
  std::size_t index_of(double value) const;
};

struct HistogramResponse {
  std::vector<std::size_t> hovered;  ///< The runs of the bar under the mouse.
  bool clicked = false;
};

/// Fills the line. Runs that did not pass are drawn in `failed`, on top.
HistogramResponse draw_histogram(std::string_view name, std::span<const Tally> tallies,
                                 const Bins& bins, std::string_view unit, Color passed,
                                 Color failed, float height);

}  // namespace impactlab::ui
