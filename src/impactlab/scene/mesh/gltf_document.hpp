#pragma once

#include <glm/mat3x3.hpp>
#include <nlohmann/json.hpp>

#include <map>
#include <span>

#include "impactlab/scene/mesh/reading.hpp"

namespace impactlab::scene::mesh {

using Json = nlohmann::json;

/// An accessor's elements, whatever their type in the file.
struct Elements {
  std::size_t width = 1;
  std::vector<double> numbers;

  std::size_t size() const { return numbers.size() / width; }
  /// Components that it lacks are 1.
  template <int Width, class T>
  glm::vec<Width, T> at(std::size_t index) const {
    glm::vec<Width, T> element(1);
    for (int axis = 0; axis < std::min(Width, static_cast<int>(width)); ++axis)
      element[axis] = static_cast<T>(numbers.at(index * width + axis));
    return element;
  }
};

/// A member of an object, or an empty object if there is none.
const Json& member(const Json& object, const char* key);

/// The JSON and the buffers of a glTF or GLB file. Buffers are read when they are first needed.
class GltfDocument {
 public:
  GltfDocument(const std::filesystem::path& path, MeshFile& file);

  const Json& root() const { return root_; }
  /// An entry of a list of the top level, such as "nodes".
  const Json& item(const char* list, const Json& index) const;
  std::string_view view(const Json& index);
  /// Throws unless it has one of these widths and, if that is given, `count` elements.
  Elements elements(const Json& index, std::initializer_list<std::size_t> widths,
                    std::optional<std::size_t> count = std::nullopt);
  std::shared_ptr<const frame::Image> image(const Json& index);

 private:
  std::string_view unpack_glb();
  std::string_view buffer(const Json& index);
  std::vector<double> read_numbers(const Json& place, int type, std::size_t width,
                                   std::size_t count, bool normalized);

  std::filesystem::path folder_;
  MeshFile& file_;
  std::string bytes_;
  std::string_view binary_chunk_;
  Json root_;
  std::map<std::size_t, std::string> buffers_;
  std::map<std::size_t, std::shared_ptr<const frame::Image>> images_;
};

/// A material, and the texture coordinates that it wants.
struct GltfMaterial {
  frame::PbrMaterial material;
  int uv_set = 0;
  glm::mat3 uv_transform{1};
};

GltfMaterial read_material(GltfDocument& document, const Json& stated,
                           std::vector<std::string>& warnings);

}  // namespace impactlab::scene::mesh
