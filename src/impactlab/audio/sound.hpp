#pragma once

#include <cstdint>

#include "impactlab/audio/signal.hpp"
#include "impactlab/audio/substance.hpp"

namespace impactlab::audio {

/// Something that happened at one moment and can be heard.
struct Sound {
  enum class Kind : std::uint8_t { knock, crack, blast };

  Kind kind = Kind::knock;
  double time = 0;
  glm::vec3 position{0};
  float energy = 1;  ///< J.
  float speed = 1;   ///< At which the two of a knock met, m/s.
  Resonator a;       ///< What knocks or breaks.
  Resonator b;
  std::uint64_t seed = 0;

  /// Its peak, 2 m away. A blast has a billion times a domino's energy, so as in a film the range
  /// is narrowed: ten times the energy is 7 dB louder.
  float loudness() const { return 0.2F * std::pow(energy, 0.35F); }
};

/// Its waveform, with a peak of 1.
Clip synthesize(const Sound& sound);

}  // namespace impactlab::audio
