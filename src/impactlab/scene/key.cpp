#include "impactlab/scene/key.hpp"

#include "impactlab/files/text.hpp"

namespace impactlab::scene {

std::vector<std::string_view> split_key(std::string_view key, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = key.find(separator);
    std::string_view piece = files::trimmed(key.substr(0, end));
    if (piece.size() > 2 && piece.front() == '"' && piece.find('"', 1) == piece.size() - 1) {
      piece = piece.substr(1, piece.size() - 2);
    }
    pieces.push_back(piece);
    if (end == std::string_view::npos) return pieces;
    key.remove_prefix(end + 1);
  }
}

std::string join_key(std::string_view parent, std::string_view child) {
  return parent.empty() ? std::string(child) : std::string(parent).append(".").append(child);
}

}  // namespace impactlab::scene
