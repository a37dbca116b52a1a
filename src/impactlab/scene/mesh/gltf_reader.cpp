// Assimp misreads quantised, instanced and skinned glTF without a word, so this reads glTF 2
// itself.

#include <assimp/types.h>
#include <fmt/core.h>

#include <numeric>

#include "impactlab/scene/mesh/gltf_document.hpp"

namespace impactlab::scene::mesh {
namespace {

constexpr int deepest_node = 1000;

/// In single precision and in this order, as in Assimp, so that a file always gives the same bits.
Matrix compose(const glm::vec3& move, const glm::vec4& turn, const glm::vec3& scale) {
  aiMatrix4x4 moving;
  aiMatrix4x4 scaling;
  aiMatrix4x4::Translation({move.x, move.y, move.z}, moving);
  aiMatrix4x4::Scaling({scale.x, scale.y, scale.z}, scaling);
  const aiMatrix4x4 turning(aiQuaternion(turn.w, turn.x, turn.y, turn.z).GetMatrix());
  return static_cast<Matrix>(moving * turning * scaling);
}

Matrix from_columns(const auto& number_at) {
  Matrix matrix;
  for (unsigned at = 0; at < 16; ++at) matrix[at % 4][at / 4] = static_cast<float>(number_at(at));
  return matrix;
}

Matrix local_transform(const Json& node) {
  if (node.contains("matrix"))
    return from_columns([&](unsigned at) { return node["matrix"].at(at); });
  const auto move = node.value("translation", std::array{0.0F, 0.0F, 0.0F});
  const auto turn = node.value("rotation", std::array{0.0F, 0.0F, 0.0F, 1.0F});
  const auto scale = node.value("scale", std::array{1.0F, 1.0F, 1.0F});
  return compose({move[0], move[1], move[2]}, {turn[0], turn[1], turn[2], turn[3]},
                 {scale[0], scale[1], scale[2]});
}

std::vector<glm::ivec3> triangles_of(const std::vector<double>& indices, int mode) {
  constexpr int list = 4;
  constexpr int strip = 5;
  const auto at = [&](std::size_t place) {
    return indices[place] < 2e9 && indices[place] >= 0 ? static_cast<int>(indices[place]) : -1;
  };
  std::vector<glm::ivec3> triangles;
  for (std::size_t first = 0; first + 2 < indices.size(); first += mode == list ? 3 : 1) {
    glm::ivec3 triangle(at(mode > strip ? 0 : first), at(first + 1), at(first + 2));
    if (mode == strip && first % 2 == 1) std::swap(triangle.x, triangle.y);
    triangles.push_back(triangle);
  }
  return triangles;
}

class GltfReader {
 public:
  GltfReader(GltfDocument& document, MeshFile& file) : document_(document), file_(file) {}

  void read() {
    const Json& root = document_.root();
    std::vector<Json> tops;
    if (!member(root, "scenes").empty()) {
      for (const Json& top : member(document_.item("scenes", root.value("scene", 0)), "nodes"))
        tops.push_back(top);
    }
    for (const Json& top : tops) place(top, {}, "", 0);
    for (const Placed& placed : order_) add(placed);
  }

 private:
  struct Placed {
    std::size_t index = 0;
    std::string parent;
  };

  void place(const Json& index, const Matrix& above, const std::string& parent, int depth) {
    const Json& node = document_.item("nodes", index);
    const Matrix transform = above * local_transform(node);
    if (depth > deepest_node || !transforms_.try_emplace(index, transform).second)
      throw std::runtime_error("its nodes do not form a tree");
    order_.push_back({index, parent});
    for (const Json& child : member(node, "children"))
      place(child, transform, node.value("name", ""), depth + 1);
  }

  void add(const Placed& placed) {
    const Json& node = document_.item("nodes", placed.index);
    if (!node.contains("mesh")) return;
    const Json& stated = document_.item("meshes", node["mesh"]);
    const std::vector<Matrix> joints = joints_of(node);
    const auto weights = node.value("weights", stated.value("weights", std::vector<double>()));
    std::vector<MeshPrimitive> primitives;
    for (const Json& primitive : stated.at("primitives")) {
      if (primitive.value("mode", 4) < 4 || !primitive.at("attributes").contains("POSITION"))
        continue;  // Points and lines have no surface.
      primitives.push_back(primitive_of(primitive, weights));
      if (!joints.empty()) pose(primitives.back(), primitive["attributes"], joints);
    }
    std::string name = node.value("name", "");
    if (name.empty()) name = stated.value("name", "");
    // A skin's joints alone say where it is.
    const Matrix transform = joints.empty() ? transforms_.at(placed.index) : Matrix();
    for (const Matrix& instance : instances_of(node))
      nodes_.add(name, placed.parent, transform * instance, primitives);
  }

