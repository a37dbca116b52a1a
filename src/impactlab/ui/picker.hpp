#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/scene/settings.hpp"

namespace impactlab::ui {

/// A button that opens a list with a search field. What was typed can be chosen too.
class Picker {
 public:
  /// `prompt` shows while there is no value. A `width` of 0 fills the line. Returns whether
  /// something was chosen.
  bool draw(const char* name, std::string& value, std::string_view prompt,
            const std::function<std::vector<std::string>()>& list, float width = 0);

 private:
  std::optional<std::string> draw_matches() const;

  std::vector<std::string> options_;
  std::string search_;
};

/// The keys that have an effect and are `wanted`, with each component of a vector as one more.
/// Those below `first` come first, and then the scene's own favourites.
std::vector<std::string> keys_to_pick(const scene::Scene& scene,
                                      bool (*wanted)(const scene::Setting&),
                                      std::string_view first = {});

}  // namespace impactlab::ui
