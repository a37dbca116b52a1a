#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "impactlab/files/errors.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::analysis {

/// Nothing unless the whole text is one finite number.
std::optional<double> as_number(std::string_view text);

/// The setting of a key that holds a number or a vector. Throws files::InputError for any other.
scene::Setting numeric_setting(const scene::Scene& scene, const std::string& key,
                               const files::Location& where);

/// What a key that holds one number amounts to; nothing if it is "auto" and that is no number.
std::optional<double> present_value(const scene::Scene& scene, const std::string& key);

}  // namespace impactlab::analysis
