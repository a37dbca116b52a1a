#include "impactlab/exchange/export/code.hpp"

#include <cmath>

namespace impactlab::exchange::cpp {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t longest_inline_table = 24;
constexpr std::size_t longest_stem = 40;

std::string components(const btVector3& vector) {
  return fmt::format("{}, {}, {}", literal(vector.x()), literal(vector.y()), literal(vector.z()));
}

std::string components(const btQuaternion& rotation) {
  return fmt::format("{}, {}", components(btVector3(rotation.x(), rotation.y(), rotation.z())),
                     literal(rotation.w()));
}

/// The comma, least deep in brackets, at which to break a statement that has `room` left; or npos.
std::size_t best_break(std::string_view statement, std::size_t room) {
  std::size_t best = std::string_view::npos;
  int best_depth = 99;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < std::min(room, statement.size()); ++at) {
    const char letter = statement[at];
    if (quoted && letter == '\\') ++at;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == '(' || letter == '{') ++depth;
    if (letter == ')' || letter == '}') --depth;
    if (letter == ',' && depth <= best_depth) {
      best = at;
      best_depth = depth;
    }
  }
  return best;
}

}  // namespace

std::string literal(float number) {
  if (number == std::round(number) && std::abs(number) < 1e6F)
    return std::to_string(std::lround(number));
  const std::string text = fmt::format("{}", number);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string literal(const btVector3& vector) {
  return fmt::format("btVector3({})", components(vector));
}

std::string literal(const btQuaternion& rotation) {
  if (rotation == btQuaternion::getIdentity()) return "btQuaternion::getIdentity()";
  return fmt::format("btQuaternion({})", components(rotation));
}

std::string literal(const btQuaternion& rotation, const btVector3& origin) {
  return fmt::format("btTransform({}, {})", literal(rotation), literal(origin));
}

std::string literal(const btTransform& transform) {
  const btMatrix3x3& basis = transform.getBasis();
  const btQuaternion rotation = transform.getRotation();
  if (btMatrix3x3(rotation) == basis) return literal(rotation, transform.getOrigin());
  return fmt::format("btTransform(btMatrix3x3({}, {}, {}), {})", components(basis[0]),
                     components(basis[1]), components(basis[2]), literal(transform.getOrigin()));
}

std::string row(const btVector3& vector) {
  return fmt::format("{{{}}}", components(vector));
}

std::string row(const btVector3& first, const btVector3& second) {
  return fmt::format("{{{}, {}}}", components(first), components(second));
}

std::string row(const btVector3& origin, const btQuaternion& rotation) {
  return fmt::format("{{{}, {}}}", components(origin), components(rotation));
}

std::string pose_from_row(std::string_view row) {
  return fmt::format(
      "btTransform(btQuaternion({0}[3], {0}[4], {0}[5], {0}[6]), btVector3({0}[0], {0}[1], "
      "{0}[2]))",
      row);
}

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  int to_escape = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // U+2000 to U+207F has the marks that reverse text or break a line in an editor.
    if (text.substr(at).starts_with("\xE2\x80") || text.substr(at).starts_with("\xE2\x81"))
      to_escape = 3;
    if (to_escape-- > 0 || byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\{:03o}", byte);
      continue;
    }
    const bool is_trigraph = byte == '?' && result.back() == '?';
    if (byte == '"' || byte == '\\' || is_trigraph) result += '\\';
    result += text[at];
  }
  return result + '"';
}

const std::string& Stems::of(const std::string& name) {
  std::string& stem = stems_[name];
  if (!stem.empty()) return stem;
  std::string base;
  for (const char letter : name.substr(0, longest_stem)) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (is_digit && base.empty()) base = "n";
    if (is_digit || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) {
      base += letter;
    } else if (!base.empty() && base.back() != '_') {
      base += '_';
    }
  }
  if (base.ends_with('_')) base.pop_back();
  if (base.empty()) base = "item";
  for (stem = base; !taken_.insert(stem).second;)
    stem = fmt::format("{}_{}", base, ++uses_[base] + 1);
  return stem;
}

void Code::add(const std::string& statement) {
  std::string_view rest = statement;
  std::size_t indent = indent_;
  while (indent + rest.size() > line_width && !statement.starts_with("//")) {
    const std::size_t at = best_break(rest, line_width - indent);
    if (at == std::string_view::npos || at + 2 >= rest.size()) break;
    text_ += fmt::format("{:{}}{}\n", "", indent, rest.substr(0, at + 1));
    rest.remove_prefix(at + 2);
    indent = indent_ + 4;
  }
  text_ += fmt::format("{:{}}{}\n", "", indent, rest);
}

void Code::open(const std::string& header) {
  add(header + " {");
  indent_ += 2;
}

void Code::close(std::string_view after) {
  indent_ -= 2;
  line("}}{}", after);
}

void Code::make(std::string_view variable, std::string_view type, std::string_view arguments) {
  if (is_project()) {
    line("auto* {} = stage.make<{}>({});", variable, type, arguments);
  } else {
    line("auto* {} = new {}({});", variable, type, arguments);
  }
}

void Code::table(std::string_view type, const std::string& variable, int width,
                 const std::vector<std::string>& rows) {
  const bool apart = is_project() && rows.size() > longest_inline_table;
  std::string& out = apart ? tables_ : text_;
  const std::string margin(apart ? 0 : indent_, ' ');
  out += fmt::format("{}{}static const {} {}[{}][{}] = {{", apart ? "\n" : "", margin, type,
                     variable, rows.size(), width);
  std::size_t column = line_width;
  for (const std::string& entry : rows) {
    if (column + entry.size() + 2 > line_width) {
      out += "\n   " + margin;
      column = margin.size() + 3;
    }
    out += ' ' + entry + ',';
    column += entry.size() + 2;
  }
  out += fmt::format("\n{}}};\n", margin);
}

}  // namespace impactlab::exchange::cpp
