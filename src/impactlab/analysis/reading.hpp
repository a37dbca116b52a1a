#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>

#include "impactlab/analysis/expectations.hpp"
#include "impactlab/analysis/runs.hpp"

namespace impactlab::analysis {

// A measure of a whole run is one of these:
// - a path into the report, such as `bodies.ball.position.1`; in a list, `count` is its length and
//   `last` its last item
// - a frame::Measure of a relation, which the report does not hold
// - `last.`, `max.`, `min.` or `mean.` and any frame::Measure, taken over all frames that have it

enum class MeasureKind : std::uint8_t { number, count, flag, text };

/// Throws files::InputError unless a run of the scene could give each path a value. Takes no step.
std::vector<MeasureKind> check_measures(const scene::Scene& scene,
                                        std::span<const std::string> paths);

/// Empty where it has none, or none is known.
std::string unit_of(const scene::Scene& scene, const std::string& path);

/// Measures that make sense for a scene, to choose from.
std::vector<std::string> suggested_measures(const scene::Scene& scene);

/// Reads measures off one run.
class RunReader {
 public:
  explicit RunReader(std::span<const std::string> paths);

  /// If so, `observe` must be shown every frame.
  bool needs_frames() const;
  void observe(const frame::Frame& frame);

  std::vector<Reading> read(const nlohmann::ordered_json& report, const frame::Frame& last) const;

 private:
  std::span<const std::string> paths_;
  std::vector<std::optional<Expectation>> over_time_;  ///< For each path.
};

}  // namespace impactlab::analysis
