// Projectile-steps per second on one core: each method alone, and in a scene with hit tests.

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <vector>

#include "impactlab/ballistics/integrators.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/simulation.hpp"

namespace {

using namespace impactlab;

constexpr int steps = 120;
constexpr int usual_count = 10'000;

void count_steps(benchmark::State& state, int projectiles) {
  state.counters["projectile_steps"] = {static_cast<double>(projectiles),
                                        benchmark::Counter::kIsIterationInvariantRate};
}

void fly_freely(benchmark::State& state, const ballistics::Method* method) {
  const ballistics::Forces forces{.drag = {.model = ballistics::DragModel::quadratic}};
  std::vector<ballistics::Flight> flights(usual_count, {{{0, 0, 0}, {20, 30, 0}}});
  while (state.KeepRunning()) {
    for (ballistics::Flight& flight : flights)
      ballistics::advance(flight, *method, forces, 1.0 / 60);
    benchmark::ClobberMemory();
  }
  count_steps(state, usual_count);
}

/// A fountain that rises between 400 floating crates, so that most shots stay in the air and all
/// of them have something near to be tested against.
void fly_among_bodies(benchmark::State& state, const ballistics::Method* method, int count) {
  sim::Simulation simulation(scene::parse(fmt::format(R"(
      extends = "_yard"
      body.crate = {{ type = "static", size = [0.4, 0.4, 0.4], position = [0, 8, 0], repeat = {{ count = [10, 4, 10], spacing = [4, 8, 4] }} }}
      [projectile.shot]
      position = [0, 1, 0]
      velocity = [0, 22, 0]
      mass = 1
      drag = {{ model = "quadratic", cd = 0.47, diameter = 0.03 }}
      integrator = "{}"
      spread = 30
      count = {})",
                                                      method->name, count)),
                             1);
  while (state.KeepRunning()) simulation.step();
  count_steps(state, count);
  state.counters["hits"] = static_cast<double>(simulation.events().size());
}

void add(const std::string& name, auto... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)
      ->Iterations(steps)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

int main(int count, char** arguments) {
  for (const ballistics::Method& method : ballistics::methods()) {
    add(fmt::format("free/{}", method.name), fly_freely, &method);
    add(fmt::format("hits/{}", method.name), fly_among_bodies, &method, usual_count);
  }
  add("hits/heun/100000", fly_among_bodies, &ballistics::method("heun"), 10 * usual_count);
  benchmark::Initialize(&count, arguments);
  benchmark::RunSpecifiedBenchmarks();
}
