#include "impactlab/scene/mesh/reading.hpp"

#include <assimp/types.h>
#include <fmt/core.h>
#include <glm/matrix.hpp>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene::mesh {
namespace {

namespace fs = std::filesystem;

template <int Width>
glm::vec<Width, float> finite_or_zero(const glm::vec<Width, float>& value) {
  return std::isfinite(glm::dot(value, value)) ? value : glm::vec<Width, float>(0);
}

MeshPrimitive placed_primitive(const MeshPrimitive& local, const Matrix& transform,
                               const glm::dmat3& basis) {
  const bool mirrored = transform.Determinant() < 0;
  const glm::dmat3 for_normals = glm::transpose(glm::inverse(basis));
  MeshPrimitive placed{.material = local.material};
  const auto add_vertex = [&](std::size_t index) {
    const glm::dvec3& own = local.positions[index];
    const auto moved = transform * aiVector3t<double>(own.x, own.y, own.z);
    if (!std::isfinite(moved.x + moved.y + moved.z))
      throw std::runtime_error("a vertex is not a finite number");
    placed.positions.push_back(glm::dvec3(moved.x, moved.y, moved.z) + 0.0);  // -0 becomes 0
    if (!local.normals.empty()) {
      placed.normals.push_back(finite_or_zero(
          glm::vec3(glm::normalize(for_normals * glm::dvec3(local.normals[index])))));
    }
    if (!local.uvs.empty()) placed.uvs.push_back(finite_or_zero(local.uvs[index]));
    if (!local.colors.empty())
      placed.colors.push_back(glm::clamp(finite_or_zero(local.colors[index]), 0.0F, 1.0F));
    return static_cast<int>(placed.positions.size()) - 1;
  };
  std::vector<int> kept(local.positions.size(), -1);
  placed.triangles.reserve(local.triangles.size());
  for (glm::ivec3 triangle : local.triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const auto index = static_cast<std::size_t>(triangle[corner]);
      if (index >= kept.size()) throw std::runtime_error("a face names a vertex that is not there");
      if (kept[index] < 0) kept[index] = add_vertex(index);
      triangle[corner] = kept[index];
    }
    if (mirrored) std::swap(triangle.y, triangle.z);
    placed.triangles.push_back(triangle);
  }
  return placed;
}

/// Follows a relative path, taking an entry in another letter case where there is no exact one.
std::optional<fs::path> find_in_any_case(fs::path found, const fs::path& relative) {
  std::error_code ignored;
  for (const fs::path& step : relative) {
    fs::path next = found / step;
    if (!fs::exists(next, ignored)) {
      std::vector<fs::path> alike;
      for (const auto& entry : fs::directory_iterator(found.empty() ? "." : found, ignored)) {
        if (files::lowercase(entry.path().filename().string()) == files::lowercase(step.string()))
          alike.push_back(found / entry.path().filename());
      }
      if (alike.empty()) return std::nullopt;
      next = std::ranges::min(alike);
    }
    found = next;
  }
  if (!fs::is_regular_file(found, ignored)) return std::nullopt;
  return found.lexically_normal();
}

}  // namespace

glm::dmat4 to_glm(const Matrix& matrix) {
  glm::dmat4 result;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) result[column][row] = matrix[row][column];
  }
  return result;
}

void NodeCollector::add(std::string name, std::string parent, const Matrix& transform,
                        const std::vector<MeshPrimitive>& primitives) {
  MeshNode node{std::move(name), std::move(parent), to_glm(transform)};
  for (const MeshPrimitive& primitive : primitives) {
    triangles_ += primitive.triangles.size();
    if (triangles_ > max_triangles) {
      throw std::runtime_error(
          fmt::format("it has more triangles than the limit of {}", max_triangles));
    }
    if (!primitive.triangles.empty())
      node.primitives.push_back(placed_primitive(primitive, transform, node.transform));
  }
  if (!node.primitives.empty()) file_.nodes.push_back(std::move(node));
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    decoded += escaped ? static_cast<char>(code) : text[at];
    if (escaped) at += 2;
  }
  return decoded;
}

std::optional<fs::path> locate(const fs::path& folder, std::string name) {
  std::ranges::replace(name, '\\', '/');
  const fs::path decoded = percent_decoded(name);
  for (const fs::path& candidate :
       {decoded, fs::path(name), decoded.filename(), "textures" / decoded.filename()}) {
    if (auto found = find_in_any_case(folder, candidate)) return found;
  }
  return std::nullopt;
}

std::string read_bytes(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (!error && size > max_mesh_bytes) {
    throw std::runtime_error(
        fmt::format("{} is larger than the limit of {} MiB", path.string(), max_mesh_bytes >> 20U));
  }
  std::string bytes(error ? 0 : size, '\0');
  if (error || !std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw std::runtime_error(fmt::format("{} cannot be read", path.string()));
  return bytes;
}

}  // namespace impactlab::scene::mesh
