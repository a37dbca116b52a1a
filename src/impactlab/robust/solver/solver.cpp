#include "impactlab/robust/solver/solver.hpp"

#include <map>

namespace impactlab::robust::detail {
namespace {

/// Islands that are solved together.
struct Job {
  std::vector<Island> islands;
  Plan plan;
  std::size_t size = 0;
};

/// A lane's result does not depend on the other lanes, so small islands with the same plan can
/// share batches and stay independent.
std::vector<Job> make_jobs(std::span<const Island> islands, std::span<const Plan> plans) {
  constexpr std::size_t job_size = 256;
  std::vector<Job> jobs;
  std::map<int, std::size_t> open;  // By passes.
  for (std::size_t i = 0; i < islands.size(); ++i) {
    const Island& island = islands[i];
    const std::size_t size = island.bodies.size() + island.pairs.size();
    std::size_t index = jobs.size();
    if (plans[i].method == Plan::Method::iterate && island.joints.empty() && size < job_size) {
      const auto [entry, is_new] = open.try_emplace(plans[i].passes, index);
      if (!is_new && jobs[entry->second].size >= job_size) entry->second = index;
      index = entry->second;
    }
    if (index == jobs.size()) jobs.push_back({.plan = plans[i]});
    jobs[index].islands.push_back(island);
    jobs[index].size += size;
  }
  return jobs;
}

}  // namespace

int Solver::slice_budget(const State& state, std::size_t bodies) {
  constexpr double full_size = 128;
  const double share = std::min(1.0, full_size / static_cast<double>(bodies));
  return std::max(2, static_cast<int>(state.settings.max_slices * share));
}

std::unique_ptr<IslandSolver> Solver::borrow() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<IslandSolver>();
  std::unique_ptr<IslandSolver> solver = std::move(idle_.back());
  idle_.pop_back();
  return solver;
}

void Solver::give_back(std::unique_ptr<IslandSolver> solver) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(solver));
}

void Solver::run(State& state, std::span<const Island> islands, double from, int slices) {
  constexpr std::size_t bodies_per_chunk = 256;
  constexpr std::size_t least_shared_work = 64;
  std::vector<Plan> plans(islands.size());
  std::size_t bodies = 0;
  for (const Island& island : islands) bodies += island.bodies.size();
  const auto plans_per_chunk =
      static_cast<int>(1 + bodies_per_chunk * islands.size() / (bodies + 1));
  state.workers.each(islands.size(), plans_per_chunk,
                     [&](int i) { plans[i] = make_plan(state, islands[i], from); });
  const std::vector<Job> jobs = make_jobs(islands, plans);
  std::size_t work = 0;
  for (const Job& job : jobs) work += job.size;
  const int chunk = work < least_shared_work ? static_cast<int>(jobs.size()) : 1;
  state.workers.chunks(jobs.size(), chunk, [&](int begin, int end) {
    std::unique_ptr<IslandSolver> solver = borrow();
    for (const Job& job : std::span(jobs).subspan(begin, end - begin)) {
      // Half of the slices that are left are kept for impacts.
      const int left = slice_budget(state, job.islands.front().bodies.size()) - slices;
      solver->solve(state, job.islands, job.plan, from,
                    (state.step - from) / std::max(1, left / 2));
    }
    give_back(std::move(solver));
  });
}

}  // namespace impactlab::robust::detail
