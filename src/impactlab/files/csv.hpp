#pragma once

#include <string>
#include <string_view>

namespace impactlab::files {

/// One CSV cell that holds `text` as text: quoted where needed, and behind an apostrophe where a
/// spreadsheet would run it as a formula. A plain number stays as it is.
std::string csv_cell(std::string_view text);

}  // namespace impactlab::files
