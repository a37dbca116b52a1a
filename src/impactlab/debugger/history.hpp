#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "impactlab/capture/records.hpp"
#include "impactlab/replay/playback.hpp"

namespace impactlab::debugger {

struct History {
  struct Entry {
    double time = 0;
    std::string text;
  };
  /// All the contacts with one other body.
  struct Partner {
    std::string name;
    double first = 0;
    int touches = 0;
    float hardest = 0;  ///< The greatest impulse in a step, N s.
    double hardest_at = 0;
  };

  std::vector<Entry> entries;  ///< In order of time.
  std::size_t unlisted = 0;
  std::vector<Partner> partners;  ///< In order of their first touch.
};

/// Follows one body through a capture: when it came, went, slept, was teleported or changed, what
/// the game noted, and who touched it. It throws files::InputError for a damaged file.
class Historian {
 public:
  Historian(const std::filesystem::path& path, capture::Id body);
  ~Historian();
  Historian(const Historian&) = delete;
  Historian& operator=(const Historian&) = delete;

  /// Takes in the steps that it has not seen, as far as the file now goes or until it is cancelled.
  void catch_up(const replay::Progress& progress = {});
  History history() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace impactlab::debugger
