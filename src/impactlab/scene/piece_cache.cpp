#include "impactlab/scene/piece_cache.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <optional>
#include <span>

#include "impactlab/files/output_file.hpp"
#include "impactlab/geometry/decomposition.hpp"
#include "impactlab/platform/paths.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;
using Pieces = std::vector<std::vector<glm::dvec3>>;

/// Raise it when the file's layout or the decomposition's results change.
constexpr int cache_version = 1;
constexpr std::uintmax_t largest_entry = 1U << 22U;

/// An entry is a checksum and then these, in order of piece.
struct Corner {
  std::uint64_t piece;
  glm::dvec3 point;
};

template <class T>
std::uint64_t digest(const std::vector<T>& items, std::uint64_t seed) {
  return XXH3_64bits_withSeed(items.data(), std::span(items).size_bytes(), seed);
}

fs::path cache_folder() {
  const fs::path folder = platform::cache_folder();
  return folder.empty() ? folder : folder / "pieces";
}

std::optional<Pieces> fetch(const fs::path& path, std::uint64_t key) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size > largest_entry) return std::nullopt;
  std::uint64_t checksum = 0;
  std::vector<Corner> corners(size / sizeof(Corner));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(&checksum), sizeof checksum);
  file.read(reinterpret_cast<char*>(corners.data()),
            static_cast<std::streamsize>(std::span(corners).size_bytes()));
  if (!file || checksum != digest(corners, key)) return std::nullopt;
  Pieces pieces;
  for (const Corner& corner : corners) {
    if (corner.piece >= pieces.size()) pieces.emplace_back();
    pieces.back().push_back(corner.point);
  }
  return pieces;
}

/// Returns whether it could.
bool store(const fs::path& path, std::uint64_t key, const Pieces& pieces) {
  std::vector<Corner> corners;
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    for (const glm::dvec3& point : pieces[piece]) corners.push_back({piece, point});
  }
  const std::uint64_t checksum = digest(corners, key);
  try {
    fs::create_directories(path.parent_path());
    files::OutputFile file(path);
    file.write({reinterpret_cast<const char*>(&checksum), sizeof checksum});
    file.write({reinterpret_cast<const char*>(corners.data()), std::span(corners).size_bytes()});
    file.commit();
  } catch (const std::runtime_error&) {
    return false;
  }
  return true;
}

}  // namespace

Pieces cached_pieces(const geometry::TriangleMesh& mesh, int most_pieces) {
  const std::uint64_t key = digest(mesh.triangles, digest(mesh.vertices, most_pieces));
  const fs::path folder = cache_folder();
  const fs::path path = folder / fmt::format("{}-{:016x}", cache_version, key);
  if (std::optional<Pieces> known = folder.empty() ? std::nullopt : fetch(path, key))
    return std::move(*known);

  Pieces pieces;
  for (geometry::Polyhedron& piece : geometry::convex_pieces(mesh, most_pieces))
    pieces.push_back(std::move(piece.vertices));
  if (!folder.empty()) store(path, key, pieces);
  return pieces;
}

}  // namespace impactlab::scene
