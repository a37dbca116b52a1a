#include <assimp/DefaultIOSystem.h>
#include <assimp/GltfMaterial.h>
#include <assimp/Importer.hpp>
#include <assimp/importerdesc.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>
#include <glm/gtc/color_space.hpp>

#include <algorithm>
#include <fstream>
#include <map>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/mesh/reading.hpp"

namespace impactlab::scene::mesh {
namespace {

namespace fs = std::filesystem;

/// Notes the files that Assimp reads, such as an OBJ's materials, and those that it misses.
class NotingFiles final : public Assimp::DefaultIOSystem {
 public:
  NotingFiles(fs::path mesh, MeshFile& file) : mesh_(std::move(mesh)), file_(file) {}

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    if (name == mesh_) return DefaultIOSystem::Open(name, mode);
    std::optional<fs::path> path = locate({}, name);
    if (!path) path = locate(mesh_.parent_path(), name);
    if (!path) {
      if (missed.empty()) missed = fs::path(name).filename().string();
      return nullptr;
    }
    if (std::ranges::count(file_.companions, path->string()) == 0)
      file_.companions.push_back(path->string());
    return DefaultIOSystem::Open(path->c_str(), mode);
  }

  std::string missed;

 private:
  fs::path mesh_;
  MeshFile& file_;
};

/// Otherwise Assimp offers a file that its extension's importer declines to some fifty others.
void keep_only_importers_of(Assimp::Importer& importer, std::string_view extension) {
  for (std::size_t index = importer.GetImporterCount(); index > 0; --index) {
    const auto known = split_key(importer.GetImporterInfo(index - 1)->mFileExtensions, ' ');
    // The process is about to end, so nothing frees them.
    if (std::ranges::count(known, extension) == 0)
      importer.UnregisterLoader(importer.GetImporter(index - 1));
  }
}

bool has_byte_order_mark(const fs::path& path) {
  std::string start(3, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), 3);
  return start == "\xEF\xBB\xBF" || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
}

class AssimpConverter {
 public:
  AssimpConverter(const aiScene& scene, std::string_view format, MeshFile& file)
      : scene_(scene), format_(format), is_gltf_(format.starts_with("gl")), file_(file) {}

