#include "impactlab/ui/preferences.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/platform/paths.hpp"
#include "impactlab/session/session.hpp"

namespace impactlab::ui {
namespace {

constexpr int format_version = 1;

template <class Type>
const Type* find(const std::map<std::string, Preferences::Value>& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? nullptr : std::get_if<Type>(&found->second);
}

}  // namespace

std::filesystem::path Preferences::default_path() {
  const std::filesystem::path folder = platform::config_folder();
  return folder.empty() ? folder : folder / "viewer.json";
}

void Preferences::read(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return;
  std::ifstream file(path);
  const auto stored = nlohmann::json::parse(file, nullptr, false);
  if (!stored.is_object() || !stored.contains("format")) {
    throw files::InputError({path.string()}, "this is not a file of the viewer's settings");
  }
  if (stored["format"] != format_version) {
    throw files::InputError({path.string()}, "these settings are from a later release");
  }
  for (const auto& [key, value] : stored.items()) {
    if (value.is_boolean()) values_[key] = value.get<bool>();
    if (value.is_number()) values_[key] = value.get<double>();
    if (value.is_string()) values_[key] = value.get<std::string>();
  }
}

void Preferences::write(const std::filesystem::path& path) const {
  nlohmann::json stored;
  for (const auto& entry : values_) {
    std::visit([&](const auto& value) { stored[entry.first] = value; }, entry.second);
  }
  stored["format"] = format_version;
  std::filesystem::create_directories(path.parent_path());
  files::write_file(path,
                    stored.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

bool Preferences::flag(const std::string& key, bool fallback) const {
  const auto* value = find<bool>(values_, key);
  return value != nullptr ? *value : fallback;
}

double Preferences::number(const std::string& key, double fallback, double low, double high) const {
  const auto* value = find<double>(values_, key);
  return value != nullptr ? std::clamp(*value, low, high) : fallback;
}

std::string Preferences::text(const std::string& key, std::string_view fallback) const {
  const auto* value = find<std::string>(values_, key);
  return value != nullptr ? *value : std::string(fallback);
}

std::size_t frame_budget(const Preferences& preferences) {
  constexpr double megabyte = 1 << 20;
  return static_cast<std::size_t>(
      megabyte * preferences.number(frame_memory_key, session::default_frame_budget / megabyte,
                                    least_frame_memory, most_frame_memory));
}

}  // namespace impactlab::ui
