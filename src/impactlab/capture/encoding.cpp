#include "impactlab/capture/encoding.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::capture::detail {

std::uint32_t checksum(Bytes bytes) {
  const auto mix = [](std::uint64_t sum, std::uint64_t word) {
    return std::rotl((sum ^ word) * 0x9E3779B97F4A7C15U, 29);
  };
  // Four sums, so that no multiplication waits for the one before it.
  using Words = std::array<std::uint64_t, 4>;
  Words sums{1, 2, 3, 4};
  const auto add = [&](const Words& words) {
    sums = {mix(sums[0], words[0]), mix(sums[1], words[1]), mix(sums[2], words[2]),
            mix(sums[3], words[3])};
  };
  std::uint64_t all = bytes.size();
  for (; bytes.size() >= sizeof(Words); bytes = bytes.subspan(sizeof(Words))) {
    Words words;
    std::memcpy(words.data(), bytes.data(), sizeof words);
    add(words);
  }
  Words last{};
  if (!bytes.empty()) std::memcpy(last.data(), bytes.data(), bytes.size());
  add(last);
  for (const std::uint64_t sum : sums) all = mix(all, sum);
  return static_cast<std::uint32_t>(all ^ (all >> 32U));
}

BlockHead sealed(BlockHead head, Bytes changes, Bytes motion) {
  if (std::max(changes.size(), motion.size()) > largest_section)
    throw std::length_error("one step holds over 1 GB");
  head.changes_size = static_cast<std::uint32_t>(changes.size());
  head.changes_checksum = checksum(changes);
  head.motion_size = static_cast<std::uint32_t>(motion.size());
  head.motion_checksum = checksum(motion);
  head.checksum = checksum_of_head(head);
  return head;
}

void Encoder::put_shape(const Shape& shape) {
  put(Change::shape, shape.head);
  put_list(shape.points);
  put_list(shape.triangles);
  put_list(shape.heights);
  put_list(shape.children);
}

Shape Decoder::get_shape() {
  Shape shape{.head = get<Shape::Head>()};
  get_list(shape.points);
  get_list(shape.triangles);
  get_list(shape.heights);
  get_list(shape.children);
  const Shape::Head& head = shape.head;
  if (head.kind > ShapeKind::compound || head.axis > 2) throw ReadError("a shape is of no kind");
  for (const auto& triangle : shape.triangles) {
    if (std::ranges::max(triangle) >= shape.points.size())
      throw ReadError("a triangle names a vertex that its mesh lacks");
  }
  if (head.kind == ShapeKind::heightfield &&
      (head.columns < 2 || shape.heights.size() % head.columns != 0 ||
       shape.heights.size() / head.columns < 2)) {
    throw ReadError("a height field is not a grid");
  }
  return shape;
}

void Decoder::get_manifold(std::vector<Contact>& contacts) {
  Contact contact;
  contact.a = get<Id>();
  contact.b = get<Id>();
  const auto widen = [this] {
    return std::bit_cast<float>(std::uint32_t{get<std::uint16_t>()} << 16U);
  };
  for (auto left = get<std::uint8_t>(); left > 0; --left) {
    contact.point = get<Vector>();
    const auto [x, y, z] = get<std::array<std::int8_t, 3>>();
    const float scale = 1 / std::sqrt(static_cast<float>(std::max(x * x + y * y + z * z, 1)));
    contact.normal = {static_cast<float>(x) * scale, static_cast<float>(y) * scale,
                      static_cast<float>(z) * scale};
    contact.distance = widen();
    contact.impulse = widen();
    contacts.push_back(contact);
  }
}

}  // namespace impactlab::capture::detail
