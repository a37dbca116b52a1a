#include "impactlab/debugger/findings.hpp"

#include <algorithm>

#include "impactlab/debugger/checks/check.hpp"
#include "impactlab/debugger/reading.hpp"

namespace impactlab::debugger {

std::string_view name(Fault fault) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"tunnelling", "exploded", "jitter", "embedded", "stretched", "not_finite"});
  return names.at(static_cast<std::size_t>(fault));
}

std::string_view title(Fault fault) {
  static constexpr auto titles = std::to_array<std::string_view>(
      {"Tunnelling", "Gain of energy", "Jitter", "Embedded", "Stretched joint", "Not finite"});
  return titles.at(static_cast<std::size_t>(fault));
}

struct Inspector::Parts {
  explicit Parts(const std::filesystem::path& file) : path(file), reader(open_reader(file)) {}

  std::filesystem::path path;
  capture::Reader reader;
  Moment moment{reader};
  Ledger ledger;
  std::array<std::unique_ptr<Check>, 6> checks{make_finite_check(),  make_tunnelling_check(),
                                               make_energy_check(),  make_jitter_check(),
                                               make_overlap_check(), make_stretch_check()};
};

Inspector::Inspector(const std::filesystem::path& path) : parts_(std::make_unique<Parts>(path)) {}

Inspector::~Inspector() = default;

void Inspector::catch_up(const replay::Progress& progress) {
  Parts& parts = *parts_;
  reading(parts.path, [&] {
    if (parts.reader.refresh() == capture::Reader::Growth::replaced) return;
    while (parts.moment.advance()) {
      for (const auto& check : parts.checks) check->observe(parts.moment, parts.ledger);
      const auto seen = static_cast<double>(parts.moment.steps_seen());
      if (progress && !progress(seen / static_cast<double>(parts.reader.size()))) return;
    }
  });
}

const capture::Reader& Inspector::reader() const {
  return parts_->reader;
}

Findings Inspector::findings() const {
  Findings findings = parts_->ledger.findings;
  std::ranges::stable_sort(findings.all, {}, &Finding::time);
  return findings;
}

}  // namespace impactlab::debugger
