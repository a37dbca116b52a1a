#pragma once

#include <set>
#include <string>
#include <string_view>

namespace impactlab::ui {

inline constexpr std::string_view capture_page = "Capture";

/// Where the user is in the window.
struct Navigation {
  std::string page;                         ///< The title of the open panel; empty for none.
  std::string tool;                         ///< The title of the tool in hand.
  std::set<std::string_view> hidden_pages;  ///< Those that do not suit what is open.
};

}  // namespace impactlab::ui
