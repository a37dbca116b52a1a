#include "impactlab/replay/container.hpp"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "impactlab/files/inputs.hpp"
#include "impactlab/replay/archive.hpp"

namespace impactlab::replay::replay_format {
namespace {

constexpr std::string_view end_mark{"ILR-END\n"};
constexpr std::size_t opening_size = signature.size() + sizeof(std::uint32_t);
constexpr std::size_t closing_size = sizeof(std::uint64_t) + end_mark.size();
constexpr std::size_t header_size = 3 * sizeof(std::uint32_t) + sizeof(std::uint64_t);
constexpr std::size_t buffer_size = 1U << 20U;
constexpr std::size_t max_block_size = 1U << 30U;
constexpr int compression_level = 3;

/// A block that would pack tighter is padded, so that a small file can never ask for much memory.
constexpr std::size_t max_expansion = 256;

/// The header up to the checksum.
std::string description(const Block& block) {
  Encoder out;
  out.u32(block.kind, block.packed_size, block.size);
  return out.take();
}

class Checksum {
 public:
  explicit Checksum(const Block& block) {
    if (!state_) throw std::bad_alloc();
    XXH3_64bits_reset_withSeed(state_.get(), block.seed);
    add(description(block));
  }
  void add(std::string_view bytes) { XXH3_64bits_update(state_.get(), bytes.data(), bytes.size()); }
  std::uint64_t value() const { return XXH3_64bits_digest(state_.get()); }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(),
                                                                  &XXH3_freeState};
};

Damage damaged(const Block& block, std::string_view cause) {
  return Damage{fmt::format("the replay is damaged: the block at byte {} {}",
                            block.offset - header_size, cause)};
}

std::uint32_t version_of(std::string_view opening) {
  if (opening.empty()) throw Damage("the file is empty");
  if (!signature.starts_with(opening.substr(0, signature.size()))) {
    throw Damage("this is not a replay, or its first bytes are damaged");
  }
  if (opening.size() < opening_size) throw Damage("the replay is cut short");
  std::uint32_t version = 0;
  Decoder(opening.substr(signature.size())).u32(version);
  if (version == 0 || version > current_version) {
    throw Damage(
        fmt::format("the replay is of format {} and this release reads up to {}; it needs "
                    "a newer Impact Lab, or is damaged",
                    version, current_version));
  }
  return version;
}

}  // namespace

BlockWriter::BlockWriter(const std::filesystem::path& path) : file_(path) {
  Encoder version;
  version.u32(current_version);
  put(signature);
  put(version.take());
}

void BlockWriter::write(BlockKind kind, std::string_view bytes) {
  if (bytes.size() > max_block_size)
    throw std::runtime_error("the scene is too large for a replay");
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), compression_level);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  packed.resize(size);
  packed.resize(std::max(size, bytes.size() / max_expansion + 1));

  const Block block{.kind = kind,
                    .packed_size = static_cast<std::uint32_t>(packed.size()),
                    .size = static_cast<std::uint32_t>(bytes.size()),
                    .seed = checksum_};
  Checksum checksum(block);
  checksum.add(packed);
  checksum_ = checksum.value();
  Encoder seal;
  seal.u64(checksum_);
  put(description(block) + seal.take());
  put(packed);
}

void BlockWriter::commit() {
  Encoder length;
  length.u64(length_ + closing_size);
  put(length.take());
  put(end_mark);
  file_.commit();
}

void BlockWriter::put(std::string_view bytes) {
  file_.write(bytes);
  length_ += bytes.size();
}

BlockReader::BlockReader(const std::filesystem::path& path) {
  files::note_input(path);
  std::error_code error;
  const std::uint64_t length = std::filesystem::file_size(path, error);
  if (error) throw Damage("cannot read the file: " + error.message());
  file_.open(path, std::ios::binary);
  if (!file_) throw Damage("cannot read the file: " + std::generic_category().message(errno));

  version_ = version_of(read(0, std::min<std::uint64_t>(length, opening_size)));
  std::uint64_t seed = version_;
  if (length < opening_size + closing_size) throw Damage("the replay is cut short");
  const std::uint64_t end = length - closing_size;
  const std::string closing = read(end, closing_size);
  if (!closing.ends_with(end_mark)) throw Damage("the replay is cut short: its end is missing");
  std::uint64_t stated = 0;
  Decoder(closing).u64(stated);
  if (stated != length) {
    throw Damage(
        fmt::format("the replay is damaged: it has {} bytes and should have {}", length, stated));
  }

  for (std::uint64_t at = opening_size; at < end;) {
    Block block{.seed = seed, .offset = at + header_size};
    if (block.offset > end) throw damaged(block, "runs past the end");
    const std::string header = read(at, header_size);
    Decoder in(header);
    in.u32(block.kind, block.packed_size, block.size);
    in.u64(block.checksum);
    at = block.offset + block.packed_size;
    if (at > end) throw damaged(block, "runs past the end");
    check(block);
    seed = block.checksum;
    blocks_.push_back(block);
  }
}

void BlockReader::check(const Block& block) {
  Checksum checksum(block);
  for (std::size_t done = 0; done < block.packed_size; done += buffer_size) {
    checksum.add(read(block.offset + done, std::min(buffer_size, block.packed_size - done)));
  }
  if (checksum.value() != block.checksum) throw damaged(block, "fails its checksum");
  if (block.size > std::min(max_block_size, block.packed_size * max_expansion)) {
    throw damaged(block, "claims an impossible size");
  }
}

std::string BlockReader::unpack(const Block& block) {
  const std::string packed = read(block.offset, block.packed_size);
  // The file may have been overwritten since it was opened.
  Checksum checksum(block);
  checksum.add(packed);
  if (checksum.value() != block.checksum) throw damaged(block, "fails its checksum");

  const std::size_t unpadded = ZSTD_findFrameCompressedSize(packed.data(), packed.size());
  std::string bytes(block.size, '\0');
  if (ZSTD_isError(unpadded) != 0 ||
      ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), unpadded) != bytes.size()) {
    throw damaged(block, "cannot be unpacked");
  }
  return bytes;
}

std::string BlockReader::read(std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  file_.clear();
  file_.seekg(static_cast<std::streamoff>(offset));
  if (!file_.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw Damage(fmt::format("cannot read the file at byte {}", offset));
  }
  return bytes;
}

}  // namespace impactlab::replay::replay_format
