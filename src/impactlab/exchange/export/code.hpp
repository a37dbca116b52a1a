#pragma once

#include <LinearMath/btTransform.h>
#include <fmt/core.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace impactlab::exchange::cpp {

// Literals that read back to the same bits.
std::string literal(float number);
std::string literal(const btVector3& vector);
std::string literal(const btQuaternion& rotation);
std::string literal(const btTransform& transform);
std::string literal(const btQuaternion& rotation, const btVector3& origin);
/// `{x, y, z}`, for a row of a table.
std::string row(const btVector3& vector);
/// The components of one vector and then of the other.
std::string row(const btVector3& first, const btVector3& second);
/// `{x, y, z, qx, qy, qz, qw}`.
std::string row(const btVector3& origin, const btQuaternion& rotation);
/// The transform that such a row holds.
std::string pose_from_row(std::string_view row);

/// A string literal. It is also the safe way to put a name in a comment.
std::string string_literal(std::string_view text);

/// Gives each name of a scene a stem of its own for C++ identifiers. A stem always gets a prefix or
/// a suffix, so that it cannot be a keyword or a macro.
class Stems {
 public:
  const std::string& of(const std::string& name);

 private:
  std::map<std::string, std::string> stems_;
  std::map<std::string, int> uses_;
  std::set<std::string> taken_;
};

/// C++ source, a line at a time.
class Code {
 public:
  /// A snippet stands alone and uses `new`. A project has a `stage`, which owns what is made.
  enum class Style : std::uint8_t { snippet, project };

  explicit Code(Style style) : style_(style) {}

  bool is_project() const { return style_ == Style::project; }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add(fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  void blank() { text_ += '\n'; }
  /// Writes `header {` and indents until `close`.
  void open(const std::string& header);
  void close(std::string_view after = {});

  /// Declares `auto* variable` as a new object.
  void make(std::string_view variable, std::string_view type, std::string_view arguments = {});
  /// Declares a constant array of rows. In a project a long one goes among the `tables`.
  void table(std::string_view type, const std::string& variable, int width,
             const std::vector<std::string>& rows);

  const std::string& text() const { return text_; }
  const std::string& tables() const { return tables_; }

 private:
  void add(const std::string& statement);

  Style style_;
  std::string text_;
  std::string tables_;
  std::size_t indent_ = 0;
};

}  // namespace impactlab::exchange::cpp
