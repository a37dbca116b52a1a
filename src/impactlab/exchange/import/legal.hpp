#pragma once

#include <map>
#include <set>

#include "impactlab/exchange/import/shapes.hpp"
#include "impactlab/scene/fields.hpp"

// Bullet allows names and numbers that a scene file does not.

namespace impactlab::exchange::bullet_file {

/// The text with `_` for each control character and each byte that is not UTF-8.
std::string printable(std::string_view text);

/// The same, trimmed, and with `_` for what else a name may not hold. It may be empty.
std::string legal_name(std::string_view wanted);

class Names {
 public:
  /// A legal name, like `wanted`, that has not been given out. Without one, `stem` and a number.
  std::string claim(std::string_view wanted, const std::string& stem);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> counts_;
};

/// Brings every number of a table, and of those below it, within its declared range.
void keep_in_range(const scene::Fields& fields, const Note& note);

}  // namespace impactlab::exchange::bullet_file
