#pragma once

#include "impactlab/robust/kernels/contact_batch.hpp"
#include "impactlab/robust/kernels/limb_batch.hpp"

namespace impactlab::robust::detail {

/// The solver's inner loops, as compiled for one instruction set. All give the same bits.
struct Kernels {
  void (*contacts)(Pass pass, ContactBatch* batches, int count, const PassContext& context);
  /// Returns the greatest error that it met: a speed, or a distance when separating. To separate,
  /// run `prepare` first.
  float (*limbs)(Pass pass, LimbBatch* batches, int count, const PassContext& context);
  /// Turns the limbs with the given indices, eight at a time, for a substep.
  void (*turn_limbs)(const LaneIndices* indices, int count, const PassContext& context);
};

/// The fastest that this processor has, or with `plain` those in standard C++.
const Kernels& choose_kernels(bool plain);

// Each is defined by a file that compiles `kernel_set.hpp` in its own way.
namespace plain {
extern const Kernels kernels;
}
namespace baseline {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}

}  // namespace impactlab::robust::detail
