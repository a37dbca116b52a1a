#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/analysis/goal.hpp"
#include "impactlab/analysis/noise.hpp"
#include "impactlab/analysis/statistics.hpp"
#include "impactlab/ui/picker.hpp"

namespace impactlab::ui {

class Lab;

/// Rows of a measure and what it should come to.
class GoalList {
 public:
  struct Row {
    std::string path;
    std::string demand;  ///< Such as `12:0.5`, `<3` or `true`.
  };

  /// Measures of `subject` are offered first.
  void draw(const scene::Scene& scene, const std::string& subject);
  /// Throws files::InputError.
  std::vector<analysis::Goal> goals(const scene::Scene& scene) const;

  std::vector<Row> rows;

 private:
  Picker picker_;
};

/// What the Trials and Tune pages share: what is thrown, and how sloppily.
class TrialSetup {
 public:
  /// Makes new suggestions if another scene has been opened, or the subject is gone.
  void keep_up(const Lab& lab);
  void draw_subject(const Lab& lab);
  void draw_noise(const scene::Scene& scene);

  /// `bodies.NAME` or `projectiles.NAME`; empty if nothing in the scene moves.
  const std::string& subject() const { return subject_; }
  /// The subject's table, such as `body.grenade`, and the one that sets its velocity.
  const std::string& table() const { return table_; }
  const std::string& launcher() const { return launcher_; }
  /// Whether it starts with a speed.
  bool is_launched() const { return is_launched_; }
  /// The key of its kilograms of TNT; empty if it has none.
  const std::string& charge() const { return charge_; }
  /// The measure of what stands of the bonded body that it may break; empty if there is none.
  const std::string& standing() const { return standing_; }
  /// Grows whenever the subject changes.
  std::uint64_t edition() const { return edition_; }

  /// Throws files::InputError.
  std::vector<analysis::Noise> noises() const;

 private:
  struct NoiseRow {
    std::string key;
    std::string sigma;
  };

  void choose(const scene::Scene& scene, std::string subject);

  std::string subject_;
  std::string table_;
  std::string launcher_;
  bool is_launched_ = false;
  std::string charge_;
  std::string standing_;
  std::vector<std::string> subjects_;
  std::vector<NoiseRow> noise_;
  Picker picker_;
  std::uint64_t opening_ = 0;
  std::uint64_t revision_ = 0;
  std::uint64_t edition_ = 0;
};

/// Measures to choose from, with those of `subject` first.
std::vector<std::string> measures_to_pick(const scene::Scene& scene, const std::string& subject);

/// Such as "62% pass (52% to 71%)".
std::string pass_words(const analysis::Rate& rate);

}  // namespace impactlab::ui
