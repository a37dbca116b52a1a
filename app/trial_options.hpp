#pragma once

#include "command_line.hpp"
#include "impactlab/analysis/noise.hpp"

namespace impactlab::app {

/// The arguments that `sweep` and `tune` share.
struct TrialOptions {
  std::optional<int> trials;
  std::vector<std::string> noise_texts;

  void add_to(Command& command) {
    command
        .add(trials,
             {"--trials", "N",
              "Repeats each run this often, with the noise or else with other seeds"},
             1, 1'000'000)
        .add(noise_texts, {"--noise", "KEY=SIGMA",
                           "Normal noise on a key in each trial, such as 0.3 or 5%; repeatable"});
  }

  std::size_t count() const { return trials.value_or(0); }

  std::vector<analysis::Noise> noises() const {
    std::vector<analysis::Noise> parsed;
    parsed.reserve(noise_texts.size());
    for (const std::string& text : noise_texts) parsed.push_back(analysis::Noise::parse(text));
    return parsed;
  }
};

}  // namespace impactlab::app
