#include "impactlab/analysis/numeric_key.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/loader.hpp"

namespace impactlab::analysis {
namespace {

bool is_auto(const scene::Setting& setting) {
  return std::holds_alternative<std::monostate>(setting.value);
}

}  // namespace

std::optional<double> as_number(std::string_view text) {
  text = files::trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || stop != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

scene::Setting numeric_setting(const scene::Scene& scene, const std::string& key,
                               const files::Location& where) {
  std::vector<scene::Setting> found = scene::settings(scene, key);
  if (found.empty()) {
    try {
      // The reader knows the nearest key, and a table that the key switches on.
      scene::Scene trial = scene;
      scene::assign(trial, {key, "1"});
    } catch (const files::InputError& error) {
      const std::string_view message = error.what();
      const std::size_t colon = message.find(": ");
      throw files::InputError(where,
                              std::string(message.substr(colon == message.npos ? 0 : colon + 2)));
    }
    throw files::InputError(where,
                            fmt::format("the scene has no {}; give it a value with --set", key));
  }
  const scene::Kind kind = found.front().parameter.kind;
  if (found.size() > 1 ||
      (kind != scene::Kind::number && kind != scene::Kind::integer && kind != scene::Kind::vector))
    throw files::InputError(where, fmt::format("{} is not a number or a vector", key));
  return std::move(found.front());
}

std::optional<double> present_value(const scene::Scene& scene, const std::string& key) {
  const scene::Setting setting = scene::settings(scene, key).at(0);
  const scene::Parameter& parameter = setting.parameter;
  if (is_auto(setting)) {
    const bool is_number = parameter.unset.empty() && parameter.fallback >= parameter.range.low;
    return is_number ? std::optional(parameter.fallback) : std::nullopt;
  }
  if (key.ends_with(parameter.key)) return std::get<double>(setting.value);

  // A component reads as 0 while its vector is "auto", which is right only for an unturned body.
  const std::string vector = key.substr(0, key.rfind('.'));
  if (is_auto(scene::settings(scene, vector).at(0))) {
    if (parameter.key != "rotation") return std::nullopt;
    const auto turned =
        scene::settings(scene, vector.substr(0, vector.rfind('.')) + ".orientation");
    if (!turned.empty() && !is_auto(turned.front())) return std::nullopt;
  }
  return std::get<double>(setting.value);
}

}  // namespace impactlab::analysis
