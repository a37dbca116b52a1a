#include "impactlab/ui/scene_browser.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "impactlab/scene/catalog.hpp"
#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/document.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr const char* browser_popup = "scenes";

std::string folder_of(const std::string& name) {
  const std::size_t slash = name.find('/');
  return slash == std::string::npos ? "scenes" : name.substr(0, slash);
}

/// As much of the text as fills `lines` lines of this width.
std::string clamped(std::string words, float width, int lines) {
  const float height = ImGui::GetFontSize() * (static_cast<float>(lines) + 0.5F);
  while (ImGui::CalcTextSize(words.c_str(), nullptr, false, width).y > height) {
    const std::size_t space = words.rfind(' ');
    if (space == std::string::npos) break;
    words = words.substr(0, space) + "...";
  }
  return words;
}

}  // namespace

bool matches(std::string_view text, std::string_view filter) {
  const auto folded = [](char letter) {
    return letter == '_' ? ' ' : std::tolower(static_cast<unsigned char>(letter));
  };
  while (!filter.empty()) {
    const std::string_view word = filter.substr(0, filter.find(' '));
    if (!word.empty() && std::ranges::search(text, word, {}, folded, folded).empty()) return false;
    filter.remove_prefix(std::min(word.size() + 1, filter.size()));
  }
  return true;
}

bool SceneBrowser::draw_entry(const Entry& entry, bool current, float width) {
  const bool pressed = hot_area("scene " + entry.name, {width, em(6.1F)});
  if (!ImGui::IsItemVisible()) return pressed;
  const Rect box = item_rect();
  fill(box, ImGui::IsItemHovered() ? colors::raised : colors::field, em(0.4F));
  const glm::vec2 corner = box.low + glm::vec2(em(0.7F), em(0.5F));
  const float room = width - em(1.4F);
  {
    const UseFont font(Font::strong);
    draw_text(corner, fitted(entry.title, room), current ? colors::accent : colors::text);
  }
  const UseFont font(Font::small);
  const std::string summary = clamped(entry.description, room, 3);
  ImGui::GetWindowDrawList()->AddText(nullptr, 0, im(corner + glm::vec2(0, em(1.3F))),
                                      colors::muted, summary.c_str(), nullptr, room);
  draw_text({corner.x, box.high.y - em(1.35F)}, fitted(entry.name, room), colors::faint);
  if (summary != entry.description) tooltip(entry.description);
  return pressed;
}

std::optional<std::string> SceneBrowser::draw_entries(bool take_first) const {
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  const float room = ImGui::GetContentRegionAvail().x;
  const int columns = std::max(1, static_cast<int>(room / em(19)));
  const float width = std::floor((room + gap) / static_cast<float>(columns) - gap);
  std::optional<std::string> chosen;
  const Entry* best = nullptr;
  std::string folder;
  int column = 0;
  for (const Entry& entry : entries_) {
    if (!matches(entry.name + " " + entry.title + " " + entry.description, filter_)) continue;
    if (best == nullptr || (matches(entry.name, filter_) && !matches(best->name, filter_))) {
      best = &entry;
    }
    if (folder_of(entry.name) != folder) {
      folder = folder_of(entry.name);
      heading(humanized(folder));
      column = 0;
    }
    if (column++ % columns != 0) ImGui::SameLine();
    if (draw_entry(entry, entry.name == document_.source().name, width)) chosen = entry.name;
  }
  if (best == nullptr) paragraph("No scene matches.");
  return take_first && best != nullptr ? best->name : chosen;
}

std::optional<std::string> SceneBrowser::draw(Requests& requests) {
  if (requests.scenes) {
    if (entries_.empty()) {
      for (const std::string& name : scene::builtin_names()) {
        const scene::Scene scene = scene::load(name);
        entries_.push_back({name, title_of(scene), scene.description});
        std::ranges::replace(entries_.back().description, '\n', ' ');
      }
    }
    filter_.clear();
    ImGui::OpenPopup(browser_popup);
  }
  if (!begin_dialog(browser_popup, {em(66), em(44)}, false)) return std::nullopt;

  constexpr std::string_view open_label = "Open a file...";
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-button_width(open_label) - ImGui::GetStyle().ItemSpacing.x);
  const bool entered = ImGui::InputTextWithHint("##filter", "Search the scenes", &filter_,
                                                ImGuiInputTextFlags_EnterReturnsTrue);
  ImGui::SameLine();
  requests.open_file |= button(open_label, "A scene, a replay, a capture or a mesh (Ctrl+O)");
  ImGui::BeginChild("entries");
  std::optional<std::string> chosen = draw_entries(entered && !filter_.empty());
  ImGui::EndChild();
  if (chosen || requests.open_file) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return chosen;
}

}  // namespace impactlab::ui
