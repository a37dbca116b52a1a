#pragma once

#include "impactlab/robust/kernels/contact_kernel.hpp"
#include "impactlab/robust/kernels/kernels.hpp"
#include "impactlab/robust/kernels/limb_kernel.hpp"

namespace impactlab::robust::detail::KERNEL_SET {

// NOLINTNEXTLINE(misc-definitions-in-headers): each file that includes this has its own namespace.
const Kernels kernels{run_contacts, run_limbs, turn_limbs};

}  // namespace impactlab::robust::detail::KERNEL_SET
