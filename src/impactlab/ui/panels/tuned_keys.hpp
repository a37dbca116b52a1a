#pragma once

#include <string>
#include <vector>

#include "impactlab/analysis/tune.hpp"
#include "impactlab/ui/panels/trial_setup.hpp"

namespace impactlab::ui {

/// The list of what a search may change: a switch for each key, and its range while that is on.
class TunedKeyList {
 public:
  /// What usually decides where the subject ends up.
  void suggest(const scene::Scene& scene, const TrialSetup& setup);
  void draw(const scene::Scene& scene, const TrialSetup& setup);

  /// Those that are switched on. Throws files::InputError.
  std::vector<analysis::TunedKey> keys(const scene::Scene& scene) const;
  std::string label_of(const std::string& key) const;

 private:
  struct Row {
    std::string key;
    std::string label;
    scene::Parameter parameter;
    scene::Range range;
    bool on = false;
  };

  /// Null if the scene has no such number, or it has no effect.
  Row* add(const scene::Scene& scene, const std::string& key, std::string label);

  std::vector<Row> rows_;
  Picker picker_;
};

}  // namespace impactlab::ui
