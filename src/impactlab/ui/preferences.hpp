#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace impactlab::ui {

/// The settings that last from one start to the next. A missing key, or one of another type, reads
/// as the fallback; keys that nobody asks for are kept.
class Preferences {
 public:
  /// `impactlab/viewer.json` under XDG_CONFIG_HOME or ~/.config; empty if there is neither.
  static std::filesystem::path default_path();

  /// A missing file changes nothing. Throws files::InputError for one that cannot be understood.
  void read(const std::filesystem::path& path);
  void write(const std::filesystem::path& path) const;

  bool flag(const std::string& key, bool fallback) const;
  double number(const std::string& key, double fallback, double low, double high) const;
  std::string text(const std::string& key, std::string_view fallback = {}) const;

  using Value = std::variant<bool, double, std::string>;
  void set(const std::string& key, Value value) { values_[key] = std::move(value); }

  bool operator==(const Preferences&) const = default;

 private:
  std::map<std::string, Value> values_;
};

/// The memory for stored frames: its key and range in megabytes, and the choice in bytes.
inline constexpr const char* frame_memory_key = "frame_memory_mb";
inline constexpr double least_frame_memory = 16;
inline constexpr double most_frame_memory = 16'384;
std::size_t frame_budget(const Preferences& preferences);

}  // namespace impactlab::ui
