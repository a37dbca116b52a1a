#include "impactlab/robust/kernels/kernels.hpp"

#ifdef IMPACTLAB_AVX2_KERNELS
#include <xsimd/xsimd.hpp>
#endif

namespace impactlab::robust::detail {

const Kernels& choose_kernels([[maybe_unused]] bool plain) {
// Unoptimised, its file also compiles inline functions that others share, and the linker may keep
// those. Unused, it is not linked.
#if defined(IMPACTLAB_AVX2_KERNELS) && defined(__OPTIMIZE__)
  static const bool has_avx2 = xsimd::available_architectures().avx2 != 0;
  if (!plain && has_avx2) return avx2::kernels;
#endif
#ifdef IMPACTLAB_XSIMD_KERNELS
  if (!plain) return baseline::kernels;
#endif
  return plain::kernels;
}

}  // namespace impactlab::robust::detail
