#include "impactlab/capture/sinks.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <limits>
#include <system_error>
#include <utility>

#if __has_include(<sys/resource.h>)
#include <sys/resource.h>
#endif

namespace impactlab::capture::detail {
namespace {

/// Writing past a process's limit on the size of files would end the game with a signal.
std::uint64_t largest_file() {
#ifdef RLIMIT_FSIZE
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0) return limit.rlim_cur;
#endif
  return std::numeric_limits<std::uint64_t>::max();
}

std::system_error write_failure(int number) {
  return {number != 0 ? number : EIO, std::generic_category(), "cannot write the file"};
}

}  // namespace

FileSink::FileSink(const std::filesystem::path& path, double origin) : room_(largest_file()) {
  std::error_code ignored;
  if (std::filesystem::is_fifo(path, ignored))
    throw std::runtime_error("it is a pipe, which could hold up the game");
  errno = 0;
  file_.open(path, std::ios::binary);
  if (!file_) throw write_failure(errno);
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  FileHead head{.origin = origin, .run = checksum(bytes_of(now))};
  head.checksum = checksum_of_head(head);
  write(bytes_of(head));
  if (!file_.flush()) throw write_failure(errno);
}

void FileSink::write(Bytes bytes) {
  if (bytes.size() > room_) throw write_failure(EFBIG);
  room_ -= bytes.size();
  if (!file_.write(bytes.data(), std::ssize(bytes))) throw write_failure(errno);
}

void FileSink::add(const BlockHead& head, Bytes changes, Bytes motion) {
  errno = 0;
  for (const Bytes part : {bytes_of(head), changes, motion}) write(part);
  if (!file_.flush()) throw write_failure(errno);
}

void FlightSink::add(const BlockHead& head, Bytes changes, Bytes motion) {
  blocks_.push_back({head, {changes.begin(), changes.end()}, {motion.begin(), motion.end()}});
  if (head.kind != BlockHead::step) return;
  for (; blocks_.front().head.time < head.time - seconds_; blocks_.pop_front()) {
    if (blocks_.front().head.kind != BlockHead::step) continue;
    before_.apply_changes(blocks_.front().changes);
    has_forgotten_ = true;
  }
}

void FlightSink::write(const std::filesystem::path& path) const {
  const auto is_step = [](const Block& block) { return block.head.kind == BlockHead::step; };
  auto next = has_forgotten_ ? std::ranges::find_if(blocks_, is_step) : blocks_.begin();
  FileSink file(path, has_forgotten_ ? next->head.time : 0);
  if (has_forgotten_) {
    State first = before_;
    first.apply_changes(next->changes);
    Encoder changes;
    first.encode(changes);
    file.add(sealed(next->head, changes.bytes(), next->motion), changes.bytes(), next->motion);
    ++next;
  }
  for (; next != blocks_.end(); ++next) file.add(next->head, next->changes, next->motion);
  const double last = blocks_.empty() ? 0 : blocks_.back().head.time;
  file.add(sealed({.time = last, .kind = BlockHead::end}, {}, {}), {}, {});
}

void FlightSink::save(const std::filesystem::path& path) const {
  std::error_code error;
  if (std::filesystem::exists(path, error) && !std::filesystem::is_regular_file(path, error))
    return write(path);
  const std::filesystem::path temporary = std::filesystem::path(path) += ".part";
  try {
    write(temporary);
    std::filesystem::rename(temporary, path);
  } catch (const std::exception&) {
    std::filesystem::remove(temporary, error);
    throw;
  }
}

}  // namespace impactlab::capture::detail
