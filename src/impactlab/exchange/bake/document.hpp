#pragma once

#include <tiny_gltf.h>

#include <filesystem>
#include <map>
#include <span>
#include <tuple>

#include "impactlab/frame/body.hpp"

namespace impactlab::exchange::gltf {

/// What a body looks like: a model, and materials for what that leaves to the body's look.
struct Appearance {
  std::shared_ptr<const frame::Model> model;
  frame::Material kind = frame::Material::plastic;
  std::array<float, 3> color{};  ///< sRGB.
  std::string source;            ///< Names those materials.

  static Appearance of(const frame::Body& body);
  bool operator==(const Appearance&) const = default;
};

/// A glTF file in the making. Whatever is added twice is stored once.
class Document {
 public:
  /// Throws files::InputError at once if the path will not do. With `inner_uvs`, inner faces get
  /// texture coordinates in metres, for an engine's own material.
  Document(std::filesystem::path path, bool inner_uvs);

  /// These return the number of what they add. A node without a parent is one of the scene's.
  int add_node(std::string_view name, const frame::Pose& pose, int parent = -1);
  /// -1 if there is nothing to draw.
  int add_mesh(const Appearance& appearance, std::string_view name);
  /// `path` is translation, rotation or scale; there are three or four values for each time.
  void add_channel(int node, const std::string& path, const std::vector<float>& times,
                   std::span<const float> values, const std::string& interpolation);

  tinygltf::Node& node(int number) { return model_.nodes.at(number); }

  /// Returns the file's size.
  std::size_t write() &&;

 private:
  /// Accessors of one layout share a view.
  enum Pool : std::uint8_t { pairs, triples, quadruples, indices, keys, pool_count };
  struct Shape {
    tinygltf::Primitive primitive;
    std::shared_ptr<const frame::PbrMaterial> material;
    bool inner = false;
  };

  int add_accessor(Pool pool, std::span<const std::byte> bytes, int component, int type,
                   std::size_t count);
  int add_floats(Pool pool, std::span<const float> values, int width, bool with_bounds = false);
  const std::vector<Shape>& shapes_of(const std::shared_ptr<const frame::Model>& model);
  tinygltf::Primitive add_primitive(const frame::Model& model,
                                    std::span<const std::uint32_t> corners, bool has_art,
                                    bool inner);
  int add_material(const std::shared_ptr<const frame::PbrMaterial>& material);
  int add_look(const Appearance& appearance, bool inner);
  int add_texture(const frame::Texture& texture);
  int add_view(std::span<const unsigned char> bytes);

  std::filesystem::path path_;
  bool inner_uvs_;
  tinygltf::Model model_;
  std::array<std::vector<unsigned char>, pool_count> pools_;
  std::map<std::shared_ptr<const frame::Model>, std::vector<Shape>> shapes_;
  std::map<std::pair<const frame::Model*, std::vector<int>>, int> meshes_;
  std::map<std::shared_ptr<const frame::PbrMaterial>, int> materials_;
  std::map<std::tuple<std::string, frame::Material, std::array<float, 3>, bool>, int> looks_;
  std::map<std::string_view, int> images_;
  std::map<std::vector<float>, int> times_;
};

}  // namespace impactlab::exchange::gltf
