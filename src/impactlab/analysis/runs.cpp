#include "impactlab/analysis/runs.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "impactlab/analysis/reading.hpp"
#include "impactlab/analysis/report.hpp"
#include "impactlab/analysis/run.hpp"

namespace impactlab::analysis {
namespace {

/// Draws the path of one body or projectile.
class Follower {
 public:
  explicit Follower(const std::string& followed)
      : name_(followed.substr(followed.find('.') + 1)), is_body_(followed.starts_with("bodies.")) {}

  void observe(const frame::Frame& frame, RunResult& result) const {
    if (const frame::Body* body = is_body_ ? frame.find(name_) : nullptr) {
      extend(result.path, body->center_of_mass());
      if (!std::isnan(body->history.first_hit_time))
        result.first_hit = body->history.first_hit_point;
    }
    for (const frame::Projectile& projectile : frame.projectiles) {
      if (!is_body_ && projectile.info->name == name_) extend(result.path, projectile.position);
    }
  }

 private:
  /// The last point moves on for as long as that shifts the line by less than a few millimetres.
  static void extend(std::vector<glm::vec3>& path, const glm::vec3& point) {
    constexpr float leeway = 0.001F;  // m
    constexpr float straight = 0.9999F;
    if (path.size() >= 2) {
      const glm::vec3 before = path.back() - path[path.size() - 2];
      const glm::vec3 after = point - path.back();
      if (glm::length(before) < leeway || glm::length(after) == 0 ||
          glm::dot(before, after) > straight * glm::length(before) * glm::length(after))
        path.pop_back();
    }
    path.push_back(point);
  }

  std::string name_;
  bool is_body_;
};

}  // namespace

Runs::Runs(std::size_t count, SceneMaker make_scene, Probe probe, int threads,
           platform::Priority priority)
    : make_scene_(std::move(make_scene)), probe_(std::move(probe)), rows_(count) {
  const std::size_t allowed = threads > 0 ? threads : platform::usable_cores();
  const std::size_t workers = std::min(allowed, count);
  for (std::size_t index = 0; index < workers; ++index) {
    // Whole runs share the cores best; only the cores that are left over go into a run's own steps.
    const int threads_each =
        priority == platform::Priority::normal ? static_cast<int>(allowed / workers) : 1;
    workers_.emplace_back().start(
        [this, threads_each](const platform::Progress& progress) {
          return work(threads_each, progress);
        },
        priority);
  }
}

Runs::~Runs() {
  cancel();
}

void Runs::cancel() {
  for (auto& worker : workers_) worker.cancel();
}

const RunResult* Runs::row(std::size_t run) const {
  const std::scoped_lock lock(mutex_);
  return rows_.at(run).get();
}

bool Runs::has_ended(std::chrono::milliseconds patience) const {
  return std::ranges::all_of(workers_,
                             [&](const auto& worker) { return worker.has_ended(patience); });
}

void Runs::work(int threads, const platform::Progress& progress) {
  for (std::size_t run = next_run_++; run < rows_.size() && !progress.cancelled;
       run = next_run_++) {
    std::optional<RunResult> result = measure(run, threads, progress);
    if (!result) break;
    const std::scoped_lock lock(mutex_);
    rows_[run] = std::make_unique<const RunResult>(std::move(*result));
    ++rows_done_;
  }
}

std::optional<RunResult> Runs::measure(std::size_t run, int threads,
                                       const platform::Progress& progress) const {
  RunResult result{std::vector<Reading>(probe_.measures.size())};
  try {
    sim::Simulation simulation(make_scene_(run), threads);
    RunReader reader(probe_.measures);
    const Follower follower(probe_.followed);
    bool stopped = false;
    RunOptions options{.cancelled = [&] { return stopped = progress.cancelled; }};
    if (reader.needs_frames() || !probe_.followed.empty()) {
      options.on_frame = [&](const frame::Frame& frame) {
        reader.observe(frame);
        if (!probe_.followed.empty()) follower.observe(frame, result);
      };
    }
    const auto expectations = analysis::run(simulation, options);
    if (stopped) return std::nullopt;
    result.warnings = simulation.warnings();
    result.readings = reader.read(report(simulation, expectations), simulation.frame());
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  return result;
}

}  // namespace impactlab::analysis
