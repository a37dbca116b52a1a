#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <type_traits>

#include "impactlab/scene/parameter.hpp"

namespace impactlab::scene {

/// Converts between a member's type and Value, and fills in what follows from that type.
template <class T>
struct Codec {
  static void declare(Parameter& parameter) {
    if constexpr (std::is_same_v<T, bool>) parameter.kind = Kind::flag;
    if constexpr (std::is_same_v<T, std::string>) parameter.kind = Kind::text;
    if constexpr (std::is_same_v<T, Numbers>) parameter.kind = Kind::rows;
    if constexpr (std::is_same_v<T, Grid>) parameter.kind = Kind::grid;
    if constexpr (std::is_same_v<T, Texts>) parameter.kind = Kind::texts;
    if constexpr (std::is_same_v<T, Labelled>) parameter.kind = Kind::labelled;
  }
  static Value get(const T& member, const Parameter&) { return member; }
  static T make(const Value& value, const Parameter&) { return std::get<T>(value); }
};

template <class T>
  requires std::is_integral_v<T> && (!std::is_same_v<T, bool>)
struct Codec<T> {
  static void declare(Parameter& parameter) {
    parameter.kind = Kind::integer;
    parameter.whole = true;
  }
  static Value get(T member, const Parameter&) { return static_cast<double>(member); }
  static T make(const Value& value, const Parameter&) {
    return static_cast<T>(std::get<double>(value));
  }
};

template <>
struct Codec<Literal> {
  static void declare(Parameter& parameter) { parameter.kind = Kind::literal; }
  static Value get(const Literal& member, const Parameter&) { return member.toml; }
  static Literal make(const Value& value, const Parameter&) {
    return {std::get<std::string>(value)};
  }
};

/// `Parameter::choices` names the enumerators in order.
template <class T>
  requires std::is_enum_v<T>
struct Codec<T> {
  static void declare(Parameter& parameter) { parameter.kind = Kind::choice; }
  static Value get(T member, const Parameter& parameter) {
    return std::string(parameter.choices[static_cast<std::size_t>(member)]);
  }
  static T make(const Value& value, const Parameter& parameter) {
    const auto& names = parameter.choices;
    return static_cast<T>(std::find(names.begin(), names.end(), std::get<std::string>(value)) -
                          names.begin());
  }
};

template <int Width, class T>
struct Codec<glm::vec<Width, T>> {
  static void declare(Parameter& parameter) {
    parameter.kind = Kind::vector;
    parameter.width = Width;
    parameter.whole = std::is_integral_v<T>;
  }
  static Value get(const glm::vec<Width, T>& member, const Parameter&) {
    Numbers numbers(Width);
    for (int axis = 0; axis < Width; ++axis) numbers[axis] = member[axis];
    return numbers;
  }
  static glm::vec<Width, T> make(const Value& value, const Parameter&) {
    glm::vec<Width, T> member{};
    for (int axis = 0; axis < Width; ++axis)
      member[axis] = static_cast<T>(std::get<Numbers>(value)[axis]);
    return member;
  }
};

template <int Width, class T>
struct Codec<std::vector<glm::vec<Width, T>>> {
  using Rows = std::vector<glm::vec<Width, T>>;
  static void declare(Parameter& parameter) {
    Codec<glm::vec<Width, T>>::declare(parameter);
    parameter.kind = Kind::rows;
  }
  static Value get(const Rows& rows, const Parameter&) {
    Numbers numbers(rows.size() * Width);
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      numbers[at] = rows[at / Width][static_cast<int>(at % Width)];
    }
    return numbers;
  }
  static Rows make(const Value& value, const Parameter&) {
    const auto& numbers = std::get<Numbers>(value);
    Rows rows(numbers.size() / Width);
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      rows[at / Width][static_cast<int>(at % Width)] = static_cast<T>(numbers[at]);
    }
    return rows;
  }
};

