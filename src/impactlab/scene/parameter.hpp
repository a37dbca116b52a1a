#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace impactlab::scene {

using Numbers = std::vector<double>;
using Grid = std::vector<Numbers>;
using Texts = std::vector<std::string>;
using Labelled = std::vector<std::pair<std::string, Texts>>;

/// Any TOML value, kept as text until the key that it is meant for is known.
struct Literal {
  std::string toml;
};

/// A parameter's value. `monostate` is an optional parameter left to decide for itself, which
/// files write as "auto".
using Value =
    std::variant<std::monostate, bool, double, std::string, Numbers, Texts, Labelled, Grid>;

enum class Kind : std::uint8_t {
  flag,      ///< bool
  integer,   ///< double, whole
  number,    ///< double
  text,      ///< std::string
  literal,   ///< std::string, the text of a Literal
  choice,    ///< std::string, one of `Parameter::choices`
  vector,    ///< Numbers, `Parameter::width` of them
  rows,      ///< Numbers, any multiple of `Parameter::width`, such as a list of points
  grid,      ///< Grid, rows of any length
  texts,     ///< Texts
  labelled,  ///< Labelled, a table of label = text or list of texts
};

struct Range {
  double low = 0;
  double high = 0;
};

inline constexpr Range any_place{-1e6, 1e6};

/// The one declaration of a setting. The file reader and writer, `--set`, the widget, its tooltip
/// and the reference page all follow from it. The views refer to static text.
struct Parameter {
  std::string_view key;
  std::string_view unit;
  std::string_view help;
  Range range{-1e9, 1e9};  ///< Of each number; anything else is an error.
  Range slider;            ///< The part of the range worth dragging through; if empty, all of it.
  bool logarithmic = false;
  bool live = false;    ///< It applies to a running simulation; otherwise it needs a restart.
  bool used = true;     ///< It has an effect, given the values beside it.
  double fallback = 0;  ///< What an optional number or flag amounts to while it is "auto".
  std::string_view
      unset;  ///< What "auto" means where it is no number; then `fallback` only starts a drag.
  std::string_view replaces;  ///< A key beside it that says the same another way.
  std::span<const std::string_view> choices;
  bool is_path = false;   ///< Text that names a file, relative to the scene file that states it.
  bool is_shape = false;  ///< Stating it while it is unused is an error.
  bool uniform = false;   ///< One number may stand for all of a vector's.

  // These follow from the type that the parameter is bound to.
  Kind kind = Kind::number;
  int width = 1;
  bool whole = false;  ///< Its numbers are integers.
  bool optional = false;
  bool names_body = false;
  bool names_projectile = false;
};

/// The value as TOML, which is also what `--set` takes. Numbers read back to the same bits.
std::string to_toml(const Parameter& parameter, const Value& value);

/// A TOML string, and a TOML key that is quoted only if it must be.
std::string toml_string(std::string_view text);
std::string toml_key(std::string_view text);

}  // namespace impactlab::scene
