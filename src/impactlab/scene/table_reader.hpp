#pragma once

#include <filesystem>
#include <functional>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/reader.hpp"
#include "impactlab/scene/toml_value.hpp"

namespace impactlab::scene {

/// Lays TOML over the fields of a scene: what it states is set, and the rest stays as it was.
class TableReader {
 public:
  /// Gives a table's fields anew, since which of them are in use depends on their values.
  using Describe = std::function<Fields()>;

  /// Paths in the TOML are relative to `folder`.
  TableReader(Source source, std::filesystem::path folder, Origins& origins)
      : source_(std::move(source)), folder_(std::move(folder)), origins_(origins) {}

  /// The key `skipped` is left to the caller.
  void read_table(const toml::node& node, const Describe& describe, const std::string& path,
                  std::string_view skipped = {});

  /// Throws the InputError for a key that `fields` lacks.
  [[noreturn]] static void refuse_key(const Fields& fields, std::string_view key,
                                      const std::string& path, const files::Location& where);

 private:
  void read_field(const toml::node& node, const Fields& fields, const Field& field,
                  const std::string& path);
  void read_section(const toml::node& node, const Section& section, const std::string& path);
  void read_named(const toml::node& node, const Section& section, const std::string& path);
  void read_nodes(const toml::table& body, const std::string& name, const Section& bodies,
                  std::unordered_map<std::string, std::size_t>& indices);
  void check_keys(const std::vector<Entry>& entries, const Fields& fields,
                  const std::string& path) const;
  const toml::table& as_table(const toml::node& node, const std::string& path) const;

  Source source_;
  std::filesystem::path folder_;
  Origins& origins_;
};

}  // namespace impactlab::scene
