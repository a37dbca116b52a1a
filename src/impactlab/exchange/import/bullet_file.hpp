#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// A .bullet file is a list of chunks, each an array of C structs, and a catalogue of the layout of
// those structs. Bullet's own loader trusts every size and pointer in it; this one trusts none.

namespace impactlab::exchange::bullet_file {

class DamagedFile : public std::runtime_error {
 public:
  explicit DamagedFile(const std::string& cause)
      : std::runtime_error("the file is damaged: " + cause) {}
};

struct Transform {
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};

  Transform operator*(const Transform& inner) const {
    return {position + rotation * inner.position, rotation * inner.rotation};
  }
  Transform inverse() const {
    return {glm::conjugate(rotation) * -position, glm::conjugate(rotation)};
  }
};

/// The catalogue lists each struct's members with no gaps. But most compilers align a double to
/// eight bytes, and where Bullet's authors left no room for that, the saved struct has gaps.
enum Packing : std::uint8_t { packed, aligned };
using ByPacking = std::array<std::size_t, 2>;

struct Type {
  struct Member {
    Type* type = nullptr;
    std::size_t count = 1;
    bool is_pointer = false;
    ByPacking offset{};
    ByPacking size{};
  };

  std::string_view name;
  ByPacking size{};
  std::size_t alignment = 0;  ///< 0 until it is laid out.
  std::vector<Member> members;
  std::map<std::string_view, std::size_t> by_name;
};

class File;

/// One struct of a file. Asking for what it lacks, or for a number that is not finite, throws
/// DamagedFile.
class Record {
 public:
  Record(const File& file, const Type& type, Packing packing, std::string_view bytes)
      : file_(&file), type_(&type), packing_(packing), bytes_(bytes) {}

  bool has(std::string_view member) const { return type_->by_name.contains(member); }
  Record operator[](std::string_view member) const;
  Record element(std::string_view member, std::size_t index) const;

  double number(std::string_view member, std::size_t index = 0) const;
  /// The same, but it may be infinite, as limits and thresholds often are.
  double bound(std::string_view member, std::size_t index = 0) const;
  int integer(std::string_view member, std::size_t index = 0) const;
  /// The record itself as a btVector3, and a member as one.
  glm::dvec3 vector() const;
  glm::dvec3 vector(std::string_view member) const { return (*this)[member].vector(); }
  glm::dquat quaternion(std::string_view member) const;
  Transform transform(std::string_view member) const;

  /// The address that a pointer had when it was saved; 0 for null.
  std::uint64_t address(std::string_view member) const;
  /// The structs that a pointer leads to; none if it is null or they were not saved.
  std::vector<Record> follow(std::string_view member) const;
  std::string text(std::string_view member) const;

 private:
  const Type::Member& find(std::string_view member) const;

  const File* file_;
  const Type* type_;
  Packing packing_;
  std::string_view bytes_;
};

struct Chunk {
  std::string_view code;  ///< Four letters, such as RBDY for a rigid body.
  std::uint64_t address = 0;
  std::uint32_t layout = 0;
  std::uint32_t count = 0;
  std::string_view bytes;
};

class File {
 public:
  /// Throws std::runtime_error with the cause. `bytes` must outlive the file.
  explicit File(std::string_view bytes);
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  /// Of Bullet, such as 325.
  int version() const { return version_; }
  const std::vector<Chunk>& chunks() const { return chunks_; }
  const Chunk* chunk_at(std::uint64_t address) const;
  std::vector<Record> records(const Chunk& chunk) const;
  /// The one struct of a chunk.
  Record record(const Chunk& chunk) const;

  /// Up to eight bytes, in the file's byte order.
  std::uint64_t unsigned_from(std::string_view bytes) const;

 private:
  void read_catalogue(std::string_view bytes);
  void lay_out(Type& type, int depth) const;

  int version_ = 0;
  std::size_t pointer_size_ = 8;
  bool big_endian_ = false;
  std::vector<Chunk> chunks_;
  std::unordered_map<std::uint64_t, std::size_t> by_address_;
  std::vector<Type> types_;
  std::vector<const Type*> layouts_;
};

}  // namespace impactlab::exchange::bullet_file
