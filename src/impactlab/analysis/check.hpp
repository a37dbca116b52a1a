#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/loader.hpp"

namespace impactlab::analysis {

enum class Pitfall : std::uint8_t {
  tunnelling,
  margin,
  off_center,
  mass_ratio,
  overlap,
  lost_bounce
};

/// The name that the JSON uses, and a few words for people.
std::string_view name(Pitfall pitfall);
std::string_view title(Pitfall pitfall);

struct Finding {
  Pitfall kind = Pitfall::tunnelling;
  std::vector<std::string> bodies;      ///< The one at fault first.
  std::string message;                  ///< What will happen, with the numbers.
  std::string fix;                      ///< The settings that prevent it, in words.
  std::vector<scene::Override> remedy;  ///< The first of those settings; empty if there is none.
};

/// The pitfalls that a scene will meet under its profile, judged from its start without running it.
/// The copies of a repeated body share a finding.
std::vector<Finding> check(const scene::Scene& scene);

}  // namespace impactlab::analysis
