#pragma once

#include <array>

#include "impactlab/debugger/findings.hpp"
#include "impactlab/debugger/moment.hpp"

namespace impactlab::debugger {

/// Gathers what the checks find.
class Ledger {
 public:
  /// Names its bodies, and joins it to a like one nearby if there is one.
  void add(const Moment& moment, Finding finding);
  /// Returns its index in `findings.spells`.
  std::size_t begin(const Spell& spell);

  Findings findings;

 private:
  std::array<std::size_t, static_cast<std::size_t>(Fault::not_finite) + 1> counts_{};
};

/// Looks for one kind of fault. It sees every step, in order.
class Check {
 public:
  virtual ~Check() = default;
  virtual void observe(const Moment& moment, Ledger& ledger) = 0;
};

// Each is defined in the file of its name.
std::unique_ptr<Check> make_tunnelling_check();
std::unique_ptr<Check> make_energy_check();
std::unique_ptr<Check> make_jitter_check();
std::unique_ptr<Check> make_overlap_check();
std::unique_ptr<Check> make_stretch_check();
std::unique_ptr<Check> make_finite_check();

/// Such as `0.25`, `52.4`, `1770` or `7.94e+09`.
std::string number_words(double number);

/// Such as `3 mm`, `12 cm` or `1.4 m`.
std::string length_words(double metres);

/// A sentence on the heaviest body that is joined to `light` or presses on it, if that is over ten
/// times as heavy; otherwise nothing.
std::string mass_ratio_words(const Moment& moment, const Watch& light);

}  // namespace impactlab::debugger
