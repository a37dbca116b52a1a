#include "impactlab/ui/file_dialog.hpp"

#include <algorithm>

#include "impactlab/files/text.hpp"
#include "impactlab/platform/paths.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

namespace fs = std::filesystem;

constexpr const char* popup = "file dialog";

fs::path with_home(const std::string& name) {
  return name.starts_with("~/") ? platform::home_folder() / name.substr(2) : fs::path(name);
}

}  // namespace

void FileDialog::show(Purpose purpose, std::string title, const fs::path& suggestion,
                      std::vector<std::string> extensions) {
  purpose_ = purpose;
  title_ = std::move(title);
  extensions_ = std::move(extensions);
  std::error_code error;
  const bool is_folder = fs::is_directory(suggestion, error);
  name_ = is_folder ? "" : suggestion.filename().string();
  const fs::path folder = is_folder ? suggestion : suggestion.parent_path();
  enter(!folder.empty() ? folder : folder_.empty() ? "." : folder_);
  opening_ = open_ = true;
}

void FileDialog::enter(const fs::path& folder) {
  std::error_code error;
  folder_ = fs::weakly_canonical(fs::absolute(folder, error), error);
  entries_.clear();
  to_replace_.clear();
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code broken_link;
    const bool is_folder = entry->is_directory(broken_link);
    const std::string name = entry->path().filename().string();
    const bool wanted =
        extensions_.empty() ||
        std::ranges::count(extensions_, files::lowercase(entry->path().extension().string())) > 0;
    if (!name.starts_with('.') && (is_folder || wanted)) entries_.push_back({name, is_folder});
  }
  problem_ = error ? error.message() : "";
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::pair(!entry.is_folder, files::lowercase(entry.name));
  });
  if (folder_.has_relative_path()) entries_.insert(entries_.begin(), {"..", true});
  focus_name_ = true;
}

/// Returns whether a file was chosen by a double click.
bool FileDialog::draw_entries() {
  bool chosen = false;
  std::optional<fs::path> next_folder;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colors::panel);
  ImGui::BeginChild("entries", {0, -2 * ImGui::GetFrameHeightWithSpacing()});
  ImGui::PopStyleColor();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  for (const Entry& entry : entries_) {
    const bool selected = !entry.is_folder && entry.name == name_;
    if (!list_item(entry.name, selected, entry.is_folder ? "folder" : "")) continue;
    if (entry.is_folder) {
      next_folder = folder_ / entry.name;
    } else {
      chosen = selected;
      name_ = entry.name;
    }
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  if (next_folder) enter(*next_folder);
  return chosen;
}

std::optional<fs::path> FileDialog::confirm() {
  focus_name_ = true;
  if (name_.empty()) return std::nullopt;
  fs::path path = (folder_ / with_home(name_)).lexically_normal();
  std::error_code error;
  if (fs::is_directory(path, error)) {
    name_.clear();
    enter(path);
    return std::nullopt;
  }
  if (purpose_ == Purpose::open) {
    if (fs::exists(path, error)) return path;
    problem_ = "There is no such file.";
    return std::nullopt;
  }
  if (!path.has_extension() && !extensions_.empty()) path += extensions_.front();
  if (!fs::is_directory(path.parent_path(), error)) {
    problem_ = "There is no such folder.";
  } else if (fs::exists(path, error) && path != to_replace_) {
    problem_ = "That file exists. Replace it?";
    to_replace_ = path;
  } else {
    return path;
  }
  return std::nullopt;
}

std::optional<fs::path> FileDialog::draw() {
  ImGui::PushID(this);
  if (opening_) ImGui::OpenPopup(popup);
  opening_ = false;
  std::optional<fs::path> path;
  if (begin_dialog(popup, {em(38), em(30)}, true)) {
    {
      const UseFont font(Font::title);
      text(title_);
    }
    paragraph(folder_.string());
    bool confirmed = draw_entries();

    if (focus_name_) ImGui::SetKeyboardFocusHere();
    focus_name_ = false;
    ImGui::SetNextItemWidth(-1);
    confirmed |= ImGui::InputTextWithHint(
        "##name", "A name or a whole path", &name_,
        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    probe("File name");
    if (ImGui::IsItemEdited()) {
      problem_.clear();
      to_replace_.clear();
    }

    const float width = em(5.5F);
    const float buttons = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - 2 * width -
                          ImGui::GetStyle().ItemSpacing.x;
    ImGui::AlignTextToFramePadding();
    text(problem_, colors::changed);
    ImGui::SameLine(buttons);
    if (button("Cancel", {}, Emphasis::normal, width)) ImGui::CloseCurrentPopup();
    ImGui::SameLine();
    const char* verb = purpose_ == Purpose::open ? "Open"
                       : to_replace_.empty()     ? "Save"
                                                 : "Replace";
    confirmed |= button(verb, {}, Emphasis::primary, width);
    if (confirmed) path = confirm();
    if (path) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
  }
  open_ = ImGui::IsPopupOpen(popup);
  ImGui::PopID();
  return path;
}

}  // namespace impactlab::ui
