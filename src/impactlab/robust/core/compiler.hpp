#pragma once

// Hints that make the code faster and never change what it does. Other compilers go without them.

// Under GCC's address sanitizer, a flattened kernel takes many minutes and gigabytes to compile.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(__SANITIZE_ADDRESS__)
#define ROBUST_PRAGMA(text) _Pragma(#text)
/// Before a function: inlines all that it calls.
#define ROBUST_FLATTEN [[gnu::flatten]]
#define ROBUST_ALWAYS_INLINE [[gnu::always_inline]]
/// Before a loop.
#define ROBUST_UNROLL(count) ROBUST_PRAGMA(GCC unroll count)
#define ROBUST_PREFETCH(address) __builtin_prefetch(address)
#else
#define ROBUST_FLATTEN
#define ROBUST_ALWAYS_INLINE
#define ROBUST_UNROLL(count)
#define ROBUST_PREFETCH(address) static_cast<void>(address)
#endif
