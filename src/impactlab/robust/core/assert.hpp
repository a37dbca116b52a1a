#pragma once

#include <cassert>

/// States what must hold. Checked in the debug and sanitizer builds; compiled but not run
/// otherwise.
#ifdef NDEBUG
#define ROBUST_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#else
#define ROBUST_ASSERT(condition) assert(condition)
#endif
