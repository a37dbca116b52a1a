#include "impactlab/scene/mesh_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/inputs.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/platform/isolated.hpp"
#include "impactlab/scene/mesh/reading.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& path) {
  return files::lowercase(path.extension().string());
}

bool is_gltf(const fs::path& path) {
  return extension_of(path).starts_with(".gl");
}

/// Carries a file from the reader's process to ours. `Packing` says which way it copies.
template <bool Packing>
class Pipe {
 public:
  explicit Pipe(std::string& bytes) : bytes_(bytes) {}

  void operator()(auto&... values) { (carry(values), ...); }

 private:
  void copy(void* data, std::size_t size) {
    if (size == 0) return;
    if (Packing) bytes_.append(static_cast<const char*>(data), size);
    if (!Packing) std::memcpy(data, bytes_.data() + at_, size);
    at_ += size;
  }

  template <class T>
  void carry(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      copy(&value, sizeof value);
    } else {
      std::size_t size = value.size();
      carry(size);
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        copy(value.data(), std::span(value).size_bytes());
      } else {
        for (auto& item : value) carry(item);
      }
    }
  }

  /// What is shared travels once.
  template <class T>
  void carry(std::shared_ptr<const T>& pointer) {
    std::size_t number = Packing ? std::ranges::find(seen_, pointer) - seen_.begin() : 0;
    carry(number);
    if (number == seen_.size()) {
      seen_.push_back(pointer);
      T value = pointer ? *pointer : T{};
      carry(value);
      if (!Packing) seen_[number] = std::make_shared<const T>(std::move(value));
    }
    pointer = std::static_pointer_cast<const T>(seen_[number]);
  }

  void carry(frame::Image& it) { (*this)(it.name, it.bytes); }
  void carry(frame::PbrMaterial& it) {
    (*this)(it.name, it.base_color, it.metallic, it.roughness, it.emissive, it.normal_scale,
            it.occlusion_strength, it.alpha_mode, it.alpha_cutoff, it.double_sided);
    for (frame::Texture* texture : frame::textures_of(it))
      (*this)(texture->image, texture->wrap_u, texture->wrap_v, texture->nearest);
  }
  void carry(MeshPrimitive& it) {
    (*this)(it.positions, it.normals, it.uvs, it.colors, it.triangles, it.material);
  }
  void carry(MeshNode& it) { (*this)(it.name, it.parent, it.transform, it.primitives); }
  void carry(MeshFile& it) {
    (*this)(it.nodes, it.materials, it.up, it.upside_down, it.unit, it.upright_nodes, it.companions,
            it.warnings);
  }

  std::string& bytes_;
  std::size_t at_ = 0;
  std::vector<std::shared_ptr<const void>> seen_{nullptr};
};

const platform::IsolatedParser mesh_reader("mesh", [](const std::string& path) {
  std::optional<MeshFile> file = is_gltf(path) ? mesh::read_gltf(path) : std::nullopt;
  if (!file) file = mesh::read_with_assimp(path);
  if (file->nodes.empty()) throw std::runtime_error("it has no faces");
  std::string bytes;
  Pipe<true>{bytes}(*file);
  return bytes;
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
  // writing is just that. A glTF file may instance its meshes or keep them in other files, so its
  // size says little.
  const std::uintmax_t megabytes = (is_gltf(path) ? 100 : 0) + (size >> 20U);
  auto answer = mesh_reader.run(
      path.string(), {.cpu_seconds = 2 + megabytes / 2, .megabytes = 1024 + 40 * megabytes});
  if (!answer)
    throw files::InputError(where,
                            "it is damaged or cut short: the mesh reader could not finish it");
  if (answer->threw) throw files::InputError(where, answer->bytes);
  MeshFile file;
  Pipe<false>{answer->bytes}(file);
  mesh::load_images(file, path.parent_path());
  files::note_input(path);
  std::ranges::for_each(file.companions, files::note_input);
  return file;
}

}  // namespace impactlab::scene
