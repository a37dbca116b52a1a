#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/files/output_file.hpp"

/// The layout of a replay file, which docs/replays.md describes.
namespace impactlab::replay::replay_format {

inline constexpr std::uint32_t current_version = 3;

/// As in PNG, the odd bytes show a transfer that changed line ends or dropped the eighth bit.
inline constexpr std::string_view signature{"\x89ILR\r\n\x1a\n"};

/// What is wrong with a file; whoever knows its name adds that.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class BlockKind : std::uint32_t { head = 1, index = 2, frames = 3, tail = 4 };

struct Block {
  BlockKind kind = BlockKind::head;
  std::uint32_t packed_size = 0;
  std::uint32_t size = 0;
  std::uint64_t checksum = 0;
  std::uint64_t seed = 0;    ///< The previous checksum, so that blocks cannot change places.
  std::uint64_t offset = 0;  ///< Of the packed bytes.
};

class BlockWriter {
 public:
  explicit BlockWriter(const std::filesystem::path& path);

  void write(BlockKind kind, std::string_view bytes);
  void commit();

 private:
  void put(std::string_view bytes);

  files::OutputFile file_;
  std::uint64_t checksum_ = current_version;
  std::uint64_t length_ = 0;
};

class BlockReader {
 public:
  /// Checks every checksum, through a small buffer and before anything is unpacked.
  explicit BlockReader(const std::filesystem::path& path);

  std::uint32_t version() const { return version_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  std::string unpack(const Block& block);

 private:
  std::string read(std::uint64_t offset, std::size_t size);
  void check(const Block& block);

  std::ifstream file_;
  std::uint32_t version_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace impactlab::replay::replay_format
