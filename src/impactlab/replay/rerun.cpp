#include <fmt/core.h>
#include <glm/geometric.hpp>

#include <stdexcept>

#include "impactlab/replay/replay.hpp"

namespace impactlab::replay {
namespace {

/// Calls `on_step` at time 0 and after every step, before that step's commands. Returns false if
/// cancelled.
bool rerun(sim::Simulation& simulation, const std::vector<sim::TimedCommand>& commands,
           std::int64_t steps, const Progress& progress, const std::function<void()>& on_step) {
  auto next = commands.begin();
  for (;;) {
    on_step();
    for (; next != commands.end() && next->step <= simulation.steps(); ++next) {
      simulation.apply(next->command);
    }
    if (simulation.steps() >= steps) return true;
    const double share = static_cast<double>(simulation.steps()) / static_cast<double>(steps);
    if (progress && !progress(share)) return false;
    simulation.step();
  }
}

std::string greatest_difference(const frame::Frame& recorded, const frame::Frame& simulated) {
  const std::string* name = nullptr;
  double greatest = 0;
  const auto compare = [&](const std::string& subject, const glm::dvec3& a, const glm::dvec3& b) {
    if (glm::distance(a, b) <= greatest) return;
    greatest = glm::distance(a, b);
    name = &subject;
  };
  for (const frame::Body& body : recorded.bodies) {
    const frame::Body* twin = simulated.find(body.id);
    if (twin == nullptr) return fmt::format("'{}' is missing", body.info->name);
    compare(body.info->name, body.pose.position, twin->pose.position);
  }
  for (const frame::Body& body : simulated.bodies) {
    if (recorded.find(body.id) == nullptr) return fmt::format("'{}' is new", body.info->name);
  }
  const std::size_t shots = std::min(recorded.projectiles.size(), simulated.projectiles.size());
  for (std::size_t index = 0; index < shots; ++index) {
    const frame::Projectile& shot = recorded.projectiles[index];
    compare(shot.info->name, shot.position, simulated.projectiles[index].position);
  }
  if (name == nullptr) return {};
  return fmt::format("'{}' is {:.3g} mm from its recorded place at step {}", *name, greatest * 1e3,
                     recorded.step);
}

}  // namespace

bool save_replay(const std::filesystem::path& path, const Recording& recording, int threads,
                 const Progress& progress) {
  ReplayWriter writer(path, recording.scene);
  sim::Simulation simulation(recording.scene, threads);
  if (!rerun(simulation, recording.commands, recording.steps, progress,
             [&] { writer.add(simulation, simulation.frame()); })) {
    return false;
  }
  if (recording.final_hash && *recording.final_hash != simulation.hash()) {
    throw std::runtime_error("the run did not repeat exactly, so no replay of it was saved");
  }
  writer.finish(simulation, recording.camera);
  return true;
}

bool play(const Recording& recording, const std::function<void(const frame::Frame&)>& on_frame,
          int threads, const Progress& progress) {
  sim::Simulation simulation(recording.scene, threads);
  return rerun(simulation, recording.commands, recording.steps, progress,
               [&] { on_frame(simulation.frame()); });
}

Verification verify(const Replay& replay, sim::Simulation& simulation, const Progress& progress) {
  Verification result{.expectations = analysis::expectations_of(replay.scene())};
  std::optional<std::size_t> telling_frame;
  const auto compare_hash = [&](std::uint64_t recorded) {
    if (result.divergence) return;
    const std::uint64_t simulated = simulation.hash();
    if (simulated == recorded) return;
    result.divergence = {simulation.steps(), simulation.time(), recorded, simulated};
    telling_frame = replay.frame_index(simulation.time());
  };
  const auto compare_frame = [&] {
    if (!telling_frame) return;
    const auto recorded = replay.frame(*telling_frame);
    if (recorded->step != simulation.steps()) return;
    result.divergence->detail = greatest_difference(*recorded, simulation.frame());
    telling_frame.reset();
  };

  result.cancelled = !rerun(simulation, replay.commands(), replay.steps(), progress, [&] {
    compare_hash(replay.hash(simulation.steps()));
    // The last frame was stored after the last commands.
    if (simulation.steps() < replay.steps()) compare_frame();
    if (result.expectations.empty() || simulation.steps() > replay.scene().steps()) return;
    const frame::Frame frame = simulation.frame();
    for (analysis::Expectation& expectation : result.expectations) expectation.observe(frame);
  });
  if (!result.cancelled) {
    compare_hash(replay.final_hash());
    compare_frame();
  }
  return result;
}

}  // namespace impactlab::replay
