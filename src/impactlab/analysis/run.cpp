#include "impactlab/analysis/run.hpp"

#include "impactlab/stepping/frame_pacer.hpp"

namespace impactlab::analysis {

std::vector<Expectation> run(sim::Simulation& simulation, const RunOptions& options) {
  const scene::Scene& scene = simulation.scene();
  const std::int64_t steps = scene.steps();
  std::vector<Expectation> expectations = expectations_of(scene);

  const auto show = [&] {
    if (!options.on_frame && expectations.empty()) return;
    const frame::Frame frame = simulation.frame();
    for (Expectation& expectation : expectations) expectation.observe(frame);
    if (options.on_frame) options.on_frame(frame);
  };

  // Only then is it known when the run will end, with a frame for its report.
  const bool has_even_steps = !options.frame_rate && scene.actions.empty();
  if (has_even_steps && !options.on_frame && expectations.empty()) {
    simulation.skip_contacts_until(static_cast<double>(steps - 1) / scene.world.step_hz);
  }

  stepping::Stepper stepper;
  stepping::FramePacer pacer(scene.seed);
  stepping::Plan plan;
  show();
  while (simulation.steps() < steps && !(options.cancelled && options.cancelled())) {
    while (options.frame_rate && plan.steps == 0) {
      stepper.settings = scene.stepper_settings();
      plan = stepper.advance(pacer.next(*options.frame_rate, scene.stepping.jitter));
    }
    // The accumulator's steps are the scene's own, even if an action changes them within a frame.
    if (options.frame_rate && scene.stepping.policy != stepping::Policy::accumulator) {
      simulation.step(plan.step_length);
    } else {
      simulation.step(1 / scene.world.step_hz);
    }
    if (options.frame_rate) --plan.steps;
    show();
  }
  return expectations;
}

}  // namespace impactlab::analysis
