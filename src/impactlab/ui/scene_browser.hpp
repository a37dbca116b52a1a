#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impactlab/ui/bars.hpp"

namespace impactlab::ui {

/// The dialog of built-in scenes, with their descriptions.
class SceneBrowser {
 public:
  /// Call it in every frame; `Requests::scenes` opens it. Returns the scene that was chosen.
  std::optional<std::string> draw(const Context& context, Requests& requests);

 private:
  struct Entry {
    std::string name;
    std::string title;
    std::string description;
  };

  static bool draw_entry(const Entry& entry, bool current, float width);
  std::optional<std::string> draw_entries(const Context& context, bool take_first) const;

  std::vector<Entry> entries_;
  std::string filter_;
};

/// Whether each word of `filter` occurs in `text`, in either case.
bool matches(std::string_view text, std::string_view filter);

}  // namespace impactlab::ui
