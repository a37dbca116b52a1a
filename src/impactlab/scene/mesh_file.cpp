#include "impactlab/scene/mesh_file.hpp"

#include <assimp/DefaultIOSystem.h>
#include <assimp/Importer.hpp>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <unordered_map>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/platform/isolated.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& path) {
  return files::lowercase(path.extension().string());
}

/// Gathers the triangles of a tree of nodes.
class Collector {
 public:
  explicit Collector(const aiScene& scene) : scene_(scene) {}

  void add(const aiNode& node, const aiMatrix4x4t<double>& parent) {
    const aiMatrix4x4t<double> transform =
        parent * static_cast<aiMatrix4x4t<double>>(node.mTransformation);
    for (unsigned index = 0; index < node.mNumMeshes; ++index)
      add(*scene_.mMeshes[node.mMeshes[index]], transform);
    for (unsigned index = 0; index < node.mNumChildren; ++index)
      add(*node.mChildren[index], transform);
  }

  geometry::TriangleMesh mesh;

 private:
  struct Hash {
    std::size_t operator()(const glm::dvec3& point) const {
      return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&point), sizeof point});
    }
  };

  void add(const aiMesh& part, const aiMatrix4x4t<double>& transform) {
    const bool mirrored = transform.Determinant() < 0;
    std::vector<int> welded(part.mNumVertices, -1);
    for (const aiFace& face : std::span(part.mFaces, part.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      glm::ivec3 triangle;
      for (int corner = 0; corner < 3; ++corner) {
        const unsigned index = face.mIndices[corner];
        if (index >= part.mNumVertices)
          throw std::runtime_error("a face names a vertex that is not there");
        if (welded[index] < 0)
          welded[index] = weld(transform * static_cast<aiVector3t<double>>(part.mVertices[index]));
        triangle[corner] = welded[index];
      }
      if (triangle.x == triangle.y || triangle.y == triangle.z || triangle.z == triangle.x)
        continue;
      if (mirrored) std::swap(triangle.y, triangle.z);
      if (mesh.triangles.size() == max_triangles) {
        throw std::runtime_error(
            fmt::format("it has more triangles than the limit of {}", max_triangles));
      }
      mesh.triangles.push_back(triangle);
    }
  }

  int weld(const aiVector3t<double>& vertex) {
    const glm::dvec3 point = glm::dvec3(vertex.x, vertex.y, vertex.z) + 0.0;  // -0 becomes 0
    if (!std::isfinite(point.x + point.y + point.z))
      throw std::runtime_error("a vertex is not a finite number");
    const auto [entry, is_new] =
        indices_.try_emplace(point, static_cast<int>(mesh.vertices.size()));
    if (is_new) mesh.vertices.push_back(point);
    return entry->second;
  }

  const aiScene& scene_;
  std::unordered_map<glm::dvec3, int, Hash> indices_;
};

/// Notes the files that Assimp reads, such as a glTF's buffers and an OBJ's materials.
class NotingFiles final : public Assimp::DefaultIOSystem {
 public:
  explicit NotingFiles(std::vector<fs::path>& opened) : opened_(opened) {}

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    Assimp::IOStream* stream = DefaultIOSystem::Open(name, mode);
    if (stream != nullptr && std::ranges::count(opened_, name) == 0) opened_.emplace_back(name);
    return stream;
  }

 private:
  std::vector<fs::path>& opened_;
};

bool has_byte_order_mark(const fs::path& path) {
  std::string start(3, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), 3);
  return start == "\xEF\xBB\xBF" || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
}

