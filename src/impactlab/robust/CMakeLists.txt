impactlab_module(robust PUBLIC PkgConfig::bullet PRIVATE impactlab::geometry TBB::tbb)

# Each set of kernels is the same code in its own namespace, so none can share a unit with another.
set(vector_kernels kernels/baseline.cpp kernels/avx2.cpp)
set_source_files_properties(kernels/plain.cpp ${vector_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(${vector_kernels} PROPERTIES HEADER_FILE_ONLY ON)

set(processor ${CMAKE_SYSTEM_PROCESSOR})
if(TARGET xsimd AND processor MATCHES "^(x86_64|AMD64|aarch64|arm64)$")
  # Only its headers: Debian's target also asks for a library that it does not need.
  target_include_directories(impactlab_robust SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})
  target_compile_definitions(impactlab_robust PRIVATE IMPACTLAB_XSIMD_KERNELS)
  set_source_files_properties(kernels/baseline.cpp PROPERTIES HEADER_FILE_ONLY OFF)
  if(processor MATCHES "^(x86_64|AMD64)$")
    target_compile_definitions(impactlab_robust PRIVATE IMPACTLAB_AVX2_KERNELS)
    set_source_files_properties(kernels/avx2.cpp PROPERTIES HEADER_FILE_ONLY OFF COMPILE_OPTIONS -mavx2)
  endif()
endif()
