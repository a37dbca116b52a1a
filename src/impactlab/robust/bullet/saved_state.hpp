#pragma once

#include "impactlab/robust/bullet/adapter.hpp"

namespace impactlab::robust::detail {

/// `spare_time` is what Bullet's world has left over from the last frame.
std::vector<std::byte> save_state(const Adapter& adapter, btScalar spare_time);

bool restore_state(Adapter& adapter, btScalar& spare_time, std::span<const std::byte> bytes);

}  // namespace impactlab::robust::detail
