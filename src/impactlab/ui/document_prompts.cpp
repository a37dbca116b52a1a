// What a Document asks the user.
#include <fmt/core.h>

#include <utility>

#include "impactlab/ui/document.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

/// Shows a question, if `opens` asked for it. Returns the index of the answer once; the last is
/// also that of Escape.
std::optional<int> question_box(const char* title, bool opens, std::string_view detail,
                                std::initializer_list<std::string_view> answers) {
  if (opens) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {em(29), 0}, true)) return std::nullopt;
  {
    const UseFont font(Font::title);
    text(title);
  }
  paragraph(detail);
  ImGui::Spacing();
  std::optional<int> chosen;
  int index = 0;
  for (const std::string_view answer : answers) {
    if (index > 0) ImGui::SameLine();
    if (button(answer, {}, index == 0 ? Emphasis::primary : Emphasis::normal)) chosen = index;
    ++index;
  }
  if (escape_pressed()) chosen = index - 1;
  if (chosen) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return chosen;
}

std::string file_name_of(const std::string& source) {
  return source == "_yard" ? "a new scene" : std::filesystem::path(source).filename().string();
}

}  // namespace

void Document::draw_questions() {
  const std::optional<Question> opens = std::exchange(question_, std::nullopt);
  const std::string name = file_name_of(source_.name);

  const auto leaving =
      question_box("Save your edits?", opens == Question::leaving,
                   fmt::format("Your edits to {} are not saved.", name),
                   {quits_ ? "Save and quit" : "Save and open",
                    quits_ ? "Quit without saving" : "Open without saving", "Cancel"});
  if (leaving == 0) save();
  if (leaving == 1) go_on();
  if (leaving == 2) then_ = {};

  const auto reloading = question_box(
      "The file has changed", opens == Question::reloading,
      fmt::format(
          "Another program has changed {}, or a file that it uses. Reading it again replaces "
          "your unsaved edits.",
          name),
      {"Read it again", "Keep my edits"});
  if (reloading == 0) reload(*newer_);
  if (reloading) newer_.reset();
}

void Document::draw_offer(const Rect& view) {
  if (!abandoned_ || opening_.is_pending()) return;
  const Pane card("draft", {view.center().x, view.low.y + em(3)}, {0.5F, 0});
  ImGui::AlignTextToFramePadding();
  text(fmt::format("The lab was stopped with unsaved edits to {}.",
                   fitted(file_name_of(abandoned_->source()), em(12))),
       colors::changed);
  ImGui::SameLine();
  if (button("Restore", "Opens that scene with the edits", Emphasis::primary)) restore();
  ImGui::SameLine();
  const bool discards = button("Discard", "Deletes them for good");
  ImGui::SameLine();
  const bool defers = button("Later", "They are offered again at the next start");
  if (discards) abandoned_->discard();
  if (discards || defers) abandoned_ = discards ? Draft::find_abandoned() : nullptr;
}

}  // namespace impactlab::ui
