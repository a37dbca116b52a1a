impactlab_module(robust PUBLIC impactlab::bullet glm::glm PRIVATE impactlab::geometry)

if(IMPACTLAB_TBB AND TARGET TBB::tbb)
  target_link_libraries(impactlab_robust PRIVATE TBB::tbb)
  target_compile_definitions(impactlab_robust PRIVATE IMPACTLAB_TBB)
endif()

# Each set of kernels is the same code in its own namespace, so none can share a unit with another.
set(vector_kernels kernels/baseline.cpp kernels/avx2.cpp)
set_source_files_properties(kernels/plain.cpp ${vector_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(${vector_kernels} PROPERTIES HEADER_FILE_ONLY ON)

set(processor ${CMAKE_SYSTEM_PROCESSOR})
if(IMPACTLAB_XSIMD AND IMPACTLAB_XSIMD_DIR AND processor MATCHES "^(x86_64|AMD64|aarch64|arm64)$")
  target_include_directories(impactlab_robust SYSTEM PRIVATE ${IMPACTLAB_XSIMD_DIR})
  target_compile_definitions(impactlab_robust PRIVATE IMPACTLAB_XSIMD_KERNELS)
  set_source_files_properties(kernels/baseline.cpp PROPERTIES HEADER_FILE_ONLY OFF)
  # On Windows, GCC does not align the stack for AVX, and MSVC does not say whether it optimises.
  if(processor MATCHES "^(x86_64|AMD64)$" AND NOT WIN32)
    target_compile_definitions(impactlab_robust PRIVATE IMPACTLAB_AVX2_KERNELS)
    set_source_files_properties(kernels/avx2.cpp PROPERTIES HEADER_FILE_ONLY OFF COMPILE_OPTIONS -mavx2)
  endif()
endif()