  std::vector<Matrix> instances_of(const Json& node) {
    const Json& stated =
        member(member(member(node, "extensions"), "EXT_mesh_gpu_instancing"), "attributes");
    if (stated.empty()) return {Matrix()};
    const std::size_t count = document_.elements(stated.front(), {1, 2, 3, 4, 16}).size();
    const auto list = [&](const char* key, std::size_t width) {
      return stated.contains(key) ? document_.elements(stated[key], {width}, count) : Elements{};
    };
    const Elements moves = list("TRANSLATION", 3);
    const Elements turns = list("ROTATION", 4);
    const Elements scales = list("SCALE", 3);
    std::vector<Matrix> instances(count);
    for (std::size_t at = 0; at < count; ++at) {
      instances[at] =
          compose(moves.size() > 0 ? moves.at<3, float>(at) : glm::vec3(0),
                  turns.size() > 0 ? glm::normalize(turns.at<4, float>(at)) : glm::vec4(0, 0, 0, 1),
                  scales.size() > 0 ? scales.at<3, float>(at) : glm::vec3(1));
    }
    return instances;
  }

  /// For each joint of the node's skin, what it does to a vertex.
  std::vector<Matrix> joints_of(const Json& node) {
    if (!node.contains("skin")) return {};
    const Json& skin = document_.item("skins", node["skin"]);
    std::vector<Matrix> joints;
    for (const Json& joint : skin.at("joints")) {
      const auto found = transforms_.find(joint);
      joints.push_back(found != transforms_.end()
                           ? found->second
                           : local_transform(document_.item("nodes", joint)));
    }
    if (!skin.contains("inverseBindMatrices")) return joints;
    const Elements unbind = document_.elements(skin["inverseBindMatrices"], {16}, joints.size());
    for (std::size_t joint = 0; joint < joints.size(); ++joint)
      joints[joint] *= from_columns([&](unsigned at) { return unbind.numbers[16 * joint + at]; });
    return joints;
  }

  void pose(MeshPrimitive& primitive, const Json& attributes, const std::vector<Matrix>& joints) {
    const std::size_t count = primitive.positions.size();
    std::vector<glm::dmat4> blends(count, glm::dmat4(0));
    for (int set = 0; attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
      const auto list = [&](const char* stem) {
        return document_.elements(attributes.at(fmt::format("{}_{}", stem, set)), {4}, count)
            .numbers;
      };
      const std::vector<double> numbers = list("JOINTS");
      const std::vector<double> weights = list("WEIGHTS");
      for (std::size_t at = 0; at < numbers.size(); ++at) {
        if (weights[at] == 0) continue;
        if (!(numbers[at] >= 0 && numbers[at] < static_cast<double>(joints.size())))
          throw std::runtime_error("a vertex names a joint that is not there");
        blends[at / 4] += to_glm(joints[static_cast<std::size_t>(numbers[at])]) * weights[at];
      }
    }
    for (std::size_t index = 0; index < count; ++index) {
      const glm::dmat4& blend = blends[index];
      if (blend[3][3] == 0) continue;
      primitive.positions[index] = blend * glm::dvec4(primitive.positions[index], 1) / blend[3][3];
      if (!primitive.normals.empty())
        primitive.normals[index] = glm::mat3(blend) * primitive.normals[index];
    }
  }