MeshFile import(const fs::path& path) {
  constexpr unsigned steps = aiProcess_Triangulate;
  std::vector<fs::path> opened{path};
  Assimp::Importer importer;
  importer.SetIOHandler(new NotingFiles(opened));  // which the importer deletes
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_TEXTURES, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const std::string extension = extension_of(path);
  const aiScene* scene = nullptr;
  if (extension != ".gltf" && has_byte_order_mark(path)) {
    // Assimp would take the mark for part of the first line, and lose that line.
    const std::string text = files::read_text(path, max_mesh_bytes);
    scene = importer.ReadFileFromMemory(text.data(), text.size(), steps, extension.c_str() + 1);
  } else {
    scene = importer.ReadFile(path.string(), steps);
  }
  if (scene == nullptr || scene->mRootNode == nullptr) {
    throw std::runtime_error(
        fmt::format("it cannot be read as a mesh: {}", importer.GetErrorString()));
  }
  Collector collector(*scene);
  collector.add(*scene->mRootNode, {});
  if (collector.mesh.triangles.empty()) throw std::runtime_error("it has no faces");
  std::int32_t up = 1;
  if (scene->mMetaData != nullptr) scene->mMetaData->Get("UpAxis", up);
  return {std::move(collector.mesh),
          static_cast<UpAxis>(std::clamp(up, 0, 2)),
          {opened.begin() + 1, opened.end()}};
}

struct Header {
  std::size_t vertices;
  std::size_t triangles;
  std::size_t up;
};

std::string pack(const MeshFile& file) {
  const auto& [vertices, triangles] = file.mesh;
  const Header header{vertices.size(), triangles.size(), static_cast<std::size_t>(file.up)};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  bytes.append(reinterpret_cast<const char*>(vertices.data()), std::span(vertices).size_bytes());
  bytes.append(reinterpret_cast<const char*>(triangles.data()), std::span(triangles).size_bytes());
  for (const fs::path& companion : file.companions) bytes += companion.string() + '\0';
  return bytes;
}

MeshFile unpack(std::string_view bytes) {
  const auto take = [&bytes](void* into, std::size_t size) {
    std::memcpy(into, bytes.data(), size);
    bytes.remove_prefix(size);
  };
  Header header{};
  take(&header, sizeof header);
  MeshFile file{
      {std::vector<glm::dvec3>(header.vertices), std::vector<glm::ivec3>(header.triangles)},
      static_cast<UpAxis>(header.up)};
  take(file.mesh.vertices.data(), std::span(file.mesh.vertices).size_bytes());
  take(file.mesh.triangles.data(), std::span(file.mesh.triangles).size_bytes());
  for (std::size_t end = 0; (end = bytes.find('\0')) != std::string_view::npos;
       bytes.remove_prefix(end + 1))
    file.companions.emplace_back(bytes.substr(0, end));
  return file;
}

const platform::IsolatedParser mesh_reader("mesh", [](const std::string& path) {
  return pack(import(path));
});

}  // namespace

bool is_mesh_file(const fs::path& path) {
  return std::ranges::find(mesh_extensions, extension_of(path)) != mesh_extensions.end();
}

MeshFile read_mesh(const fs::path& path) {
  const files::Location where{path.string()};
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw files::InputError(where, "it cannot be read: " + error.message());
  if (!is_mesh_file(path))
    throw files::InputError(where, "a mesh file ends in .obj, .gltf, .glb, .fbx, .stl or .ply");
  if (size > max_mesh_bytes) {
    throw files::InputError(
        where, fmt::format("it is larger than the limit of {} MiB", max_mesh_bytes >> 20U));
  }
  // Assimp can crash, hang or exhaust memory on a damaged file, and one that an editor is still
  // writing is just that. The data of a .gltf may lie in other files, so its size says little.
  const std::uintmax_t megabytes = (extension_of(path) == ".gltf" ? 100 : 0) + (size >> 20U);
  const auto answer = mesh_reader.run(
      path.string(), {.cpu_seconds = 2 + megabytes / 2, .megabytes = 1024 + 40 * megabytes});
  if (!answer)
    throw files::InputError(where,
                            "it is damaged or cut short: the mesh reader could not finish it");
  if (answer->threw) throw files::InputError(where, answer->bytes);
  MeshFile file = unpack(answer->bytes);
  files::note_input(path);
  std::ranges::for_each(file.companions, files::note_input);
  return file;
}

}  // namespace impactlab::scene
