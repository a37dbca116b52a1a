#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impactlab/ui/bars.hpp"
#include "impactlab/ui/document.hpp"

namespace impactlab::ui {

/// The dialog of built-in scenes, with their descriptions.
class SceneBrowser {
 public:
  explicit SceneBrowser(const Document& document) : document_(document) {}

  /// Call it in every frame; `Requests::scenes` opens it. Returns the scene that was chosen.
  std::optional<std::string> draw(Requests& requests);

 private:
  struct Entry {
    std::string name;
    std::string title;
    std::string description;
  };

  static bool draw_entry(const Entry& entry, bool current, float width);
  std::optional<std::string> draw_entries(bool take_first) const;

  const Document& document_;
  std::vector<Entry> entries_;
  std::string filter_;
};

/// Whether each word of `filter` occurs in `text`, in either case.
bool matches(std::string_view text, std::string_view filter);

}  // namespace impactlab::ui
