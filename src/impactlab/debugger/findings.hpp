#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "impactlab/capture/reader.hpp"
#include "impactlab/replay/playback.hpp"

namespace impactlab::debugger {

enum class Fault : std::uint8_t { tunnelling, exploded, jitter, embedded, stretched, not_finite };

/// The name that the JSON uses, and a few words for people.
std::string_view name(Fault fault);
std::string_view title(Fault fault);

struct Finding {
  Fault kind = Fault::tunnelling;
  double time = 0;
  double branch_at = 0;          ///< A moment before it, from which a scene should meet it again.
  glm::vec3 point{0};            ///< In the game's axes.
  std::vector<capture::Id> ids;  ///< The one at fault first.
  std::vector<std::string> bodies;  ///< Their names.
  std::string message;              ///< What happened, with the numbers.
  std::string cause;
  std::string fix;
};

/// A time in which a body counts as tunnelled or as embedded.
struct Spell {
  capture::Id body = 0;
  Fault kind = Fault::tunnelling;
  double from = 0;
  double until = std::numeric_limits<double>::infinity();

  bool operator==(const Spell&) const = default;
};

inline constexpr std::size_t most_findings = 1000;

struct Findings {
  /// In order of time. Faults of one kind that are close in time and place share a finding.
  std::vector<Finding> all;
  std::size_t unlisted = 0;  ///< Those beyond `most_findings` of their kind.
  std::vector<Spell> spells;
};

/// Looks through a capture for what went wrong. It throws files::InputError for a damaged file.
class Inspector {
 public:
  explicit Inspector(const std::filesystem::path& path);
  ~Inspector();
  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;

  /// Takes in the steps that it has not seen, as far as the file now goes or until it is cancelled.
  void catch_up(const replay::Progress& progress = {});
  Findings findings() const;
  const capture::Reader& reader() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace impactlab::debugger