  MeshPrimitive primitive_of(const Json& stated, const std::vector<double>& morph_weights) {
    const Json& attributes = stated["attributes"];
    const std::size_t count = document_.elements(attributes["POSITION"], {3}).size();
    const auto morphed = [&](const char* key) {
      Elements elements = document_.elements(attributes[key], {3}, count);
      const Json& targets = member(stated, "targets");
      for (std::size_t at = 0; at < std::min(targets.size(), morph_weights.size()); ++at) {
        if (morph_weights[at] == 0 || !targets[at].contains(key)) continue;
        const Elements shifts = document_.elements(targets[at][key], {3}, count);
        for (std::size_t index = 0; index < shifts.numbers.size(); ++index)
          elements.numbers[index] += morph_weights[at] * shifts.numbers[index];
      }
      return elements;
    };
    const auto fill = [count]<int Width, class T>(std::vector<glm::vec<Width, T>>& list,
                                                  const Elements& elements) {
      list.resize(count);
      for (std::size_t index = 0; index < count; ++index)
        list[index] = elements.at<Width, T>(index);
    };

    MeshPrimitive made;
    fill(made.positions, morphed("POSITION"));
    if (attributes.contains("NORMAL")) fill(made.normals, morphed("NORMAL"));
    if (attributes.contains("COLOR_0"))
      fill(made.colors, document_.elements(attributes["COLOR_0"], {3, 4}, count));
    Mapping mapping;
    if (stated.contains("material")) mapping = mapping_of(stated["material"]);
    made.material = mapping.material;
    if (const std::string key = fmt::format("TEXCOORD_{}", mapping.set); attributes.contains(key))
      fill(made.uvs, document_.elements(attributes[key], {2}, count));
    for (glm::vec2& uv : made.uvs) uv = mapping.transform * glm::vec3(uv, 1);

    std::vector<double> indices(count);
    std::iota(indices.begin(), indices.end(), 0.0);
    if (stated.contains("indices")) indices = document_.elements(stated["indices"], {1}).numbers;
    made.triangles = triangles_of(indices, stated.value("mode", 4));
    return made;
  }

  struct Mapping {
    int material = -1;
    int set = 0;
    glm::mat3 transform{1};
  };

  const Mapping& mapping_of(const Json& index) {
    const Json& stated = document_.item("materials", index);
    const auto [entry, is_new] = mappings_.try_emplace(index);
    if (!is_new) return entry->second;
    const GltfMaterial read = read_material(document_, stated, file_.warnings);
    entry->second = {static_cast<int>(file_.materials.size()), read.uv_set, read.uv_transform};
    file_.materials.push_back(std::make_shared<const frame::PbrMaterial>(read.material));
    return entry->second;
  }

  GltfDocument& document_;
  MeshFile& file_;
  NodeCollector nodes_{file_};
  std::vector<Placed> order_;
  std::map<std::size_t, Matrix> transforms_;
  std::map<std::size_t, Mapping> mappings_;
};

/// Whether only Assimp can read it. Throws if neither reader can.
bool needs_assimp(const Json& root) {
  const Json& version = member(member(root, "asset"), "version");
  if (version.dump().find_first_of("23") > 1) return true;
  const auto lists = [&](const char* key, const char* name) {
    const Json& names = member(root, key);
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  for (const Json& required : member(root, "extensionsRequired")) {
    const std::string name = required;
    const bool is_known = name == "KHR_mesh_quantization" || name == "EXT_mesh_gpu_instancing" ||
                          name == "KHR_draco_mesh_compression";
    // The worst that these can do is to change its looks.
    const bool is_looks =
        std::ranges::any_of(std::array{"_material", "_texture", "_light", "_technique"},
                            [&](const char* word) { return name.find(word) != std::string::npos; });
    if (!is_known && !is_looks)
      throw std::runtime_error(fmt::format("it needs the extension {}; export it without", name));
  }
  if (!lists("extensionsRequired", "KHR_draco_mesh_compression")) return false;
  if (root.contains("skins") || lists("extensionsUsed", "EXT_mesh_gpu_instancing") ||
      lists("extensionsUsed", "KHR_mesh_quantization")) {
    throw std::runtime_error(
        "skins, instances and quantised meshes cannot be read with Draco compression; export it "
        "without");
  }
  return true;
}

}  // namespace

std::optional<MeshFile> read_gltf(const std::filesystem::path& path) try {
  MeshFile file{.upright_nodes = true};
  GltfDocument document(path, file);
  if (needs_assimp(document.root())) return std::nullopt;
  GltfReader(document, file).read();
  return file;
} catch (const Json::exception& error) {
  const std::string_view words = error.what();  // They begin with a code in brackets.
  throw std::runtime_error(
      fmt::format("it is not valid glTF: {}", words.substr(words.find(' ') + 1)));
}

}  // namespace impactlab::scene::mesh
