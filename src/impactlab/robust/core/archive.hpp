#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

// An archive is called with values, which a writer stores and a reader sets. Numbers are stored as
// they lie in memory. Any other type names its members in a function `fields(archive, value)`, so
// that padding never reaches the bytes.

namespace impactlab::robust::detail {

template <class Self>
class Archive {
 public:
  template <class... Values>
  void operator()(Values&... values) {
    (one(const_cast<std::remove_const_t<Values>&>(values)), ...);
  }

  /// A whole number that must lie from `low` to `high`.
  template <class Value>
  void ranged(Value& value, Value low, Value high) {
    one(value);
    if (value >= low && value <= high) return;
    value = low;
    is_good = false;
  }

  /// A value whose bytes are all significant, whatever they are.
  template <class Value>
  void whole(Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    self().bytes(&value, sizeof value);
  }

  bool is_good = true;

 private:
  friend Self;
  Archive() = default;

  Self& self() { return static_cast<Self&>(*this); }

  void one(bool& value) {
    auto byte = static_cast<unsigned char>(value);
    whole(byte);
    if constexpr (Self::reads) value = byte != 0;
  }

  template <class Item>
  void one(std::vector<Item>& items) {
    auto count = static_cast<std::uint32_t>(items.size());
    whole(count);
    if constexpr (Self::reads) items.resize(self().has_room_for(count) ? count : 0);
    for (Item& item : items) one(item);
  }

  template <class Value>
  void one(Value& value) {
    if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      whole(value);
    } else {
      fields(self(), value);
    }
  }
};

class ArchiveWriter : public Archive<ArchiveWriter> {
 public:
  static constexpr bool reads = false;

  explicit ArchiveWriter(std::size_t expected_size) : bytes_(expected_size) {}

  void bytes(const void* data, std::size_t size) {
    if (used_ + size > bytes_.size()) bytes_.resize(2 * (used_ + size));
    std::memcpy(bytes_.data() + used_, data, size);
    used_ += size;
  }
  std::span<const std::byte> written() const { return std::span(bytes_).first(used_); }
  std::vector<std::byte> take() {
    bytes_.resize(used_);
    return std::move(bytes_);
  }

 private:
  std::vector<std::byte> bytes_;
  std::size_t used_ = 0;
};

/// Past the end it leaves values as they are, and is no longer good.
class ArchiveReader : public Archive<ArchiveReader> {
 public:
  static constexpr bool reads = true;

  explicit ArchiveReader(std::span<const std::byte> bytes) : left_(bytes) {}

  bool has_room_for(std::size_t size) {
    if (size > left_.size()) is_good = false;
    return size <= left_.size();
  }
  void bytes(void* data, std::size_t size) {
    if (!has_room_for(size)) return;
    std::memcpy(data, left_.data(), size);
    left_ = left_.subspan(size);
  }
  bool is_done() const { return is_good && left_.empty(); }

 private:
  std::span<const std::byte> left_;
};

}  // namespace impactlab::robust::detail
