if(CMAKE_CROSSCOMPILING)
  # The machine's own GoogleTest and fmt are of no use there, but their source is.
  set(IMPACTLAB_GOOGLETEST_DIR /usr/src/googletest CACHE PATH "GoogleTest's source")
  set(INSTALL_GTEST OFF)
  add_subdirectory(${IMPACTLAB_GOOGLETEST_DIR} googletest EXCLUDE_FROM_ALL SYSTEM)
  target_compile_options(gtest PRIVATE -O0)
  target_compile_options(gmock PRIVATE -O0)
  find_path(IMPACTLAB_FMT_DIR fmt/core.h REQUIRED)
  add_library(fmt::fmt INTERFACE IMPORTED)
  target_include_directories(fmt::fmt INTERFACE ${IMPACTLAB_FMT_DIR})
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
else()
  find_package(GTest REQUIRED)
  find_package(fmt REQUIRED)
endif()
find_package(Threads REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
if(IMPACTLAB_BUILD_LAB)
  find_package(rapidcheck REQUIRED)
else()
  set(support_sources support/environment.cpp)
endif()
add_library(test_support STATIC ${support_sources})
impactlab_configure(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE IMPACTLAB_SOURCE="${PROJECT_SOURCE_DIR}"
                                                IMPACTLAB_BINARY="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest_main fmt::fmt Threads::Threads)

# Makes the current folder the program NAME_tests; further arguments are what it links to.
function(impactlab_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  impactlab_configure(${name}_tests)
  # Test bodies are slow to optimise and gain nothing by it; the code under test is optimised.
  target_compile_options(${name}_tests PRIVATE -Og)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                 ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  if(CMAKE_CROSSCOMPILING)
    # An emulator is slow to start, so all tests share one process.
    add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
    return()
  endif()
  gtest_discover_tests(
    ${name}_tests NO_PRETTY_VALUES
    TEST_PREFIX ${name}.
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 900)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  if(IMPACTLAB_BUILD_LAB OR name IN_LIST impactlab_libraries OR name MATCHES "^(demos|game)$")
    add_subdirectory(${folder})
  endif()
endforeach()
