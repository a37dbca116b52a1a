#pragma once

#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "impactlab/frame/frame.hpp"
#include "impactlab/replay/container.hpp"

// An Encoder and a Decoder have the same members, so that one `transfer(archive, record)` function
// states a record's layout for both. Each member names the width in the file, which therefore stays
// as it is when a struct changes.

namespace impactlab::replay::replay_format {

static_assert(std::endian::native == std::endian::little, "replays are little-endian");

/// The members that follow from `Archive::scalar<Stored>(value)`.
template <class Archive>
class Numbers {
 public:
  void u8(auto&&... values) { (number<std::uint8_t>(values), ...); }
  void u32(auto&&... values) { (number<std::uint32_t>(values), ...); }
  void u64(auto&&... values) { (number<std::uint64_t>(values), ...); }
  void f32(auto&&... values) { (number<float>(values), ...); }
  void f64(auto&&... values) { (number<double>(values), ...); }

 private:
  friend Archive;
  Numbers() = default;

  template <class Stored>
  void number(auto& value) {
    auto& archive = static_cast<Archive&>(*this);
    if constexpr (requires { value.z; }) {
      archive.template scalar<Stored>(value.x);
      archive.template scalar<Stored>(value.y);
      archive.template scalar<Stored>(value.z);
      if constexpr (requires { value.w; }) archive.template scalar<Stored>(value.w);
    } else {
      archive.template scalar<Stored>(value);
    }
  }
};

template <class T>
using Shared = std::vector<std::shared_ptr<const T>>;

/// Records that many frames share. They are stored once and referred to by number.
template <template <class> class Shelf>
using Shelves = std::tuple<Shelf<frame::Image>, Shelf<frame::PbrMaterial>, Shelf<frame::Model>,
                           Shelf<frame::BodyInfo>, Shelf<frame::ProjectileInfo>>;

template <class T>
class Numbering {
 public:
  std::uint32_t number_of(const std::shared_ptr<const T>& item) {
    Known& known = known_[item.get()];
    if (known.item.expired()) {
      known = {item, count_++};
      fresh.push_back(item);
    }
    return known.number;
  }

  Shared<T> fresh;  ///< Numbered and not yet written.

 private:
  struct Known {
    std::weak_ptr<const T> item;
    std::uint32_t number = 0;
  };
  std::unordered_map<const T*, Known> known_;
  std::uint32_t count_ = 0;
};

class Encoder : public Numbers<Encoder> {
 public:
  explicit Encoder(Shelves<Numbering>* shelves = nullptr) : shelves_(shelves) {}

  static std::uint32_t version() { return current_version; }
  std::size_t size() const { return bytes_.size(); }
  std::string take() { return std::exchange(bytes_, {}); }

  template <class Stored>
  void scalar(const auto& value) {
    const auto stored = static_cast<Stored>(value);
    bytes_.append(reinterpret_cast<const char*>(&stored), sizeof stored);
  }

  void text(const auto&... texts) { ((u32(texts.size()), bytes_ += texts), ...); }

  /// Up to eight flags in a byte, the first in the lowest bit.
  void flags(const auto&... values) {
    unsigned bits = 0;
    unsigned next = 0;
    ((bits |= (values ? 1U : 0U) << next++), ...);
    u8(bits);
  }

  /// An enumerator, as its place in `order`.
  template <class Enum>
  void choice(Enum value, std::initializer_list<Enum> order) {
    const auto* found = std::ranges::find(order, value);
    if (found == order.end()) throw std::logic_error("the replay format lacks an enumerator");
    u8(found - order.begin());
  }

  /// A variant, as the place of its type among `Types` and then that record.
  template <class... Types, class Variant>
  void one_of(const Variant& variant) {
    static_assert(sizeof...(Types) == std::variant_size_v<Variant>);
    int place = 0;
    (void)((std::holds_alternative<Types>(variant) || (++place, false)) || ...);
    u8(place);
    std::visit([this](const auto& record) { transfer(*this, record); }, variant);
  }

  void optional(const auto& value, auto each) {
    flags(value.has_value());
    if (value) each(*value);
  }

  void list(const auto& items, auto each) {
    u32(items.size());
    for (const auto& item : items) each(item);
  }
  void list(const auto& items) {
    list(items, [this](const auto& item) { transfer(*this, item); });
  }

