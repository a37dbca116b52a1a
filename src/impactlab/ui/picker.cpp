#include "impactlab/ui/picker.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <cctype>

#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::size_t most_suggestions = 150;

bool contains_words(std::string_view text, std::string_view words) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (!word.empty() && std::ranges::search(text, word, same).empty()) return false;
    words.remove_prefix(std::min(words.size(), word.size() + 1));
  }
  return true;
}

/// A path that is too long loses its first parts, which say the least.
std::string shortened(std::string_view path, float width) {
  while (text_width(path) > width && path.find('.') < path.rfind('.'))
    path.remove_prefix(path.find('.') + 1);
  return fitted(path, width);
}

}  // namespace

bool Picker::draw(const char* name, std::string& value, std::string_view prompt,
                  const std::function<std::vector<std::string>()>& list, float width) {
  if (width == 0) width = ImGui::GetContentRegionAvail().x;
  if (button(value.empty() ? std::string(prompt) : shortened(value, width - em(1.2F)), value,
             Emphasis::normal, width)) {
    options_ = list();
    search_.clear();
    ImGui::OpenPopup(name);
  }
  ImGui::SetNextWindowSize({em(24), em(22)});
  if (!ImGui::BeginPopup(name)) return false;
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  text_field("Search", search_, "words, or a whole path");
  const std::optional<std::string> chosen = draw_matches();
  if (chosen) {
    value = *chosen;
    ImGui::CloseCurrentPopup();
  }
  ImGui::EndPopup();
  return chosen.has_value();
}

std::optional<std::string> Picker::draw_matches() const {
  std::vector<std::string_view> shown;
  for (const std::string& option : options_) {
    if (shown.size() == most_suggestions) break;
    if (contains_words(option, search_) && std::ranges::find(shown, option) == shown.end()) {
      shown.push_back(option);
    }
  }
  if (shown.empty() && !search_.empty()) shown.push_back(search_);
  std::optional<std::string> chosen;
  ImGui::BeginChild("matches");
  for (const std::string_view option : shown) {
    if (list_item(option)) chosen = option;
  }
  ImGui::EndChild();
  return chosen;
}

std::vector<std::string> keys_to_pick(const scene::Scene& scene,
                                      bool (*wanted)(const scene::Setting&),
                                      std::string_view first) {
  std::vector<std::string> keys;
  const auto add = [&](std::string_view below) {
    for (const scene::Setting& setting : scene::settings(scene, below)) {
      if (!setting.parameter.used) continue;
      if (wanted(setting)) keys.push_back(setting.key);
      if (setting.parameter.kind != scene::Kind::vector) continue;
      for (int axis = 0; axis < setting.parameter.width; ++axis) {
        keys.push_back(fmt::format("{}.{}", setting.key, axis));
      }
    }
  };
  if (!first.empty()) add(first);
  for (const auto& [label, favourites] : scene.panel.parameters) {
    for (const std::string& key : favourites) add(key);
  }
  for (const char* below : {"seed", "duration", "world", "joint", "projectile", "action"})
    add(below);
  for (const scene::Body& body : scene.bodies) {
    if (keys.size() < 100 * most_suggestions) add("body." + body.name);
  }
  return keys;
}

}  // namespace impactlab::ui
