#pragma once

#include <random>
#include <string>

#include "impactlab/capture/encoding.hpp"

namespace impactlab::test {

/// Changes a few bytes of a capture. With `reseal` it then makes the checksums fit again, so that
/// the damage reaches the code behind them.
inline std::string damaged(std::string bytes, unsigned seed, bool reseal) {
  using capture::detail::BlockHead;
  constexpr std::size_t start = sizeof(capture::detail::FileHead);
  constexpr std::array<std::uint32_t, 6> words{0,          1,          0xFFFFFFFF,
                                               0x7FC00000, 0x7F7FFFFF, 0xBF800000};
  std::mt19937 random(seed);
  for (auto left = 1 + random() % 4; left > 0; --left) {
    // Shapes and bodies are described near the start.
    const std::size_t range =
        random() % 2 == 0 ? std::min<std::size_t>(4000, bytes.size()) : bytes.size();
    const std::size_t at = start + random() % (range - start - 4);
    if (random() % 2 == 0) {
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << (random() % 8)));
    } else {
      std::memcpy(&bytes[at], &words.at(random() % words.size()), 4);
    }
  }
  for (std::size_t at = start; reseal && at + sizeof(BlockHead) <= bytes.size();) {
    BlockHead head;
    std::memcpy(static_cast<void*>(&head), &bytes[at], sizeof head);
    const std::span<const char> rest = std::span(bytes).subspan(at + sizeof head);
    if (std::uint64_t{head.changes_size} + head.motion_size > rest.size()) break;
    head = capture::detail::sealed(head, rest.first(head.changes_size),
                                   rest.subspan(head.changes_size, head.motion_size));
    std::memcpy(&bytes[at], &head, sizeof head);
    at += sizeof head + head.changes_size + head.motion_size;
  }
  return bytes;
}

}  // namespace impactlab::test