  /// At the end of a block, where it is left out if it is empty.
  void last_list(const auto& items) {
    if (!items.empty()) list(items);
  }

  template <class T>
  void shared(const std::shared_ptr<const T>& item) {
    u32(std::get<Numbering<T>>(*shelves_).number_of(item));
  }

  /// A shared record that may be null. It is written in place the first time.
  template <class T>
  void shared_in_place(const std::shared_ptr<const T>& item) {
    flags(item != nullptr);
    if (!item) return;
    shared(item);
    if (!std::exchange(std::get<Numbering<T>>(*shelves_).fresh, {}).empty()) transfer(*this, *item);
  }

  /// Writes the shared records that have been referred to since the last call.
  template <class T>
  void shelf() {
    list(std::exchange(std::get<Numbering<T>>(*shelves_).fresh, {}),
         [this](const auto& item) { transfer(*this, *item); });
  }

 private:
  std::string bytes_;
  Shelves<Numbering>* shelves_;
};

/// Throws Damage unless the file has some property that the reader relies on.
inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Damage(std::string("the replay is damaged: ") + otherwise);
}

class Decoder : public Numbers<Decoder> {
 public:
  explicit Decoder(std::string_view bytes, Shelves<Shared>* shelves = nullptr,
                   std::uint32_t version = current_version)
      : bytes_(bytes), shelves_(shelves), version_(version) {}

  std::uint32_t version() const { return version_; }
  void finish() const { require(bytes_.empty(), "a record is longer than its fields"); }

  template <class Stored, class T>
  void scalar(T& value) {
    Stored stored{};
    const std::string_view bytes = take(sizeof stored);
    std::memcpy(&stored, bytes.data(), bytes.size());
    value = static_cast<T>(stored);
  }

  void text(auto&... texts) { ((texts = take(count())), ...); }

  void flags(auto&... values) {
    unsigned bits = 0;
    u8(bits);
    unsigned next = 0;
    ((values = (bits >> next++ & 1U) != 0), ...);
  }

  template <class Enum>
  void choice(Enum& value, std::initializer_list<Enum> order) {
    value = order.begin()[place(order.size())];
  }

  template <class... Types, class Variant>
  void one_of(Variant& variant) {
    std::size_t left = place(sizeof...(Types));
    (void)((left-- == 0 && (transfer(*this, variant.template emplace<Types>()), true)) || ...);
  }

  void optional(auto& value, auto each) {
    bool present = false;
    flags(present);
    if (present) each(value.emplace());
  }

  /// Appends. The list grows only as items are really read, whatever its count claims.
  void list(auto& items, auto each) {
    for (std::size_t left = count(); left > 0; --left) each(items.emplace_back());
  }
  void list(auto& items) {
    list(items, [this](auto& item) { transfer(*this, item); });
  }

  void last_list(auto& items) {
    if (!bytes_.empty()) list(items);
  }

  template <class T>
  void shared(std::shared_ptr<const T>& item) {
    const auto& known = std::get<Shared<T>>(*shelves_);
    const std::size_t number = count();
    require(number < known.size(), "a record refers to one that is missing");
    item = known[number];
  }

  template <class T>
  void shared_in_place(std::shared_ptr<const T>& item) {
    bool present = false;
    flags(present);
    if (!present) return;
    auto& known = std::get<Shared<T>>(*shelves_);
    const std::size_t number = count();
    if (number == known.size()) {
      auto fresh = std::make_shared<T>();
      transfer(*this, *fresh);
      known.push_back(std::move(fresh));
    }
    require(number < known.size(), "a record refers to one that is missing");
    item = known[number];
  }

  template <class T>
  void shelf() {
    list(std::get<Shared<T>>(*shelves_), [this](auto& slot) {
      auto item = std::make_shared<T>();
      transfer(*this, *item);
      slot = std::move(item);
    });
  }

 private:
  std::string_view take(std::size_t size) {
    require(size <= bytes_.size(), "a record is shorter than its fields");
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  std::size_t count() {
    std::size_t value = 0;
    u32(value);
    return value;
  }

  std::size_t place(std::size_t choices) {
    std::size_t value = 0;
    u8(value);
    require(value < choices, "a record is of an unknown kind");
    return value;
  }

  std::string_view bytes_;
  Shelves<Shared>* shelves_;
  std::uint32_t version_;
};

}  // namespace impactlab::replay::replay_format
