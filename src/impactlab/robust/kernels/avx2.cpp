// The kernels for AVX2. The build allows those instructions in this file alone.

#define KERNEL_SET avx2
#include "impactlab/robust/kernels/xsimd_wide.hpp"
// It needs the type `Wide`, so comes second.
#include "impactlab/robust/kernels/kernel_set.hpp"
