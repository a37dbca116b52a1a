#pragma once

#include "impactlab/robust/core/math.hpp"

namespace impactlab::robust::detail {

/// What the continuous stage knows about a body within one step.
struct Track {
  Vec3 velocity{0};         ///< The mean along its path, as the solver left it.
  double swing = 0;         ///< How fast turning moves its surface.
  double solved_until = 0;  ///< Where the solver ended its path.
  bool is_fast = false;
  bool is_searching = false;  ///< It is looking for its own candidates.
  bool is_crowded = false;    ///< In an explosion, with several others in its way.
  bool is_pinched = false;    ///< Kinematic bodies may overlap it.
  bool is_held = false;       ///< Stays where it is for the rest of the step.
  bool is_struck = false;     ///< Its path is from an impact.
  int version = 0;            ///< Of its path.
  int impacts = 0;
  int idle_impacts = 0;  ///< Those that pushed nothing.
  int slices = 1;        ///< How often its island has been solved.
  int island_size = 1;
  int crowd = -1;
  int stuck_to = -1;
  int member = -1;  ///< In the impact or island that is being solved.
};

}  // namespace impactlab::robust::detail
