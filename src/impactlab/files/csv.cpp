#include "impactlab/files/csv.hpp"

#include <charconv>

namespace impactlab::files {
namespace {

bool looks_like_formula(std::string_view text) {
  if (text.find_first_of("=+-@\t\r") != 0) return false;
  double number = 0;
  const char* start = text.data();
  const char* end = start + text.size();
  return std::from_chars(start, end, number).ptr != end;
}

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string cell = (looks_like_formula(text) ? "'" : "") + std::string(text);
  if (cell.find_first_of("\",\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace impactlab::files