  void add(const aiNode& node, const Matrix& above) {
    // From 5.4 on, Assimp puts an FBX file's axes and units into the root, which is otherwise
    // unused.
    const bool skipped = format_ == "fbx" && node.mParent == nullptr;
    const Matrix transform =
        above * (skipped ? Matrix() : static_cast<Matrix>(node.mTransformation));
    std::vector<MeshPrimitive> primitives;
    primitives.reserve(node.mNumMeshes);
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes))
      primitives.push_back(primitive_of(*scene_.mMeshes[index]));
    const aiNode* parent = node.mParent;
    while (parent != nullptr &&
           std::string_view(parent->mName.C_Str()).find("_$AssimpFbx$_") != std::string_view::npos)
      parent = parent->mParent;
    const bool has_names = format_ != "ply" && format_ != "stl";
    nodes_.add(has_names ? node.mName.C_Str() : "", parent != nullptr ? parent->mName.C_Str() : "",
               transform, primitives);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) add(*child, transform);
  }

 private:
  MeshPrimitive primitive_of(const aiMesh& part) {
    MeshPrimitive made{.material = material_number(part.mMaterialIndex)};
    made.positions.reserve(part.mNumVertices);
    for (unsigned index = 0; index < part.mNumVertices; ++index) {
      const auto at = [index](const aiVector3D* list) {
        return glm::vec3(list[index].x, list[index].y, list[index].z);
      };
      made.positions.emplace_back(at(part.mVertices));
      // Those of STL are only the faces' own, and say nothing about smoothness.
      if (part.HasNormals() && format_ != "stl") made.normals.push_back(at(part.mNormals));
      if (part.HasTextureCoords(0))
        made.uvs.emplace_back(at(part.mTextureCoords[0]).x, 1 - at(part.mTextureCoords[0]).y);
      if (!part.HasVertexColors(0)) continue;
      const aiColor4D& stated = part.mColors[0][index];
      const glm::vec4 color(stated.r, stated.g, stated.b, stated.a);
      made.colors.push_back(is_gltf_ ? color : glm::convertSRGBToLinear(color));
    }
    for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
      if (face.mNumIndices == 3)
        made.triangles.emplace_back(face.mIndices[0], face.mIndices[1], face.mIndices[2]);
    }
    return made;
  }

  int material_number(unsigned index) {
    const auto [entry, is_new] = numbers_.try_emplace(index, -1);
    if (!is_new || index >= scene_.mNumMaterials) return entry->second;
    const frame::PbrMaterial material = material_of(*scene_.mMaterials[index]);
    const bool is_made_up =
        material.name == AI_DEFAULT_MATERIAL_NAME || format_ == "ply" || format_ == "stl";
    if (is_made_up && !material.base_color_texture.image) return -1;
    file_.materials.push_back(std::make_shared<const frame::PbrMaterial>(material));
    return entry->second = static_cast<int>(file_.materials.size()) - 1;
  }

  frame::PbrMaterial material_of(const aiMaterial& stated) {
    frame::PbrMaterial material;
    aiString text;
    if (stated.Get(AI_MATKEY_NAME, text) == aiReturn_SUCCESS) material.name = text.C_Str();
    material.base_color_texture =
        texture(stated, {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
    material.normal_texture = texture(stated, {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA});
    material.emissive_texture = texture(stated, {aiTextureType_EMISSIVE});

    aiColor4D color(1, 1, 1, 1);
    // Outside glTF a texture takes the place of the colour, rather than being tinted by it.
    if (is_gltf_ || !material.base_color_texture.image) stated.Get(AI_MATKEY_COLOR_DIFFUSE, color);
    float opacity = color.a;
    if (!is_gltf_) stated.Get(AI_MATKEY_OPACITY, opacity);
    // Some exporters write 0 for what is opaque.
    material.base_color = {color.r, color.g, color.b, opacity > 0 ? opacity : 1};
    if (material.base_color.a < 1) material.alpha_mode = frame::AlphaMode::blend;
    if (stated.GetTextureCount(aiTextureType_OPACITY) > 0)
      material.alpha_mode = frame::AlphaMode::mask;
    aiColor3D glow(0, 0, 0);
    stated.Get(AI_MATKEY_COLOR_EMISSIVE, glow);
    material.emissive = {glow.r, glow.g, glow.b};

    // The roughness whose highlight is as wide as that of a Phong exponent.
    float shininess = 0;
    stated.Get(AI_MATKEY_SHININESS, shininess);
    material.roughness = std::pow(2 / (std::max(shininess, 0.0F) + 2), 0.25F);
    stated.Get(AI_MATKEY_ROUGHNESS_FACTOR, material.roughness);
    stated.Get(AI_MATKEY_METALLIC_FACTOR, material.metallic);
    if (is_gltf_) {
      material.metallic_roughness_texture = texture(stated, {aiTextureType_UNKNOWN});
      material.occlusion_texture = texture(stated, {aiTextureType_LIGHTMAP});
      stated.Get(AI_MATKEY_TWOSIDED, material.double_sided);
      stated.Get(AI_MATKEY_GLTF_ALPHACUTOFF, material.alpha_cutoff);
      if (stated.Get(AI_MATKEY_GLTF_ALPHAMODE, text) == aiReturn_SUCCESS)
        material.alpha_mode = alpha_mode_named(text.C_Str());
      return material;
    }
    if (material.emissive_texture.image) material.emissive = glm::vec3(1);
    for (const aiTextureType type : {aiTextureType_HEIGHT, aiTextureType_SHININESS,
                                     aiTextureType_METALNESS, aiTextureType_DIFFUSE_ROUGHNESS}) {
      if (stated.GetTexture(type, 0, &text) != aiReturn_SUCCESS) continue;
      file_.warnings.push_back(
          fmt::format("the texture '{}' is not used: bump, roughness and metalness maps need glTF",
                      text.C_Str()));
    }
    return material;
  }

  frame::Texture texture(const aiMaterial& material, std::initializer_list<aiTextureType> types) {
    for (const aiTextureType type : types) {
      aiString path;
      std::array<aiTextureMapMode, 3> modes{};
      if (material.GetTexture(type, 0, &path, nullptr, nullptr, nullptr, nullptr, modes.data()) !=
              aiReturn_SUCCESS ||
          path.length == 0)
        continue;
      const auto wrap = [](aiTextureMapMode mode) {
        if (mode == aiTextureMapMode_Mirror) return frame::Wrap::mirror;
        return mode == aiTextureMapMode_Clamp ? frame::Wrap::clamp : frame::Wrap::repeat;
      };
      return {image(path.C_Str()), wrap(modes[0]), wrap(modes[1])};
    }
    return {};
  }

  std::shared_ptr<const frame::Image> image(const std::string& path) {
    auto& known = images_[path];
    if (known) return known;
    frame::Image made{path};
    // With no height, an embedded texture is a file's bytes; these formats embed nothing else.
    const aiTexture* embedded = scene_.GetEmbeddedTexture(path.c_str());
    if (embedded != nullptr && embedded->mHeight == 0)
      made.bytes.assign(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth);
    return known = std::make_shared<const frame::Image>(std::move(made));
  }

  const aiScene& scene_;
  std::string_view format_;
  bool is_gltf_;
  MeshFile& file_;
  NodeCollector nodes_{file_};
  std::map<unsigned, int> numbers_;
  std::map<std::string, std::shared_ptr<const frame::Image>> images_;
};

void read_fbx_settings(const aiMetadata& settings, const fs::path& path, MeshFile& file) {
  std::int32_t up = 1;
  std::int32_t sign = 1;
  settings.Get("UpAxis", up);
  settings.Get("UpAxisSign", sign);
  file.up = static_cast<UpAxis>(std::clamp(up, 0, 2));
  file.upside_down = sign < 0;
  // Assimp makes up a unit for a file that declares none, and its type depends on the version.
  if (read_bytes(path).find("UnitScaleFactor") == std::string::npos) return;
  float narrow = 0;
  double centimetres = 0;
  if (settings.Get("UnitScaleFactor", narrow)) centimetres = std::stod(fmt::format("{}", narrow));
  settings.Get("UnitScaleFactor", centimetres);
  if (std::isfinite(centimetres) && centimetres > 0) file.unit = centimetres / 100;
}

}  // namespace

