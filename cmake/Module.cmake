# Gives a target the language level, warnings and floating-point rules of all our code.
function(impactlab_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Fused multiply-adds, or our copies of Bullet's inline maths standing in for the library's own,
  # would make results depend on the build.
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF VISIBILITY_INLINES_HIDDEN ON)
  if(MSVC)
    # Its default, /fp:precise, fuses nothing since Visual Studio 2022.
    target_compile_options(${target} PRIVATE /W3 /utf-8 /permissive- /bigobj
                                             $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
    target_compile_definitions(${target} PRIVATE NOMINMAX)
    return()
  endif()
  target_compile_options(
    ${target}
    PRIVATE -ffp-contract=off -fno-math-errno
            -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
            -Wnon-virtual-dtor -Woverloaded-virtual
            -Wno-missing-field-initializers # designated initializers leave defaults out on purpose
            $<$<BOOL:${IMPACTLAB_STRICT}>:-Werror>)
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC takes the source files that a unity build includes for headers.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # It objects to the inside of GCC 12's std::stable_sort.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
  if(IMPACTLAB_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    # GCC's flow warnings misfire on instrumented code; the plain build keeps them.
    target_compile_options(${target} PRIVATE ${sanitizers} -Wno-maybe-uninitialized)
    target_link_options(${target} PUBLIC ${sanitizers})
  endif()
endfunction()

# Makes the current folder the library impactlab::NAME; further arguments are what it links to.
# It may include the headers of those modules alone, which tests/layers checks.
function(impactlab_module name)
  set(target impactlab_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources})
  add_library(impactlab::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} LINKER_LANGUAGE CXX)
  impactlab_configure(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                              $<INSTALL_INTERFACE:include>)
  if(ARGN)
    target_link_libraries(${target} ${ARGN})
  endif()
endfunction()
