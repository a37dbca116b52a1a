#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impactlab/ui/preferences.hpp"
#include "impactlab/ui/series.hpp"

namespace impactlab::ui {

/// A plot under the view: frame::Measure paths against simulated time.
struct PlotChoice {
  std::string title;
  std::vector<std::string> paths;
};

/// Data that waits for the user to name its file.
struct Offer {
  std::string file_name;
  std::string bytes;
};

/// The plots under the view, and the data of all plots.
class Plots {
 public:
  explicit Plots(Preferences& preferences) : preferences_(preferences) {}

  bool is_shown() const { return preferences_.flag("plots", true); }
  void toggle() { preferences_.set("plots", !is_shown()); }
  /// Puts a plot first, and shows them.
  void add(PlotChoice plot);

  /// For a session that has just been opened.
  void reset(std::vector<PlotChoice> opening);
  /// Call it in every frame.
  void observe(const session::Session& session);

  std::vector<PlotChoice> chosen;
  Series series;
  Pace pace;
  std::optional<Offer> offer;

 private:
  Preferences& preferences_;
  std::uint64_t generation_ = 0;
};

}  // namespace impactlab::ui
