#pragma once

#include <cstdint>

namespace impactlab::fracture {

/// The shapes of the pieces.
enum class Pattern : std::uint8_t {
  chunks,
  splinters,  ///< Long along the grain, with pointed ends.
  shards,     ///< Spokes and rings around a hit.
  bricks      ///< In running bond, with the courses stacked along Y.
};

/// The stresses at which a bond fails, in Pa.
struct Strengths {
  double tensile = 0;  ///< For wood, along the grain.
  double shear = 0;    ///< Without compression, which adds friction.
  double compressive = 0;
};

/// What a breakable is made of, in SI units whatever the game's unit of length.
struct Substance {
  Pattern pattern = Pattern::chunks;
  double density = 1000;
  Strengths strengths;
  /// The tensile strength across the grain; 0 without a grain.
  double cross_grain_strength = 0;
  /// In Pa. It sets how far a blast or a hit is felt within its short time, and nothing bends by
  /// it. The values here are below the true moduli, which stands for damping and for the extra
  /// strength that these substances have under fast loads.
  double stiffness = 1e10;
  /// How much stronger a piece is within than its bonds, as a brick is stronger than mortar.
  double piece_strength = 1;
  /// A hit with the force F, if it is too much for the piece, opens every bond within
  /// `crack_reach` times sqrt(F / tensile strength).
  double crack_reach = 0.5;

  /// The same substance with other strengths. The strength across the grain stays, unless it would
  /// exceed the tensile strength or become a smaller share of it.
  Substance with(const Strengths& others) const;
};

inline constexpr Substance wood{.pattern = Pattern::splinters,
                                .density = 520,
                                .strengths = {104e6, 8.4e6, 50e6},
                                .cross_grain_strength = 3.2e6,
                                .stiffness = 2e9,
                                .piece_strength = 2.5,
                                .crack_reach = 1.1};
inline constexpr Substance glass{.pattern = Pattern::shards,
                                 .density = 2500,
                                 .strengths = {41e6, 41e6, 1000e6},
                                 .stiffness = 70e9,
                                 .crack_reach = 7.5};
inline constexpr Substance concrete{.pattern = Pattern::chunks,
                                    .density = 2400,
                                    .strengths = {3.5e6, 0.9e6, 35e6},
                                    .stiffness = 2e9};
inline constexpr Substance masonry{.pattern = Pattern::bricks,
                                   .density = 1800,
                                   .strengths = {0.2e6, 0.5e6, 10e6},
                                   .stiffness = 1e8,
                                   .piece_strength = 15};

}  // namespace impactlab::fracture
