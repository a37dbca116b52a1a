#include "impactlab/replay/replay.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "impactlab/analysis/report.hpp"

namespace impactlab::app {
namespace {

struct ReplayOptions {
  std::string file;
  bool json = false;
  std::optional<int> threads;
};

void print_json(const replay::Replay& replay, const sim::Simulation& simulation,
                const replay::Verification& result) {
  auto json = analysis::report(simulation, result.expectations);
  json["replay"] = {{"verified", !result.divergence},
                    {"first_differing_step", nullptr},
                    {"recorded_hash", fmt::format("{:016x}", replay.final_hash())},
                    {"commands", replay.commands().size()},
                    {"frames", replay.frame_count()},
                    {"written_by", replay.written_by()}};
  if (result.divergence) json["replay"]["first_differing_step"] = result.divergence->step;
  fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

int run_replay(const ReplayOptions& options) {
  const replay::Replay replay(options.file);
  sim::Simulation simulation(replay.scene(), options.threads.value_or(0));
  const replay::Verification result = replay::verify(replay, simulation);
  if (options.json) {
    print_json(replay, simulation, result);
  } else {
    fmt::print("{}", analysis::text_report(simulation, result.expectations));
    if (!result.divergence) {
      fmt::print("Verified: all {} steps match the replay, with {} commands.\n", replay.steps(),
                 replay.commands().size());
    }
  }
  if (!result.divergence) return exit_done;

  const replay::Divergence& divergence = *result.divergence;
  fmt::print(
      stderr, "impactlab: {} first differs at step {} ({:.6g} s): hash {:016x}, recorded {:016x}\n",
      options.file, divergence.step, divergence.time, divergence.simulated, divergence.recorded);
  if (!divergence.detail.empty()) fmt::print(stderr, "{}\n", divergence.detail);
  fmt::print(stderr, "Release {} wrote it; the viewer and `record` still show its own frames.\n",
             replay.written_by());
  return exit_failed;
}

}  // namespace

void add_replay(CommandLine& line) {
  const auto options = std::make_shared<ReplayOptions>();
  line.add("replay", "Simulates a replay again and checks the hash of every step")
      .add(options->file, {"file", "FILE", "A replay", true})
      .add(options->json, {"--json", "", "Prints the result as JSON"})
      .add(options->threads, {"--threads", "N", "The most threads to use; 0 for all cores"}, 0,
           1024)
      .on_run([options] { return run_replay(*options); });
}

}  // namespace impactlab::app
