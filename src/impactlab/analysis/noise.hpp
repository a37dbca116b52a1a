#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/loader.hpp"

namespace impactlab::analysis {

/// Normal noise on a key: on each component of a vector, and for each name of a list such as
/// `body.a,b.speed`, independently. A value outside the key's range is drawn again.
struct Noise {
  std::string key;
  double sigma = 0;
  bool relative = false;  ///< `sigma` is a share of the value, or of a vector's length.

  /// Reads `KEY=SIGMA` or `KEY=PERCENT%`. Throws files::InputError.
  static Noise parse(std::string_view text);
};

/// Throws files::InputError for noise that the scene cannot take. Returns a warning for each key
/// that it has no effect on, or whose range will often cut it short.
std::vector<std::string> check_noise(const scene::Scene& scene, std::span<const Noise> noises);

/// What one trial changes. A draw follows from the scene's seed, the key and the trial's number
/// alone, so trials of different scenes are sloppy in the same way. With no noise, a trial changes
/// the seed instead.
std::vector<scene::Override> trial_changes(const scene::Scene& scene, std::span<const Noise> noises,
                                           std::size_t trial);

}  // namespace impactlab::analysis
