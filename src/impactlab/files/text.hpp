#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace impactlab::files {

/// A text file as UTF-8 with LF line ends, from UTF-8 or UTF-16 with or without a byte-order mark.
/// Throws InputError if it cannot be read or has more than `max_bytes`.
std::string read_text(const std::filesystem::path& path, std::uintmax_t max_bytes);

/// The decoding step of `read_text`.
std::string decode_text(std::string_view bytes);

/// The text, with each byte that is no part of valid UTF-8 read as Latin-1.
std::string valid_utf8(std::string_view text);

/// Lowers ASCII letters only, whatever the locale.
std::string lowercase(std::string_view text);

std::string_view trimmed(std::string_view text);

/// The candidate that takes the fewest typing slips to reach; empty if there is none.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace impactlab::files