MeshFile read_with_assimp(const fs::path& path) {
  constexpr unsigned steps = aiProcess_Triangulate;
  const std::string format = files::lowercase(path.extension().string()).substr(1);
  MeshFile file{.upright_nodes = format.starts_with("gl")};
  Assimp::Importer importer;
  keep_only_importers_of(importer, format);
  auto* disk = new NotingFiles(path, file);  // which the importer deletes
  importer.SetIOHandler(disk);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene = nullptr;
  if (format != "gltf" && has_byte_order_mark(path)) {
    // Assimp would take the mark for part of the first line, and lose that line.
    const std::string text = files::read_text(path, max_mesh_bytes);
    scene = importer.ReadFileFromMemory(text.data(), text.size(), steps, format.c_str());
  } else {
    scene = importer.ReadFile(path.string(), steps);
  }
  if (scene == nullptr || scene->mRootNode == nullptr) {
    throw std::runtime_error(
        fmt::format("it cannot be read as a mesh: {}", importer.GetErrorString()));
  }
  AssimpConverter(*scene, format, file).add(*scene->mRootNode, {});
  if (format == "obj" && !disk->missed.empty() && file.companions.empty()) {
    file.warnings.push_back(fmt::format("its materials' file '{}' is missing", disk->missed));
    for (MeshNode& node : file.nodes) {
      for (MeshPrimitive& primitive : node.primitives) primitive.material = -1;
    }
  }
  if (format == "fbx" && scene->mMetaData != nullptr)
    read_fbx_settings(*scene->mMetaData, path, file);
  return file;
}

}  // namespace impactlab::scene::mesh
