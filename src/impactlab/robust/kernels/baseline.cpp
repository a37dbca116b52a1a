// The kernels for what every processor of the family has, such as SSE2 or NEON.

#define KERNEL_SET baseline
#include "impactlab/robust/kernels/xsimd_wide.hpp"
// It needs the type `Wide`, so comes second.
#include "impactlab/robust/kernels/kernel_set.hpp"
