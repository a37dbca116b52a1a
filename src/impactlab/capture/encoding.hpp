#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string_view>

#include "impactlab/capture/records.hpp"

namespace impactlab::capture {

/// A file that cannot be read, is not a capture, or is damaged.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr std::uint32_t format_version = 1;

namespace detail {

static_assert(std::endian::native == std::endian::little, "captures are little-endian");
static_assert(sizeof(World) == 24 && sizeof(Shape::Head) == 40 && sizeof(Shape::Child) == 44 &&
              sizeof(Properties) == 112 && sizeof(Motion) == 56 && sizeof(Constraint) == 188);

using Bytes = std::span<const char>;

inline constexpr std::array<char, 8> magic{'\x89', 'I', 'L', 'C', 'A', 'P', '\r', '\n'};
inline constexpr std::size_t longest_text = 4096;
inline constexpr std::size_t largest_section = std::size_t{1} << 30U;
inline constexpr std::size_t most_triangles = 5'000'000;

struct FileHead {
  std::array<char, 8> magic = detail::magic;
  std::uint32_t version = format_version;
  std::uint32_t unused = 0;
  double origin = 0;      ///< The game's time at which the file begins.
  std::uint32_t run = 0;  ///< Tells a file that was written anew from one that grew.
  std::uint32_t checksum = 0;
};

struct BlockHead {
  enum Kind : std::uint32_t { step = 1, note = 2, end = 3 };

  double time = 0;
  std::uint32_t kind = step;
  std::uint32_t steps = 0;  ///< Bullet's, since the last block of this kind.
  float step_length = 0;
  std::uint32_t changes_size = 0;
  std::uint32_t changes_checksum = 0;
  std::uint32_t motion_size = 0;
  std::uint32_t motion_checksum = 0;
  std::uint32_t checksum = 0;
};

/// What each entry of a step's changes starts with.
enum class Change : std::uint8_t {
  world = 1,
  shape,
  forget_shape,
  body,
  remove_body,
  wake,
  rest,
  joint,
  remove_joint,
  resting_contacts
};

std::uint32_t checksum(Bytes bytes);

template <class Plain>
Bytes bytes_of(const Plain& plain) {
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

/// Of a head, without its last member.
template <class Head>
std::uint32_t checksum_of_head(const Head& head) {
  return checksum(bytes_of(head).first(sizeof head - sizeof head.checksum));
}

/// Unlike `==`, it holds for a number that is not one.
template <class Plain>
bool same_bits(const Plain& a, const Plain& b) {
  return std::memcmp(bytes_of(a).data(), bytes_of(b).data(), sizeof a) == 0;
}

class Encoder {
 public:
  Bytes bytes() const { return {buffer_.data(), size_}; }
  std::size_t size() const { return size_; }
  void clear() { size_ = 0; }

  void append(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  template <class... Plain>
  void put(const Plain&... plain) {
    char* at = extend((sizeof plain + ...));
    ((std::memcpy(at, &plain, sizeof plain), at += sizeof plain), ...);
  }
  template <class Plain>
  void overwrite(std::size_t at, const Plain& plain) {
    std::memcpy(&buffer_[at], &plain, sizeof plain);
  }
  /// A count and the items of a string or a vector.
  template <class List>
  void put_list(const List& list) {
    put(static_cast<std::uint32_t>(list.size()));
    append({reinterpret_cast<const char*>(list.data()), list.size() * sizeof list[0]});
  }
  void put_shape(const Shape& shape);

  /// The points of a manifold follow its bodies.
  void put_manifold(Id a, Id b, int points) { put(a, b, static_cast<std::uint8_t>(points)); }
  void put_point(const Vector& point, const Vector& normal, float distance, float impulse) {
    put(point, narrow(normal[0]), narrow(normal[1]), narrow(normal[2]), upper_half(distance),
        upper_half(impulse));
  }

 private:
  char* extend(std::size_t count) {
    if (size_ + count > buffer_.size()) buffer_.resize(2 * (size_ + count));
    size_ += count;
    return &buffer_[size_ - count];
  }
  /// Adding 1.5 x 2^23 leaves the nearest whole number in the low bits.
  static std::uint8_t narrow(float unit) {
    return static_cast<std::uint8_t>(std::bit_cast<std::uint32_t>(unit * 127 + 12582912.0F));
  }
  static std::uint16_t upper_half(float number) {
    return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(number) + 0x8000U) >> 16U);
  }

  std::vector<char> buffer_;
  std::size_t size_ = 0;
};

/// Throws ReadError rather than read past its end.
class Decoder {
 public:
  explicit Decoder(Bytes bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  template <class Plain>
  Plain get() {
    Plain plain;
    std::memcpy(static_cast<void*>(&plain), take(sizeof plain).data(), sizeof plain);
    return plain;
  }
  template <class List>
  void get_list(List& list) {
    const auto count = get<std::uint32_t>();
    const Bytes bytes = take(std::uint64_t{count} * sizeof list[0]);
    list.resize(count);
    if (count > 0) std::memcpy(static_cast<void*>(list.data()), bytes.data(), bytes.size());
  }
  Shape get_shape();
  void get_manifold(std::vector<Contact>& contacts);

 private:
  Bytes take(std::uint64_t count) {
    if (count > rest_.size()) throw ReadError("a record is longer than its section");
    const Bytes taken = rest_.first(static_cast<std::size_t>(count));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  Bytes rest_;
};

/// Fills in the sizes and checksums.
BlockHead sealed(BlockHead head, Bytes changes, Bytes motion);

}  // namespace detail
}  // namespace impactlab::capture
