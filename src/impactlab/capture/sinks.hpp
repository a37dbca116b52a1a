#pragma once

#include <deque>
#include <filesystem>
#include <fstream>

#include "impactlab/capture/state.hpp"

// Where blocks go. Both throw std::runtime_error with the cause.

namespace impactlab::capture::detail {

/// Writes in place, and holds nothing back.
class FileSink {
 public:
  FileSink(const std::filesystem::path& path, double origin);

  void add(const BlockHead& head, Bytes changes, Bytes motion);

 private:
  void write(Bytes bytes);

  std::ofstream file_;
  std::uint64_t room_;
};

/// Keeps the last blocks, and the state that the earlier ones led to.
class FlightSink {
 public:
  explicit FlightSink(double seconds) : seconds_(seconds) {}

  void add(const BlockHead& head, Bytes changes, Bytes motion);
  /// Through a temporary name, so that a failure spares an earlier file.
  void save(const std::filesystem::path& path) const;

 private:
  struct Block {
    BlockHead head;
    std::vector<char> changes;
    std::vector<char> motion;
  };

  void write(const std::filesystem::path& path) const;

  double seconds_;
  std::deque<Block> blocks_;
  State before_;
  bool has_forgotten_ = false;
};

}  // namespace impactlab::capture::detail
