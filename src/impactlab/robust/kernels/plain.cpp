// The kernels in standard C++.

#define KERNEL_SET plain
#include "impactlab/robust/kernels/plain_wide.hpp"
// It needs the type `Wide`, so comes second.
#include "impactlab/robust/kernels/kernel_set.hpp"
