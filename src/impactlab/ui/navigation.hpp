#pragma once

#include <string>

namespace impactlab::ui {

/// Where the user is in the window.
struct Navigation {
  std::string page;  ///< The title of the open panel; empty for none.
  std::string tool;  ///< The title of the tool in hand.
};

}  // namespace impactlab::ui