template <class T>
struct Codec<std::optional<T>> {
  static void declare(Parameter& parameter) {
    Codec<T>::declare(parameter);
    parameter.optional = true;
  }
  static Value get(const std::optional<T>& member, const Parameter& parameter) {
    return member ? Codec<T>::get(*member, parameter) : Value{};
  }
  static std::optional<T> make(const Value& value, const Parameter& parameter) {
    if (std::holds_alternative<std::monostate>(value)) return std::nullopt;
    return Codec<T>::make(value, parameter);
  }
};

/// A parameter bound to the member that holds it.
class Field {
 public:
  template <class T>
  Field(T& member, const Parameter& declared)
      : parameter(declared),
        member_(&member),
        get_([](const void* at, const Parameter& p) {
          return Codec<T>::get(*static_cast<const T*>(at), p);
        }),
        set_([](void* at, const Parameter& p, const Value& value) {
          *static_cast<T*>(at) = Codec<T>::make(value, p);
        }) {
    Codec<T>::declare(parameter);
  }

  Value get() const { return get_(member_, parameter); }
  void set(const Value& value) const { set_(member_, parameter, value); }

  Parameter parameter;

 private:
  void* member_;
  Value (*get_)(const void*, const Parameter&);
  void (*set_)(void*, const Parameter&, const Value&);
};

struct Fields;

/// The tables under one key.
struct Section {
  enum class Form : std::uint8_t {
    single,    ///< `[world]`
    optional,  ///< `sticky = { ... }`, `true` or `false`
    named,     ///< `[body.NAME]`
    list,      ///< `parts = [{ ... }, ...]`
  };

  std::string_view key;
  std::string_view help;
  Form form = Form::single;
  std::function<std::size_t()> size;
  std::function<void(std::size_t)> resize;
  std::function<Fields(std::size_t)> fields;
  std::function<std::string&(std::size_t)> name;  ///< Only in the named form.
  std::function<void(std::size_t)> erase;         ///< Likewise.
  bool used = true;

  /// Where the table of this name or number is.
  std::optional<std::size_t> find(std::string_view name_or_number) const;
};

/// The keys of one table. Each struct of a scene has a `void describe(T&, Fields&)` that lists its
/// own; the result refers to that object.
struct Fields {
  std::vector<Field> values;
  std::vector<Section> sections;

  template <class T>
  static Fields of(T& object) {
    Fields fields;
    describe(object, fields);
    return fields;
  }

  template <class T>
  void add(T& member, const Parameter& parameter) {
    values.emplace_back(member, parameter);
  }

  template <class T>
  Section& table(T& member, std::string_view key, std::string_view help) {
    return sections.emplace_back(Section{key, help, Section::Form::single, [] { return 1; },
                                         [](std::size_t) {},
                                         [&member](std::size_t) { return of(member); }});
  }

  template <class T>
  Section& table(std::optional<T>& member, std::string_view key, std::string_view help) {
    return sections.emplace_back(Section{key, help, Section::Form::optional,
                                         [&member] { return member ? 1 : 0; },
                                         [&member](std::size_t size) {
                                           if (size == 0) member.reset();
                                           if (size == 1 && !member) member = T{};
                                         },
                                         [&member](std::size_t) { return of(*member); }});
  }

  template <class T>
  Section& list(std::vector<T>& members, std::string_view key, std::string_view help) {
    return sections.emplace_back(
        Section{key, help, Section::Form::list, [&members] { return members.size(); },
                [&members](std::size_t size) { members.resize(size); },
                [&members](std::size_t index) { return of(members[index]); }});
  }

  /// T has a `std::string name`.
  template <class T>
  Section& named(std::vector<T>& members, std::string_view key, std::string_view help) {
    Section& section = list(members, key, help);
    section.form = Section::Form::named;
    section.erase = [&members](std::size_t index) {
      members.erase(members.begin() + static_cast<std::ptrdiff_t>(index));
    };
    section.name = [&members](std::size_t index) -> std::string& { return members[index].name; };
    return section;
  }

  /// Keys match in any letter case.
  const Field* value(std::string_view key) const;
  const Section* section(std::string_view key) const;
};

/// A fault that no single value shows. The loader adds the file and line where `key` was stated.
struct Problem {
  std::string key;
  std::string cause;
};

}  // namespace impactlab::scene
