#include "impactlab/ui/panels/history_section.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/investigation.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::size_t most_partners_shown = 50;
constexpr std::size_t most_entries_shown = 60;

void draw_partners(Lab& lab, const debugger::History& history) {
  heading("Touched by");
  if (history.partners.empty()) paragraph("Nothing.");
  for (std::size_t i = 0; i < std::min(history.partners.size(), most_partners_shown); ++i) {
    const debugger::History::Partner& partner = history.partners[i];
    const IdScope scope(i);
    if (list_item(partner.name, false,
                  fmt::format("{}×, {}", partner.touches, format_number(partner.hardest, "N s"))))
      lab.go_to(partner.hardest_at);
    tooltip(fmt::format("First at {:.3f} s. Click for the hardest, at {:.3f} s.", partner.first,
                        partner.hardest_at));
  }
  if (history.partners.size() > most_partners_shown)
    paragraph(fmt::format("and {} more", history.partners.size() - most_partners_shown));
}

/// Those around the playhead.
void draw_entries(Lab& lab, const debugger::History& history) {
  heading("History");
  const auto& entries = history.entries;
  const auto passed = static_cast<std::size_t>(
      std::ranges::upper_bound(entries, lab.session().time() + session::same_moment, {},
                               &debugger::History::Entry::time) -
      entries.begin());
  // The window moves by halves, so that a click does not shift the list under the mouse.
  constexpr std::size_t half = most_entries_shown / 2;
  const std::size_t first = passed < most_entries_shown ? 0 : (passed / half - 1) * half;
  const std::size_t end = std::min(entries.size(), first + most_entries_shown);
  if (first > 0) paragraph(fmt::format("{} earlier", first));
  for (std::size_t i = first; i < end; ++i) {
    const IdScope scope(most_partners_shown + i);
    if (list_item(entries[i].text, i + 1 == passed, fmt::format("{:.3f} s", entries[i].time)))
      lab.go_to(entries[i].time);
  }
  if (end < entries.size()) paragraph(fmt::format("{} later", entries.size() - end));
  if (history.unlisted > 0) paragraph(fmt::format("{} more were not kept", history.unlisted));
}

}  // namespace

void draw_body_history(Lab& lab, const Investigation& investigation) {
  if (!investigation.has_subject()) return;
  if (!investigation.history()) {
    heading("History");
    return progress_bar(investigation.history_done(), "Reading the capture");
  }
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  draw_partners(lab, *investigation.history());
  draw_entries(lab, *investigation.history());
  ImGui::PopStyleVar();
}

}  // namespace impactlab::ui
